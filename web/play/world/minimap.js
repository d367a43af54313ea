// The land around the player, from above. A click on it walks there.

import { byId } from "../ui/dom.js";
import { paintFloors } from "./floors.js";
import { Level } from "./level.js";
import { Pen } from "./pen.js";
import { colourOf, MARK_RGB } from "./plates.js";

/** @import { Point } from "/sdk/index.js" */
/** @import { Game } from "../game.js" */
/** @import { Leads, Mark } from "../leads.js" */
/** @import { Feature, Land } from "./land.js" */
/** @import { Scene } from "./scene.js" */

/** Tiles from side to side. */
const SPAN = 40;
const REDRAW_MS = 100;
const MARK_RADIUS = 1.7;
/** A level is painted with this much to spare, so that a short walk needs no new picture. */
const SPARE = 8;

/** @type {Partial<Record<Feature, number[]>>} */
const COLOURS = {
  tree: [44, 98, 62],
  wall: [120, 120, 136],
  rock: [32, 27, 44],
  water: [70, 156, 204],
  fountain: [70, 156, 204],
  house: [176, 92, 70],
};

/** @type {(game: Game, scene: Scene, leads: Leads, walkTo: (point: Point) => void) => void} */
export function showMinimap(game, scene, leads, walkTo) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId("minimap"));
  const [pen, tiles] = [new Pen(canvas), Pen.offscreen(SPAN + 1, SPAN + 1)];
  const scale = canvas.width / SPAN;
  let [left, top, drawnAt] = [0, 0, 0];
  /** @type {{level: Level, key: string, canvas: HTMLCanvasElement} | undefined} */
  let floors;

  /** @param {Level} level */
  function drawLevel(level) {
    const [x, y] = [left, top].map((edge) => Math.floor(edge / SPARE) * SPARE);
    const [key, side] = [`${x} ${y} ${level.eye}`, SPAN + SPARE];
    if (floors?.level !== level || floors.key !== key) {
      floors = { level, key, canvas: paintFloors(level, x, y, side, scale) };
    }
    pen.context.drawImage(floors.canvas, x, y, side, side);
  }

  /** @param {Land} land */
  function drawLand(land) {
    tiles.context.putImageData(picture(land, Math.floor(left), Math.floor(top)), 0, 0);
    pen.context.drawImage(tiles.canvas, Math.floor(left), Math.floor(top));
    for (const { left: x, top: y, width, height } of game.mirror.zone.fences) {
      if (x > left + SPAN || y > top + SPAN || x + width < left || y + height < top) continue;
      pen.line("#5c3c20", 0.35, x, y, x + width, y + height);
    }
  }

  canvas.addEventListener("click", ({ offsetX, offsetY }) => {
    const tilesAPixel = SPAN / canvas.clientWidth;
    walkTo({ x: left + offsetX * tilesAPixel, y: top + offsetY * tilesAPixel });
  });

  game.everyFrame((now) => {
    const { me, zone } = game.mirror;
    if (!me || !scene.land || now - drawnAt < REDRAW_MS) return;
    const centre = scene.actorOf(me);
    left = edgeOf(centre.x, zone.bounds.left, zone.bounds.width);
    top = edgeOf(centre.y, zone.bounds.top, zone.bounds.height);
    drawnAt = now;
    pen.place(-left * scale, -top * scale, scale);
    pen.context.imageSmoothingEnabled = scene.land instanceof Level;
    if (scene.land instanceof Level) drawLevel(scene.land);
    else drawLand(scene.land);
    for (const way of zone.portals) {
      const { area, instanced } = way;
      pen.context.globalAlpha = scene.opacityOf(way);
      const colour = instanced ? "#ff8cc0" : "#7ce0ff";
      if (area) pen.box(colour, area.left, area.top, area.width, area.height, 1);
    }
    /** @type {(colour: string, at: Point, radius: number) => void} */
    const dot = (colour, { x, y }, radius) => {
      pen.oval("#1a1424", x, y, radius + 0.25);
      pen.oval(colour, x, y, radius);
    };
    for (const [entity, actor] of scene.actors) {
      pen.context.globalAlpha = actor.opacity;
      dot(colourOf(game.mirror, entity), actor, 0.5);
    }
    pen.context.globalAlpha = 1;
    /** One that is off the map stays at its edge, and shows the way. @type {(at: Point, mark: Mark) => void} */
    const flag = (at, mark) => {
      const within = (/** @type {number} */ offset) =>
        Math.max(MARK_RADIUS, Math.min(SPAN - MARK_RADIUS, offset)) * scale;
      pen.place(within(at.x - left), within(at.y - top), 1);
      pen.oval("#1a1424", 0, 0, MARK_RADIUS * scale);
      pen.label(`rgb(${MARK_RGB[mark]})`, 3 * scale, mark === "goal" ? "?" : "!", 0, 1.1 * scale);
    };
    for (const { at, mark } of leads.places()) flag(at, mark);
    for (const [entity, actor] of scene.actors) {
      const mark = leads.markOf(entity);
      if (mark) flag(actor, mark);
    }
    pen.place(-left * scale, -top * scale, scale);
    dot("#ffffff", centre, 0.85);
  });
}

/**
 * Where the map starts on one axis: around the player, and as far as it can within the zone.
 * @type {(player: number, start: number, length: number) => number}
 */
function edgeOf(player, start, length) {
  if (length <= SPAN) return start + (length - SPAN) / 2;
  return Math.max(start, Math.min(start + length - SPAN, player - SPAN / 2));
}

/** One pixel for each tile. @type {(land: Land, left: number, top: number) => ImageData} */
function picture(land, left, top) {
  const image = new ImageData(SPAN + 1, SPAN + 1);
  for (let y = top, at = 0; y <= top + SPAN; y++) {
    for (let x = left; x <= left + SPAN; x++, at += 4) {
      const { soil, feature } = land.tile(x, y);
      image.data.set(land.contains(x, y) ? (COLOURS[feature] ?? soil.dark) : [22, 28, 36], at);
      image.data[at + 3] = 255;
    }
  }
  return image;
}
