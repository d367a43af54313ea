// Spells in flight.

import { UNITS } from "./pen.js";
import { spellLook } from "./spell-looks.js";

/** @import { Point, S_Projectile } from "/sdk/index.js" */
/** @import { Game } from "../game.js" */
/** @import { Scene } from "./scene.js" */
/** @typedef {{news: S_Projectile, at: Point, tick: number}} Flight */

/** How far above the ground they fly, in tiles. */
const ALTITUDE = 0.55;
/** The end of a flight is not heard of across a lost connection. */
const MAX_FLIGHT_SECONDS = 60;

/** @type {(game: Game, scene: Scene) => void} */
export function showProjectiles(game, scene) {
  const { client, mirror } = game;
  /** @type {Map<number, Flight>} */
  const flights = new Map();
  client.on("S_ZoneEntered", () => flights.clear());
  client.on("S_Projectile", (news) => {
    if (news.from)
      flights.set(news.projectileId, { news, at: { ...news.from }, tick: news.startTick });
  });
  client.on("S_SpellLanded", ({ projectileId, spell, footprint, missed }) => {
    const place = footprint ?? flights.get(projectileId)?.at;
    if (!flights.delete(projectileId) || !place) return;
    const spot = { x: place.x, y: place.y, z: place.z, height: 2 * ALTITUDE };
    scene.effects.sparks(spot, spellLook(spell).rgb, missed ? 10 : 24);
    if (missed) scene.effects.float(spot, "Missed", "#c8c4d8", 10);
  });

  scene.overhead.push(() => {
    const { serverTick } = client;
    for (const [id, flight] of flights) {
      const { news, at } = flight;
      if (serverTick - news.startTick > MAX_FLIGHT_SECONDS * mirror.zone.tickHz) flights.delete(id);
      const quarry = mirror.entities.get(news.homesOn);
      const goal = quarry ? scene.actorOf(quarry) : (news.to ?? at);
      const heading = Math.atan2(goal.y - at.y, goal.x - at.x);
      const seconds = Math.max(0, serverTick - flight.tick) / mirror.zone.tickHz;
      const [dx, dy, dz] = [goal.x - at.x, goal.y - at.y, (goal.z ?? 0) - (at.z ?? 0)];
      const share = Math.min(1, (news.speed * seconds) / Math.hypot(dx, dy, dz) || 0);
      Object.assign(at, {
        x: at.x + dx * share,
        y: at.y + dy * share,
        z: (at.z ?? 0) + dz * share,
      });
      flight.tick = Math.max(flight.tick, serverTick);
      scene.stage.faded(scene.opacityAt(at), () =>
        draw(scene, at, heading, spellLook(news.spell).rgb),
      );
    }
  });
}

/** @type {(scene: Scene, at: Point, heading: number, rgb: string) => void} */
function draw({ stage }, { x, y }, heading, rgb) {
  const pen = stage.penAt(x, y);
  pen.oval("rgb(16 20 36 / 0.25)", 0, 0, 5, 2);
  pen.at(0, -ALTITUDE * UNITS, heading, () => {
    pen.glow(rgb, 0.7, 0, 0, 17);
    pen.polygon(`rgb(${rgb} / 0.65)`, 0, -5, 0, 5, -26, 0);
    pen.oval(`rgb(${rgb})`, 0, 0, 5.4);
    pen.oval("#fffdf0", 1, 0, 3);
  });
}
