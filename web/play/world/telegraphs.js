// Shows where casts will land, whom channels reach, and where spells have landed.

import { progressOf } from "../ui/conditions.js";
import { drawFootprint } from "./footprints.js";
import { UNITS } from "./pen.js";
import { spellLook } from "./spell-looks.js";

/** @import { Footprint } from "/sdk/index.js" */
/** @import { Game } from "../game.js" */
/** @import { Actor } from "./actor.js" */
/** @import { Scene } from "./scene.js" */

/** Red is kept for what the player should step out of. */
const DANGER_RGB = "255 60 50";
const BEAM_SEGMENTS = 14;

/** @type {(game: Game, scene: Scene) => void} */
export function showTelegraphs(game, scene) {
  const { client, mirror } = game;
  /** @type {(footprint: Footprint) => Footprint} */
  const placed = (footprint) => {
    const bearer = mirror.entities.get(footprint.around);
    const { x, y, z } = bearer ? scene.actorOf(bearer) : footprint;
    return { ...footprint, x, y, z };
  };

  scene.underfoot.push(() => {
    for (const entity of mirror.entities.values()) {
      const casting = entity.status?.casting;
      if (!casting?.footprint) continue;
      const isDanger = casting.harmful && game.canBeFought(entity);
      const rgb = isDanger ? DANGER_RGB : spellLook(casting.spell).rgb;
      const footprint = placed(casting.footprint);
      const progress = casting.channelled ? 1 : progressOf(game, casting);
      scene.stage.faded(scene.opacityAt(footprint), () =>
        drawFootprint(scene.stage, footprint, rgb, progress),
      );
    }
  });
  scene.overhead.push((now) => {
    for (const [{ status }, actor] of scene.actors) {
      const target = status?.casting?.channelled && mirror.entities.get(status.casting.target);
      if (!target || !status.casting) continue;
      const [to, { rgb }] = [scene.actorOf(target), spellLook(status.casting.spell)];
      scene.stage.faded(Math.max(actor.opacity, to.opacity), () =>
        beam(scene, actor, to, rgb, now),
      );
    }
  });
  client.on("S_SpellLanded", ({ spell, footprint }) => {
    if (footprint?.reach) scene.effects.blast(placed(footprint), spellLook(spell).rgb);
  });
}

/** @type {(scene: Scene, from: Actor, to: Actor, rgb: string, now: number) => void} */
function beam({ stage }, from, to, rgb, now) {
  const [dx, dy] = [to.x - from.x, to.y - to.height / 2 - (from.y - from.height / 2)];
  const [pen, length] = [stage.penAt(from.x, from.y - from.height / 2), Math.hypot(dx, dy) * UNITS];
  const points = Array.from({ length: BEAM_SEGMENTS + 1 }, (_, index) => {
    const share = index / BEAM_SEGMENTS;
    return [share * length, Math.sin(share * 14 + now / 70) * Math.sin(share * Math.PI) * 4];
  }).flat();
  pen.at(0, 0, Math.atan2(dy, dx), () => {
    pen.line(`rgb(${rgb} / 0.55)`, 5, ...points);
    pen.line("rgb(255 255 255 / 0.85)", 1.3, ...points);
    pen.glow(rgb, 0.7, length, 0, 14);
  });
}
