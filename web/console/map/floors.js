// A 3D level from above, as it is seen from one height.

/** @import { Scenery } from "../data/types.js" */
/** @import { Camera } from "./camera.js" */

/**
 * What lies at about one height in one part of the level.
 * @typedef {object} Patch
 * @property {number} z
 * @property {number[]} box Left, top, right and bottom.
 * @property {Path2D} triangles
 * @property {Path2D} edges
 */

/** Heights are drawn in steps of this many metres. */
export const BAND = 0.4;
/** Up or down, and less than the 1.8 m that floors are apart. */
const FLOOR_REACH = 1.5;
/** One path for a whole floor would be slow to fill, and could not be left out in part. */
const PATCH_SIDE = 32;
const [VOID, EDGE, OVERHEAD, LINK] = ["#12131d", "#aab2dc", "#aab2dc38", "#ffd890"];

/** @type {(one: number, other: number) => boolean} */
export const isSameFloor = (one, other) => Math.abs(one - other) <= FLOOR_REACH;

export class Floors {
  /** The lowest first. @type {Patch[]} */
  #patches;
  #links;

  /** @param {Scenery} scenery */
  constructor({ triangles, edges, links }) {
    /** @type {Map<string, Patch>} */
    const patches = new Map();
    /** @type {Map<number, number>} */
    const areas = new Map([[0, 0]]);
    for (let at = 0; at < triangles.length; at += 9) {
      const corners = triangles.slice(at, at + 9);
      const [{ z }, [ax, ay, , bx, by, , cx, cy]] = [trace(patches, "triangles", corners), corners];
      areas.set(z, (areas.get(z) ?? 0) + Math.abs((bx - ax) * (cy - ay) - (cx - ax) * (by - ay)));
    }
    for (let at = 0; at < edges.length; at += 6) trace(patches, "edges", edges.slice(at, at + 6));
    this.#patches = [...patches.values()].sort((one, other) => one.z - other.z);
    this.#links = links;
    /** In triangles. */
    this.size = triangles.length / 9;
    this.lowest = this.#patches[0]?.z ?? 0;
    this.highest = this.#patches.at(-1)?.z ?? 0;
    /** The height that has the most floor. */
    this.main = [...areas].sort((one, other) => other[1] - one[1])[0][0];
  }

  /**
   * @param {CanvasRenderingContext2D} context In the zone's units.
   * @param {Camera} camera
   * @param {number} height
   */
  paint(context, camera, height) {
    const { bounds, size, scale } = camera;
    const [from, to] = [
      { x: 0, y: 0 },
      { x: size.width, y: size.height },
    ].map((pixel) => camera.toZone(pixel));
    const patches = this.#patches.filter(
      ({ box }) => box[0] <= to.x && box[1] <= to.y && box[2] >= from.x && box[3] >= from.y,
    );
    context.fillStyle = VOID;
    context.fillRect(bounds.left, bounds.top, bounds.width, bounds.height);
    context.lineWidth = 1 / scale;
    context.lineJoin = "round";
    for (const { z, triangles } of patches) {
      if (z > height + FLOOR_REACH) break;
      const rise = z - height;
      const light = isSameFloor(z, height) ? 29 + rise * 5 : Math.max(12, 20 + rise);
      context.fillStyle = context.strokeStyle = `hsl(232 22% ${light}%)`;
      context.fill(triangles);
      // Or what is underneath would show in the seams.
      context.stroke(triangles);
    }
    for (const { z, edges } of patches) {
      if (z < height - FLOOR_REACH) continue;
      context.strokeStyle = isSameFloor(z, height) ? EDGE : OVERHEAD;
      context.stroke(edges);
    }
    context.lineWidth = 3 / scale;
    context.lineCap = "round";
    context.strokeStyle = LINK;
    for (let at = 0; at < this.#links.length; at += 6) {
      const [x, y, z, toX, toY] = this.#links.slice(at, at + 6);
      if (!isSameFloor(z, height)) continue;
      context.beginPath();
      context.arc(x, y, 1.5 / scale, 0, 2 * Math.PI);
      context.moveTo(x, y);
      context.lineTo(toX, toY);
      context.stroke();
    }
  }
}

/**
 * Adds a shape to the patch that its middle is in.
 * @param {Map<string, Patch>} patches
 * @param {"triangles" | "edges"} part
 * @param {number[]} corners
 */
function trace(patches, part, corners) {
  let sum = 0;
  for (let at = 2; at < corners.length; at += 3) sum += corners[at];
  const [[x, y], z] = [corners, Math.round((3 * sum) / corners.length / BAND) * BAND];
  const key = `${Math.floor(x / PATCH_SIDE)} ${Math.floor(y / PATCH_SIDE)} ${z}`;
  let patch = patches.get(key);
  if (!patch) {
    patch = { z, box: [x, y, x, y], triangles: new Path2D(), edges: new Path2D() };
    patches.set(key, patch);
  }
  patch[part].moveTo(x, y);
  for (let at = 3; at < corners.length; at += 3) {
    const [[left, top, right, bottom], x, y] = [patch.box, corners[at], corners[at + 1]];
    patch.box = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
    patch[part].lineTo(x, y);
  }
  return patch;
}
