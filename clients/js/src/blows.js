// Packed blows. A game gets them as the notices and the healths that they stand for.

import { emptyMessage } from "./shape.js";

/** @import * as M from "./messages.js" */
/** @import { WorldMirror } from "./mirror.js" */

/**
 * @param {M.S_WorldUpdate} update
 * @returns {Generator<Pick<M.S_Notice, "source" | "target" | "amount" | "spell" | "critical">>}
 */
export function* blowsOf(update) {
  for (const { targetSteps, sources, amounts, spell, critical } of update.blows) {
    let target = 0;
    for (const [index, step] of targetSteps.entries()) {
      target += step;
      yield { source: sources[index] ?? 0, target, amount: amounts[index] ?? 0, spell, critical };
    }
  }
}

/**
 * An update that `mirror` includes, in the plain form, and the notices to go before it.
 * @param {M.S_WorldUpdate} update
 * @param {WorldMirror} mirror
 * @returns {{notices: M.S_Notice[], plain: M.S_WorldUpdate}}
 */
export function unpack(update, mirror) {
  const [blows, own] = [[...blowsOf(update)], mirror.me?.entityId];
  const hurt = new Set(blows.map(({ target }) => target));
  for (const { entityId } of update.healths) hurt.delete(entityId);
  const healths = [...hurt].flatMap((entityId) => {
    const entity = mirror.entities.get(entityId);
    return entity ? [{ entityId, health: entity.health, maxHealth: entity.maxHealth }] : [];
  });
  return {
    notices: blows
      .filter(
        ({ source, target }) => source !== own && target !== own && isInEarshot(target, mirror),
      )
      .map((blow) => ({ ...emptyMessage("S_Notice"), ...blow, kind: "HIT" })),
    plain: { ...update, blows: [], healths: [...update.healths, ...healths] },
  };
}

/**
 * @param {number} id
 * @param {WorldMirror} mirror
 */
function isInEarshot(id, mirror) {
  const entity = mirror.entities.get(id);
  if (!entity || !mirror.me) return false;
  const [there, here] = [mirror.positionOf(entity), mirror.positionOf(mirror.me)];
  return Math.hypot(there.x - here.x, there.y - here.y) <= mirror.zone.viewRadius / 2;
}
