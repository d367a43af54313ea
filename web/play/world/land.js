// What each tile of a zone looks like, from its scenery or else from its walls alone.

import { hash, hashText } from "./noise.js";

/** @import { Area } from "/sdk/index.js" */

/**
 * The reply of `/scenery/ZONE`. A layer is pairs of a class's index and a run's length.
 * @typedef {Area & {classes: string[], layers: number[][]}} Scenery
 */

/**
 * @typedef {object} Soil
 * @property {string} name
 * @property {number} rank Where two meet, the higher lies on top.
 * @property {number[]} dark Red, green and blue, as is `light`.
 * @property {number[]} light
 */

/** @typedef {"" | "tree" | "wall" | "rock" | "water" | "house" | "fountain"} Feature */
/** @typedef {{soil: Soil, feature: Feature}} Tile */
/** @typedef {Area & {feature: "house" | "fountain"}} Structure */

/** @type {Record<string, Soil>} */
const SOILS = {
  grass: { name: "grass", rank: 0, dark: [78, 140, 72], light: [128, 180, 84] },
  flowers: { name: "flowers", rank: 0, dark: [78, 140, 72], light: [128, 180, 84] },
  cave_floor: { name: "cave_floor", rank: 1, dark: [78, 70, 92], light: [110, 98, 116] },
  path: { name: "path", rank: 3, dark: [196, 162, 110], light: [220, 190, 136] },
  cobble: { name: "cobble", rank: 4, dark: [150, 140, 124], light: [164, 153, 134] },
};

/** Classes of other worlds are guessed from their names. @type {[RegExp, Feature][]} */
const FEATURES = [
  [/(^|[^s])tree|bush|hedge/, "tree"],
  [/water|river|lake|ocean/, "water"],
  [/rock|cliff|mountain/, "rock"],
  [/roof|house|building/, "house"],
  [/wall/, "wall"],
];
const MAX_STRUCTURE_SIDE = 10;
const MAX_FOUNTAIN_SIDE = 3;

export class Land {
  /** @type {Structure[]} */
  structures = [];
  isUnderground = false;
  #isOpen;
  /** The index of each tile's class. @type {Uint16Array | undefined} */
  #soilClasses;
  /** @type {Uint16Array | undefined} */
  #featureClasses;
  /** @type {Soil[]} */
  #soils = [];
  /** @type {(Feature | undefined)[]} */
  #features = [];
  /** @type {Set<number>} */
  #fountainTiles = new Set();

  /**
   * @param {Area} bounds
   * @param {(x: number, y: number) => boolean} isOpen
   * @param {Scenery} [scenery]
   */
  constructor(bounds, isOpen, scenery) {
    this.bounds = bounds;
    this.#isOpen = isOpen;
    if (scenery?.width === bounds.width && scenery.height === bounds.height) this.#read(scenery);
  }

  /**
   * Beyond the bounds lies wood or rock, through which the roads go on.
   * @param {number} x
   * @param {number} y
   * @returns {Tile}
   */
  tile(x, y) {
    const { left, top, width, height } = this.bounds;
    const column = Math.floor(Math.max(0, Math.min(width - 1, x + 0.5 - left)));
    const row = Math.floor(Math.max(0, Math.min(height - 1, y + 0.5 - top)));
    const index = row * width + column;
    const isOpen = this.#isOpen(left + column + 0.5, top + row + 0.5);
    const soil =
      this.#soils[this.#soilClasses?.[index] ?? 0] ??
      (hash(x, y, 9) < 0.05 ? SOILS.flowers : SOILS.grass);
    if (!this.contains(x, y)) {
      if (isOpen && soil === SOILS.path) return { soil, feature: "" };
      if (this.isUnderground) return { soil: SOILS.cave_floor, feature: "rock" };
      return { soil: SOILS.grass, feature: hash(x, y, 5) < 0.6 ? "tree" : "" };
    }
    if (this.#fountainTiles.has(index)) return { soil, feature: "fountain" };
    const feature = this.#features[this.#featureClasses?.[index] ?? 0];
    if (feature || isOpen) return { soil, feature: feature ?? "" };
    const isOpenAt = (/** @type {number} */ dx, /** @type {number} */ dy) =>
      this.#isOpen(x + dx + 0.5, y + dy + 0.5);
    const standsAlone = [-1, 1].every((step) => isOpenAt(step, 0) && isOpenAt(0, step));
    return { soil, feature: standsAlone && soil.rank === 0 ? "tree" : "wall" };
  }

  /** @type {(x: number, y: number) => boolean} */
  contains(x, y) {
    const { left, top, width, height } = this.bounds;
    return x + 0.5 >= left && x + 0.5 < left + width && y + 0.5 >= top && y + 0.5 < top + height;
  }

  /** @param {Scenery} scenery */
  #read({ width, height, classes, layers }) {
    const names = classes.map((name) => name.toLowerCase());
    this.#features = names.map((name) => FEATURES.find(([pattern]) => pattern.test(name))?.[1]);
    names.forEach((name, index) => name && (this.#soils[index] = soilOf(name)));
    const soils = (this.#soilClasses = new Uint16Array(width * height));
    const features = (this.#featureClasses = new Uint16Array(width * height));
    for (const layer of layers) {
      for (let pair = 0, start = 0; pair < layer.length; start += layer[pair + 1], pair += 2) {
        const tiles = this.#features[layer[pair]] ? features : soils;
        if (names[layer[pair]]) tiles.fill(layer[pair], start, start + layer[pair + 1]);
      }
    }
    const isCave = (/** @type {number} */ index) => this.#soils[index] === SOILS.cave_floor;
    this.isUnderground = soils.filter(isCave).length > soils.length / 2;

    const featureAt = (/** @type {number} */ index) => this.#features[features[index]];
    for (const area of this.#rectangles((index) => featureAt(index) === "house")) {
      this.structures.push({ ...area, feature: "house" });
    }
    const isPaved = (/** @type {number} */ index) => this.#soils[soils[index]] === SOILS.cobble;
    for (const area of this.#rectangles((at) => featureAt(at) === "water" && isPaved(at))) {
      if (area.width === area.height && area.width <= MAX_FOUNTAIN_SIDE) this.#addFountain(area);
    }
  }

  /** @param {Area} area */
  #addFountain(area) {
    this.structures.push({ ...area, feature: "fountain" });
    const { left, top, width } = this.bounds;
    for (let y = area.top; y < area.top + area.height; y++) {
      for (let x = area.left; x < area.left + area.width; x++) {
        this.#fountainTiles.add((y - top) * width + x - left);
      }
    }
  }

  /**
   * Covers the matching tiles with rectangles.
   * @param {(index: number) => boolean} matches
   * @returns {Generator<Area>}
   */
  *#rectangles(matches) {
    const { left, top, width: columns, height: rows } = this.bounds;
    const free = new Uint8Array(columns * rows).map((_, index) => +matches(index));
    for (let start = free.indexOf(1); start >= 0; start = free.indexOf(1, start)) {
      const [column, row] = [start % columns, Math.floor(start / columns)];
      let [width, height] = [1, 0];
      while (width < Math.min(MAX_STRUCTURE_SIDE, columns - column) && free[start + width]) width++;
      for (; height < Math.min(MAX_STRUCTURE_SIDE, rows - row); height++) {
        const line = free.subarray(start + height * columns, start + height * columns + width);
        if (line.includes(0)) break;
        line.fill(0);
      }
      yield { left: left + column, top: top + row, width, height };
    }
  }
}

/**
 * @param {string} name
 * @returns {Soil}
 */
function soilOf(name) {
  if (Object.hasOwn(SOILS, name)) return SOILS[name];
  if (/grass|meadow/.test(name)) return SOILS.grass;
  if (/road|dirt|sand/.test(name)) return SOILS.path;
  if (/street|pave|stone/.test(name)) return SOILS.cobble;
  const isPale = /snow|ice/.test(name);
  const earth = [130, 122, 96].map((level, channel) => level + hashText(name, channel) * 44 - 22);
  const dark = isPale ? [200, 214, 228] : earth;
  return { name: "", rank: 2 + hashText(name) / 2, dark, light: dark.map((level) => level + 24) };
}
