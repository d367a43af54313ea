// A camera on the land. It draws the ground, and then all that stands on it from back to front.

import { paintFloors } from "./floors.js";
import { CHUNK_TILES, paintChunk } from "./ground.js";
import { Level } from "./level.js";
import { hash } from "./noise.js";
import { Pen, UNITS } from "./pen.js";
import { EAVES, fountain, house, tree, TREE_BOX, TREE_KINDS } from "./props.js";

/** @import { Area, Point } from "/sdk/index.js" */
/** @import { Actor } from "./actor.js" */
/** @import { Land, Structure } from "./land.js" */
/** @typedef {{y: number, draw: () => void}} Upright */

/** About how many tiles a window shows, whatever its size. */
const TILES_IN_VIEW = 470;
const MIN_TILE_SIZE = 30;
const MAX_PIXEL_RATIO = 2;
const MAX_PICTURES = 160;
/** In a larger crowd, actors take turns to be drawn afresh, and are stamped in between. */
const MAX_FRESH_ACTORS = 60;

/** A level looks different from each height. @type {(land: Land | Level, x: number, y: number) => string} */
const chunkKey = (land, x, y) => `chunk ${x} ${y} ${land instanceof Level ? land.eye : ""}`;

export class Stage {
  /** The point in the middle of the screen. */
  camera = { x: 0, y: 0 };
  /** The tiles on the screen. @type {Area} */
  view = { left: 0, top: 0, width: 0, height: 0 };
  /** @type {Land | Level | undefined} */
  #land;
  #tilePixels = 0;
  #pixelRatio = 1;
  /** Chunks, houses and trees, the least recently used first. @type {Map<string, HTMLCanvasElement>} */
  #pictures = new Map();
  /** @type {WeakMap<Actor, Pen>} */
  #stills = new WeakMap();
  #frame = 0;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.pen = new Pen(canvas, true);
  }

  /** The world's point under a point of the page. @type {(x: number, y: number) => Point} */
  pointAt(x, y) {
    const size = this.#tilePixels / this.#pixelRatio;
    return { x: this.view.left + x / size, y: this.view.top + y / size };
  }

  /** Puts the pen's origin at a point of the world. @type {(x: number, y: number) => Pen} */
  penAt(x, y) {
    const pixels = this.#tilePixels;
    this.pen.place((x - this.view.left) * pixels, (y - this.view.top) * pixels, pixels / UNITS);
    return this.pen;
  }

  /** @type {(point: Point, margin?: number) => boolean} */
  shows({ x, y }, margin = 2.5) {
    const { left, top, width, height } = this.view;
    return (
      x > left - margin &&
      x < left + width + margin &&
      y > top - margin &&
      y < top + height + margin
    );
  }

  /** Starts a frame. @type {(land: Land | Level, now: number) => void} */
  drawGround(land, now) {
    this.#fit(land);
    const { context } = this.pen;
    context.resetTransform();
    this.#eachSquare(CHUNK_TILES, 0, (x, y) => this.#stamp(this.#chunk(land, x, y), x, y));
    // One chunk a frame is painted before it is needed, so that walking never waits for a row.
    let hasPainted = false;
    this.#eachSquare(CHUNK_TILES, 3, (x, y) => {
      if (hasPainted || this.#pictures.has(chunkKey(land, x, y))) return;
      hasPainted = true;
      this.#chunk(land, x, y);
    });
    if (land instanceof Level) return;
    this.#eachSquare(1, 0, (x, y) => {
      if (land.tile(x, y).feature !== "water") return;
      const wave = Math.sin(now / 900 + hash(x, y) * 20);
      const pen = this.penAt(x + 0.4 + hash(x, y, 1) * 0.2, y + 0.35 + hash(x, y, 2) * 0.3);
      pen.line(
        `rgb(235 250 255 / ${Math.max(0, wave) * 0.6})`,
        1.1,
        wave * 2 - 5,
        0,
        wave * 2 - 1,
        -1,
        wave * 2 + 3,
        0,
      );
    });
  }

  /**
   * @param {Land | Level} land
   * @param {Actor[]} actors
   * @param {number} now
   * @param {Point} [focus] Trees in front of this point let it show through.
   */
  drawUprights(land, actors, now, focus) {
    const turns = Math.ceil(actors.length / MAX_FRESH_ACTORS);
    this.#frame++;
    /** @type {Upright[]} */
    const uprights = actors.map((actor, index) => ({
      y: actor.y,
      draw: () =>
        this.faded(actor.opacity, () =>
          turns === 1 || actor === focus
            ? actor.draw(this.penAt(actor.x, actor.y), now)
            : this.#stampStill(actor, (index + this.#frame) % turns === 0, now),
        ),
    }));
    if (!(land instanceof Level)) uprights.push(...this.#props(land, now, focus));
    for (const { draw } of uprights.sort((one, other) => one.y - other.y)) draw();
  }

  /** @type {(opacity: number, draw: () => void) => void} */
  faded(opacity, draw) {
    if (opacity === 0) return;
    this.pen.context.globalAlpha = opacity;
    draw();
    this.pen.context.globalAlpha = 1;
  }

  /** Trees, houses and fountains. @type {(land: Land, now: number, focus?: Point) => Upright[]} */
  #props(land, now, focus) {
    /** @type {Upright[]} */
    const uprights = [];
    this.#eachSquare(1, 2, (x, y) => {
      if (land.tile(x, y).feature === "tree") uprights.push(this.#tree(x, y, focus));
    });
    for (const structure of land.structures) {
      const { left, top, width, height } = structure;
      const centre = { x: left + width / 2, y: top + height / 2 };
      if (!this.shows(centre, Math.max(width, height) / 2 + 1)) continue;
      const draw = () =>
        structure.feature === "house"
          ? this.#house(structure)
          : fountain(this.penAt(centre.x, centre.y), (width * UNITS) / 2, now / 1000);
      uprights.push({ y: centre.y, draw });
    }
    return uprights;
  }

  /** @param {Land | Level} land */
  #fit(land) {
    const { canvas } = this.pen;
    const ratio = (this.#pixelRatio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO));
    const [width, height] = [innerWidth, innerHeight].map((side) => Math.ceil(side * ratio) || 1);
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const ideal = Math.max(MIN_TILE_SIZE * ratio, Math.sqrt((width * height) / TILES_IN_VIEW));
    const pixels = Math.round(ideal / 4) * 4;
    if (pixels !== this.#tilePixels || land !== this.#land) this.#pictures.clear();
    [this.#tilePixels, this.#land] = [pixels, land];
    // On whole pixels, chunks meet without a seam.
    this.view = {
      left: Math.round(this.camera.x * pixels - width / 2) / pixels,
      top: Math.round(this.camera.y * pixels - height / 2) / pixels,
      width: width / pixels,
      height: height / pixels,
    };
  }

  /** @type {(side: number, margin: number, visit: (x: number, y: number) => void) => void} */
  #eachSquare(side, margin, visit) {
    const { left, top, width, height } = this.view;
    const first = (/** @type {number} */ edge) => Math.floor((edge - margin) / side) * side;
    for (let y = first(top); y < top + height + margin; y += side) {
      for (let x = first(left); x < left + width + margin; x += side) visit(x, y);
    }
  }

  /** @type {(key: string, paint: () => HTMLCanvasElement) => HTMLCanvasElement} */
  #picture(key, paint) {
    const picture = this.#pictures.get(key) ?? paint();
    this.#pictures.delete(key);
    this.#pictures.set(key, picture);
    const [oldest] = this.#pictures.keys();
    if (this.#pictures.size > MAX_PICTURES) this.#pictures.delete(oldest);
    return picture;
  }

  /** @type {(land: Land | Level, x: number, y: number) => HTMLCanvasElement} */
  #chunk(land, x, y) {
    return this.#picture(chunkKey(land, x, y), () =>
      land instanceof Level
        ? paintFloors(land, x, y, CHUNK_TILES, this.#tilePixels)
        : paintChunk(land, x, y, this.#tilePixels),
    );
  }

  /** @type {(picture: HTMLCanvasElement, x: number, y: number) => void} */
  #stamp(picture, x, y) {
    const [{ context }, { left, top }, pixels] = [this.pen, this.view, this.#tilePixels];
    context.resetTransform();
    context.drawImage(picture, Math.round((x - left) * pixels), Math.round((y - top) * pixels));
  }

  /** @type {(key: string, box: Area, x: number, y: number, draw: (pen: Pen) => void) => void} */
  #sprite(key, box, x, y, draw) {
    const scale = this.#tilePixels / UNITS;
    const picture = this.#picture(key, () => {
      const pen = Pen.offscreen(box.width * scale, box.height * scale);
      pen.place(-box.left * scale, -box.top * scale, scale);
      draw(pen);
      return pen.canvas;
    });
    this.#stamp(picture, x + box.left / UNITS, y + box.top / UNITS);
  }

  /** @type {(column: number, row: number, focus?: Point) => Upright} */
  #tree(column, row, focus) {
    const kind = Math.floor(hash(column, row, 2) ** 1.25 * TREE_KINDS);
    const [x, y] = [
      column + 0.35 + hash(column, row, 3) * 0.3,
      row + 0.6 + hash(column, row, 4) * 0.25,
    ];
    const hides = focus && Math.abs(focus.x - x) < 1 && focus.y < y && focus.y > y - 1.9;
    const draw = () => {
      this.pen.context.globalAlpha = hides ? 0.55 : 1;
      this.#sprite(`tree ${kind}`, TREE_BOX, x, y, (pen) => tree(pen, kind));
      this.pen.context.globalAlpha = 1;
    };
    return { y, draw };
  }

  /** @type {(actor: Actor, isDue: boolean, now: number) => void} */
  #stampStill(actor, isDue, now) {
    const [{ left, top, width, height }, scale] = [actor.box, this.#tilePixels / UNITS];
    const old = this.#stills.get(actor);
    const fits = old?.canvas.height === Math.ceil(height * scale);
    const still = fits ? old : Pen.offscreen(width * scale, height * scale);
    if (isDue || !fits) {
      this.#stills.set(actor, still);
      still.place(-left * scale, -top * scale, scale);
      still.context.clearRect(left, top, width + 1, height + 1);
      actor.draw(still, now);
    }
    this.#stamp(still.canvas, actor.x + left / UNITS, actor.y + top / UNITS);
  }

  /** @param {Structure} structure */
  #house(structure) {
    const { left, top } = structure;
    const [width, height] = [structure.width, structure.height].map(
      (side) => side * UNITS + 2 * EAVES,
    );
    const box = { left: -EAVES, top: -EAVES, width, height };
    this.#sprite(`house ${left} ${top}`, box, left, top, (pen) => house(pen, structure));
  }
}
