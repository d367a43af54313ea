// Paints a square of a level from above. Slopes are cut into bands of height, like a contour map.

import { BAND, bandOf, between, depthOf, isSameFloor, RIM, tierOf, TIERS } from "./level.js";
import { INK, Pen } from "./pen.js";

/** @import { Level, Spot } from "./level.js" */

const VOID = "#14111d";
const LINK = "#ffd890";
/** A floor that is farther overhead than this has no outline. */
const OUTLINED_BANDS = 14;
/** What lies this far outside a square may still show in it. */
const MARGIN = 1;
const RUNG_SPACING = 0.25;

/**
 * @param {Level} level
 * @param {number} left In metres, as are `top` and `side`.
 * @param {number} top
 * @param {number} side
 * @param {number} scale Pixels to a metre.
 */
export function paintFloors(level, left, top, side, scale) {
  const [pen, { eye }] = [Pen.offscreen(side * scale, side * scale), level];
  const [{ context }, reach] = [pen, side + 2 * MARGIN];
  const area = { left: left - MARGIN, top: top - MARGIN, width: reach, height: reach };
  pen.place(-left * scale, -top * scale, scale);
  pen.box(level.isBlank ? colourOf(eye, eye) : VOID, area.left, area.top, reach, reach);

  /** @type {(path: Path2D, colour: string, width: number, lineCap?: CanvasLineCap) => void} */
  const stroke = (path, colour, width, lineCap = "round") => {
    Object.assign(context, { strokeStyle: colour, lineWidth: width, lineCap });
    context.stroke(path);
  };
  const lines = level.shapesIn("edges", area);
  // Round ends would show wherever a slope passes into the next band, so corners are dots.
  const dots = lines.flat().map((end) => [end, { ...end, x: end.x + 0.01 }]);
  const [floors, edges, corners] = [level.shapesIn("triangles", area), lines, dots].map((shapes) =>
    [...traceBands(shapes)].sort(([a], [b]) => depthOf(a, eye) - depthOf(b, eye)),
  );
  for (const tier of TIERS) {
    const isOfTier = (/** @type {[number, Path2D]} */ [band]) => tierOf(band, eye) === tier;
    /** @type {(colourOfBand: (band: number) => string, width: number) => void} */
    const rim = (colourOfBand, width) => {
      for (const [band, path] of corners.filter(isOfTier)) stroke(path, colourOfBand(band), width);
      for (const [band, path] of edges.filter(isOfTier))
        stroke(path, colourOfBand(band), width, "butt");
    };
    rim(() => VOID, 2 * RIM + 0.16);
    rim((band) => colourOf(band, eye, 0.8), 2 * RIM);
    for (const [band, path] of floors.filter(isOfTier)) {
      context.fillStyle = colourOf(band, eye);
      context.fill(path);
      // Or what is underneath would show in the seams.
      stroke(path, colourOf(band, eye), 1 / scale);
    }
  }
  for (const [band, path] of edges) {
    const isOverhead = tierOf(band, eye) === "above" && band - eye <= OUTLINED_BANDS;
    if (isOverhead) stroke(path, "rgb(225 235 255 / 0.25)", 0.05);
  }
  // Paving, without which a walk across a wide floor would not show.
  for (let along = 0; along <= side; along++) {
    pen.line("rgb(20 17 29 / 0.1)", 0.03, left + along, top, left + along, top + side);
    pen.line("rgb(20 17 29 / 0.1)", 0.03, left, top + along, left + side, top + along);
  }
  drawLinks(pen, level.shapesIn("links", area), eye);
  return pen.canvas;
}

/** The player's floor is warm and bright, and the higher is the lighter. @type {(band: number, eye: number, light?: number) => string} */
function colourOf(band, eye, light = 1) {
  const [rise, tier] = [band - eye, tierOf(band, eye)];
  if (tier === "own") return `hsl(38 20% ${(58 + rise * 4) * light}%)`;
  if (tier === "below") return `hsl(228 20% ${Math.max(16, 42 + rise * 1.6) * light}%)`;
  return `hsl(30 8% ${Math.max(20, 42 - rise * 1.4) * light}%)`;
}

/** The parts of triangles or of lines that lie in each band. @param {Spot[][]} shapes */
function traceBands(shapes) {
  /** @type {Map<number, Path2D>} */
  const paths = new Map();
  for (const corners of shapes) {
    const bands = corners.map(({ z }) => bandOf(z));
    for (let band = Math.min(...bands); band <= Math.max(...bands); band++) {
      const part = clip(clip(corners, (band - 0.5) * BAND, 1), (band + 0.5) * BAND, -1);
      const path = paths.get(band) ?? new Path2D();
      paths.set(band, path);
      part.forEach(({ x, y }, index) => (index === 0 ? path.moveTo(x, y) : path.lineTo(x, y)));
    }
  }
  return paths;
}

/** What is above a height, or for a `sign` of -1 below it. @type {(corners: Spot[], z: number, sign: number) => Spot[]} */
function clip(corners, z, sign) {
  const isKept = (/** @type {Spot} */ corner) => (corner.z - z) * sign > -1e-6;
  return corners.flatMap((from, index) => {
    const [to, kept] = [corners[(index + 1) % corners.length], isKept(from) ? [from] : []];
    if (isKept(from) === isKept(to)) return kept;
    return [...kept, between(from, to, (z - from.z) / (to.z - from.z))];
  });
}

/** A ladder for each that works both ways, and an arrow for each other. @type {(pen: Pen, links: Spot[][], eye: number) => void} */
function drawLinks(pen, links, eye) {
  const known = new Set(links.map((ends) => JSON.stringify(ends)));
  for (const [from, to] of links) {
    const isLadder = known.has(JSON.stringify([to, from]));
    if (isLadder && JSON.stringify(from) > JSON.stringify(to)) continue;
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    const half = Math.max(0.4, Math.hypot(dx, dy) / 2);
    const isHere = (isLadder ? [from, to] : [from]).some(({ z }) => isSameFloor(z, eye * BAND));
    pen.at(from.x + dx / 2, from.y + dy / 2, Math.atan2(dy, dx), () => {
      const lines = isLadder ? ladder(half) : arrow(half);
      pen.context.globalAlpha = isHere ? 1 : 0.25;
      for (const line of isHere ? lines : []) pen.line(INK, 0.16, ...line);
      for (const line of lines) pen.line(LINK, 0.08, ...line);
    });
  }
}

/** @param {number} half Of its length. */
function ladder(half) {
  const lines = [-0.25, 0.25].map((y) => [-half, y, half, y]);
  for (let x = RUNG_SPACING / 2 - half; x < half; x += RUNG_SPACING)
    lines.push([x, -0.25, x, 0.25]);
  return lines;
}

/** @param {number} half Of its length. */
const arrow = (half) => [
  [-half, 0, half, 0],
  [half - 0.35, -0.25, half, 0, half - 0.35, 0.25],
];
