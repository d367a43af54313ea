// A zone's walls and fences, and how they stop a body.

/** @import { Area, Point } from "./messages.js" */

/** How far short of a wall the server stops a body. */
const WALL_GAP = 0.02;

export class Terrain {
  /** The doors that are shut, which cover whole tiles. @type {Area[]} */
  barriers = [];
  #bounds;
  /** The tile index at which each run ends. */
  #runEnds;
  /** The sides of tiles that fences run along, by `sideOf`. @type {Set<string>} */
  #fencedSides = new Set();

  /**
   * @param {Area} bounds
   * @param {number[]} wallRuns
   * @param {Area[]} [fences]
   */
  constructor(bounds, wallRuns, fences = []) {
    let end = 0;
    this.#bounds = bounds;
    this.#runEnds = wallRuns.map((run) => (end += run));
    for (const { left, top, width, height } of fences) {
      for (let x = left; x < left + width; x++) this.#fencedSides.add(sideOf(x + 0.5, top));
      for (let y = top; y < top + height; y++) this.#fencedSides.add(sideOf(left, y + 0.5));
    }
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  isOpen(x, y) {
    const { left, top, width, height } = this.#bounds;
    const [column, row] = [x - left, y - top];
    if (!(column >= 0 && column < width && row >= 0 && row < height)) return false;
    if (this.barriers.some((area) => covers(area, x, y))) return false;
    const tile = Math.floor(row) * Math.floor(width) + Math.floor(column);
    let [run, beyond] = [0, this.#runEnds.length];
    while (run < beyond) {
      const middle = (run + beyond) >>> 1;
      if (this.#runEnds[middle] <= tile) run = middle + 1;
      else beyond = middle;
    }
    return run % 2 === 0 || run === this.#runEnds.length;
  }

  /**
   * Where a body that walks the line stops, unless the line is clear.
   * @param {Point} from
   * @param {Point} to
   * @returns {Point | undefined}
   */
  obstruction(from, to) {
    return this.#firstStop(from, to, (column, row) => this.isOpen(column, row));
  }

  /**
   * @param {Point} from
   * @param {Point} to
   */
  isFenced(from, to) {
    return this.#firstStop(from, to, () => true) !== undefined;
  }

  /**
   * Just before the first fence, or the first tile that is not open.
   * @param {Point} from
   * @param {Point} to
   * @param {(column: number, row: number) => boolean} isOpen
   */
  #firstStop(from, to, isOpen) {
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    const [lastColumn, lastRow] = [Math.floor(to.x), Math.floor(to.y)];
    let [column, row] = [Math.floor(from.x), Math.floor(from.y)];
    while (column !== lastColumn || row !== lastRow) {
      const acrossShare = column === lastColumn ? Infinity : (column + +(dx > 0) - from.x) / dx;
      const downShare = row === lastRow ? Infinity : (row + +(dy > 0) - from.y) / dy;
      const [oldColumn, oldRow] = [column, row];
      if (downShare < acrossShare) row += Math.sign(dy);
      else column += Math.sign(dx);
      const side = sideOf((oldColumn + column + 1) / 2, (oldRow + row + 1) / 2);
      if (!isOpen(column, row) || this.#fencedSides.has(side)) {
        const share = Math.max(0, Math.min(acrossShare, downShare) - WALL_GAP / Math.hypot(dx, dy));
        return { x: from.x + dx * share, y: from.y + dy * share };
      }
    }
    return undefined;
  }
}

/** Names a side of a tile by its middle. @type {(x: number, y: number) => string} */
const sideOf = (x, y) => `${x} ${y}`;

/** @type {(area: Area, x: number, y: number) => boolean} */
const covers = ({ left, top, width, height }, x, y) =>
  x >= left && x < left + width && y >= top && y < top + height;

/** The tiles that an area touches. A level's bounds may cut through them. @type {(area: Area) => Area} */
export function wholeTiles(area) {
  const [left, top] = [area.left, area.top].map(Math.floor);
  const [right, bottom] = [area.left + area.width, area.top + area.height].map(Math.ceil);
  return { left, top, width: right - left, height: bottom - top };
}
