// Turns the server's news into effects on the stage.

import { titleOf } from "../ui/dom.js";

/** @import { S_Notice } from "/sdk/index.js" */
/** @import { Game } from "../game.js" */
/** @import { Scene } from "./scene.js" */

/** A blow from farther than this is drawn as a shot. */
const MELEE_TILES = 3.6;
/** A smaller gain is regeneration, and not worth a number. */
const NOTABLE_HEALING = 5;

/** @type {(game: Game, scene: Scene) => void} */
export function showNotices(game, scene) {
  const { client, mirror } = game;
  client.on("S_Notice", (notice) => show(game, scene, notice));

  client.on("S_Chat", ({ channel, from, text }) => {
    if (channel !== "NEARBY" && channel !== "ZONE") return;
    for (const entity of mirror.entities.values()) {
      if (entity.kind === "PLAYER" && entity.name === from) scene.say(entity, text);
    }
  });

  let health = mirror.me?.health ?? 0;
  game.watch(
    () => [mirror.me?.health],
    () => {
      if (!mirror.me) return;
      const gain = mirror.me.health - health;
      if (gain >= NOTABLE_HEALING)
        scene.effects.float(scene.actorOf(mirror.me), `+${gain}`, "#8cf08c");
      health = mirror.me.health;
    },
  );
}

/** @type {(game: Game, scene: Scene, notice: S_Notice) => void} */
function show({ mirror }, scene, { kind, amount, critical, name, ...ids }) {
  // An entity that this tick removed still has its actor.
  const find = (/** @type {number} */ id) =>
    [...scene.actors].find(([{ entityId }]) => entityId === id) ?? [];
  const [[, source], [victim, target]] = [find(ids.source), find(ids.target)];
  const [{ effects }, now] = [scene, performance.now()];
  if (source && target && kind !== "LEVEL" && kind !== "ACHIEVEMENT") source.swingAt(target, now);

  if (kind === "HIT" && target) {
    const colour = victim === mirror.me ? "#ff7868" : critical ? "#ffc83c" : "#ffffff";
    target.hurtAt = now;
    effects.float(target, critical ? `${amount}!` : `${amount}`, colour, critical ? 19 : 14);
    effects.sparks(target, "255 226 160");
    if (source && Math.hypot(source.x - target.x, source.y - target.y) > MELEE_TILES) {
      effects.missile(source, target, "255 240 210", 1.4);
    }
  } else if (kind === "DIED" && target) {
    effects.sparks(target, "230 220 255", 30);
    if (victim?.kind === "NPC") effects.fall(target);
  } else if (kind === "CAST" && source) {
    const rgb = /fire|flame/.test(name)
      ? "255 150 50"
      : /mend|heal/.test(name)
        ? "130 245 150"
        : "170 190 255";
    effects.float(source, titleOf(name), `rgb(${rgb})`, 9);
    if (target && target !== source) effects.missile(source, target, rgb, 4);
    effects.aura(target ?? source, rgb);
  } else if (kind === "GATHERED" && target) {
    effects.sparks(target, "200 255 170");
    effects.float(target, `+${amount}`, "#d4f8a0");
  } else if (kind === "LEVEL" && source) {
    effects.aura(source, "255 220 100");
    effects.float(source, `Level ${amount}`, "#ffdc64", 16);
  }
}
