// A 3D level's navmesh, and which of its floors is seen from a height.

/** @import { Area, Point } from "/sdk/index.js" */

/** @typedef {Required<Point>} Spot */
/** @typedef {"triangles" | "edges" | "links"} Part */
/** The reply of `/scenery/ZONE`, in which each corner is an x, a y and a z. @typedef {Record<Part, number[]>} Mesh */
/** @typedef {typeof TIERS[number]} Tier */

/** Heights are drawn in steps of this many metres. */
export const BAND = 0.4;
/** The navmesh ends short of walls and ledges, so floors are drawn this much wider. */
export const RIM = 0.3;
/** Where floors overlap, a later tier hides an earlier one. */
export const TIERS = /** @type {const} */ (["above", "below", "own"]);
/** Up or down, and less than the 1.8 m that floors are apart. */
const OWN_BANDS = 3;
const CELL = 8;
const CORNERS = { triangles: 3, edges: 2, links: 2 };

/** @param {number} z */
export const bandOf = (z) => Math.round(z / BAND);

/** @type {(band: number, eye: number) => Tier} */
export const tierOf = (band, eye) =>
  Math.abs(band - eye) <= OWN_BANDS ? "own" : band < eye ? "below" : "above";

/** Whether two heights are too close to be of two floors. @type {(one: number, other: number) => boolean} */
export const isSameFloor = (one, other) => tierOf(bandOf(one), bandOf(other)) === "own";

/** Within a tier, the greater is drawn on top. @type {(band: number, eye: number) => number} */
export const depthOf = (band, eye) => (tierOf(band, eye) === "above" ? -band : band);

export class Level {
  isUnderground = true;
  /** The band of the player's feet, from which the level is seen. */
  eye = 0;
  #mesh;
  /** Where in the mesh the shapes that touch each cell start. @type {Map<string, Record<Part, number[]>>} */
  #cells = new Map();

  /** @param {Partial<Mesh>} [scenery] */
  constructor({ triangles = [], edges = [], links = [] } = {}) {
    this.#mesh = { triangles, edges, links };
    for (const part of /** @type {Part[]} */ (Object.keys(CORNERS))) {
      for (let start = 0; start < this.#mesh[part].length; start += 3 * CORNERS[part]) {
        for (const key of cellsOf(boxOf(this.#shape(part, start)))) {
          const cell = this.#cells.get(key) ?? { triangles: [], edges: [], links: [] };
          this.#cells.set(key, cell);
          cell[part].push(start);
        }
      }
    }
  }

  /** True when the scenery could not be had. */
  get isBlank() {
    return this.#cells.size === 0;
  }

  /** The corners of each shape in an area, and of some around it. @type {(part: Part, area: Area) => Spot[][]} */
  shapesIn(part, area) {
    const starts = cellsOf(area).flatMap((key) => this.#cells.get(key)?.[part] ?? []);
    return [...new Set(starts)].map((start) => this.#shape(part, start));
  }

  /** The spot on the floor that is drawn at a point. @type {(point: Point) => Spot | undefined} */
  floorAt(point) {
    const area = { left: point.x - RIM, top: point.y - RIM, width: 2 * RIM, height: 2 * RIM };
    const floors = this.shapesIn("triangles", area).flatMap((it) => onTriangle(it, point) ?? []);
    const rims = this.shapesIn("edges", area).flatMap((it) => onRim(it, point) ?? []);
    const tier = (/** @type {Spot} */ { z }) => TIERS.indexOf(tierOf(bandOf(z), this.eye));
    const depth = (/** @type {Spot} */ { z }) => depthOf(z / BAND, this.eye);
    return [...rims, ...floors]
      .sort(
        (one, other) =>
          tier(one) - tier(other) ||
          +floors.includes(one) - +floors.includes(other) ||
          depth(one) - depth(other),
      )
      .at(-1);
  }

  /** @type {(part: Part, start: number) => Spot[]} */
  #shape(part, start) {
    const [numbers, corners] = [this.#mesh[part], /** @type {Spot[]} */ ([])];
    for (let at = start; at < start + 3 * CORNERS[part]; at += 3) {
      corners.push({ x: numbers[at], y: numbers[at + 1], z: numbers[at + 2] });
    }
    return corners;
  }
}

/** @type {(corners: Spot[]) => Area} */
function boxOf(corners) {
  const [xs, ys] = [corners.map(({ x }) => x), corners.map(({ y }) => y)];
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return { left, top, width: Math.max(...xs) - left, height: Math.max(...ys) - top };
}

/** @param {Area} area */
function cellsOf({ left, top, width, height }) {
  const keys = [];
  for (let row = Math.floor(top / CELL); row * CELL <= top + height; row++) {
    for (let column = Math.floor(left / CELL); column * CELL <= left + width; column++) {
      keys.push(`${column} ${row}`);
    }
  }
  return keys;
}

/** @type {(corners: Spot[], point: Point) => Spot | undefined} */
function onTriangle([a, b, c], { x, y }) {
  /** @type {(from: Spot, to: Spot) => number} */
  const facing = (from, to) => (from.x - x) * (to.y - y) - (to.x - x) * (from.y - y);
  const areas = [facing(b, c), facing(c, a), facing(a, b)];
  const shares = areas.map((area) => area / (areas[0] + areas[1] + areas[2]));
  if (!shares.every((share) => share >= -1e-9)) return undefined;
  return { x, y, z: shares[0] * a.z + shares[1] * b.z + shares[2] * c.z };
}

/** The nearest spot of an edge, if the point is on its rim. @type {(ends: Spot[], point: Point) => Spot | undefined} */
function onRim([from, to], { x, y }) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const share = ((x - from.x) * dx + (y - from.y) * dy) / (dx * dx + dy * dy);
  const spot = between(from, to, Math.max(0, Math.min(1, share)));
  return Math.hypot(spot.x - x, spot.y - y) <= RIM ? spot : undefined;
}

/** @type {(from: Spot, to: Spot, share: number) => Spot} */
export const between = (from, to, share) => ({
  x: from.x + (to.x - from.x) * share,
  y: from.y + (to.y - from.y) * share,
  z: from.z + (to.z - from.z) * share,
});
