// Turns the server's news into effects on the stage.

import { spellLook } from "./spell-looks.js";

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

  client.on("S_CastInterrupted", ({ caster }) => {
    const entity = mirror.entities.get(caster);
    if (entity) scene.effects.float(scene.actorOf(entity), "Interrupted", "#ff9484", 10);
  });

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
function show(game, scene, { kind, amount, critical, name, spell, evaded, ...ids }) {
  const { mirror } = game;
  // An entity that this tick removed still has its actor.
  const find = (/** @type {number} */ id) =>
    [...scene.actors].find(([{ entityId }]) => entityId === id) ?? [];
  const [[, source], [victim, target]] = [find(ids.source), find(ids.target)];
  const [{ effects }, now] = [scene, performance.now()];
  // A spell's hit may come long after its cast.
  const isBlow = kind === "HIT" && spell === "";
  if (source && target && (isBlow || kind === "CAST" || kind === "GATHERED"))
    source.swingAt(target, now);

  if (kind === "HIT" && target && evaded) {
    effects.float(target, "Evaded", "#c8c4d8", 11);
  } else if (kind === "HIT" && target) {
    const colour = victim === mirror.me ? "#ff7868" : critical ? "#ffc83c" : "#ffffff";
    target.hurtAt = now;
    effects.float(target, critical ? `${amount}!` : `${amount}`, colour, critical ? 19 : 14);
    effects.sparks(target, isBlow ? "255 226 160" : spellLook(spell).rgb);
    if (isBlow && source && Math.hypot(source.x - target.x, source.y - target.y) > MELEE_TILES) {
      effects.missile(source, target, "255 240 210", 1.4);
    }
  } else if (kind === "DIED" && target) {
    effects.sparks(target, "230 220 255", 30);
    if (victim?.kind === "NPC") effects.fall(target);
  } else if (kind === "CAST" && source) {
    const { rgb } = spellLook(name);
    effects.float(source, game.named(name), `rgb(${rgb})`, 9);
    effects.aura(source, rgb);
  } else if (kind === "GATHERED" && target) {
    effects.sparks(target, "200 255 170");
    effects.float(target, `+${amount}`, "#d4f8a0");
  } else if (kind === "LEVEL" && source) {
    effects.aura(source, "255 220 100");
    effects.float(source, `Level ${amount}`, "#ffdc64", 16);
  }
}
