// Paints a square of ground. Soil, water and rock are blended for each pixel, which turns the
// tiles' steps into natural edges.

import { decorate } from "./details.js";
import { grain, smoothNoise } from "./noise.js";
import { Pen, UNITS } from "./pen.js";

/** @import { Land, Soil, Tile } from "./land.js" */

export const CHUNK_TILES = 6;
const MARGIN = 2;
const SIDE = CHUNK_TILES + 2 * MARGIN;
const MAX_PIXELS_A_TILE = 48;
/** How much of a rock is its south face, in tiles. */
const CLIFF_HEIGHT = 0.75;

/** A chunk's tiles and those around it. Coordinates count from the first tile's centre. */
class Patch {
  /**
   * @param {Land} land
   * @param {number} left
   * @param {number} top
   */
  constructor(land, left, top) {
    this.left = left - MARGIN;
    this.top = top - MARGIN;
    const places = Array.from({ length: SIDE * SIDE }, (_, index) => [
      this.left + (index % SIDE),
      this.top + Math.floor(index / SIDE),
    ]);
    const tiles = (this.tiles = places.map(([x, y]) => land.tile(x, y)));
    const field = (/** @type {(tile: Tile) => boolean} */ holds) =>
      tiles.some(holds) ? Float32Array.from(tiles, (tile) => +holds(tile)) : undefined;
    this.tone = Float32Array.from(places, ([x, y]) => smoothNoise(x / 4.3, y / 3.7));
    this.water = field(({ feature }) => feature === "water");
    this.rock = field(({ feature }) => feature === "rock");
    this.shade = Float32Array.from(places, ([x, y], index) => {
      if (!land.contains(x, y)) return 0.3;
      return ["wall", "house", "rock"].includes(tiles[index].feature) ? 0.42 : 0;
    });
    const soils = [...new Map(tiles.map(({ soil }) => [soil.rank, soil])).values()];
    this.soils = soils
      .sort((one, other) => one.rank - other.rank)
      .map((soil) => ({
        soil,
        cover: Float32Array.from(tiles, (at) => +(at.soil.rank >= soil.rank)),
      }));
  }
}

/** @type {(field: Float32Array, x: number, y: number) => number} */
function sample(field, x, y) {
  const index = (y | 0) * SIDE + (x | 0);
  const across = x - (x | 0);
  const upper = field[index] + (field[index + 1] - field[index]) * across;
  const lower = field[index + SIDE] + (field[index + SIDE + 1] - field[index + SIDE]) * across;
  return upper + (lower - upper) * (y - (y | 0));
}

/** 0 below `from` and 1 above `to`. @type {(value: number, from: number, to?: number) => number} */
function ramp(value, from, to = from + 0.03) {
  return value <= from ? 0 : value >= to ? 1 : (value - from) / (to - from);
}

/** The pixel being mixed. It is shared so that the inner loop allocates nothing. */
const colour = new Float32Array(3);

/** @type {(share: number, red: number, green: number, blue: number) => void} */
function mix(share, red, green, blue) {
  colour[0] += (red - colour[0]) * share;
  colour[1] += (green - colour[1]) * share;
  colour[2] += (blue - colour[2]) * share;
}

/** @type {(share: number, soil: Soil, tone: number) => void} */
function mixSoil(share, { dark, light }, tone) {
  mix(
    share,
    dark[0] + (light[0] - dark[0]) * tone,
    dark[1] + (light[1] - dark[1]) * tone,
    dark[2] + (light[2] - dark[2]) * tone,
  );
}

/** @type {(patch: Patch, x: number, y: number) => void} */
function mixPixel(patch, x, y) {
  const rough = grain(patch.left + x, patch.top + y);
  const hills = sample(patch.tone, x, y) + rough * 0.4;
  const tone = hills * 0.55 + ramp(hills, 0.42, 0.435) * 0.17 + ramp(hills, 0.66, 0.675) * 0.17;
  mixSoil(1, patch.soils[0].soil, tone);
  for (let layer = 1; layer < patch.soils.length; layer++) {
    const cover = sample(patch.soils[layer].cover, x, y) + rough * 0.5;
    if (cover < 0.3) continue;
    mix(ramp(cover, 0.3, 0.45) * 0.2, 40, 70, 40);
    mixSoil(ramp(cover, 0.44), patch.soils[layer].soil, tone - 1 + ramp(cover, 0.44, 0.7));
  }
  if (patch.water) mixWater(sample(patch.water, x, y), rough, sample(patch.water, x, y - 0.25));
  mix(sample(patch.shade, x - 0.1, y - 0.15), 16, 26, 40);
  if (patch.rock) mixRock(patch, patch.rock, x, y, rough);
}

/** @type {(wetness: number, rough: number, wetnessAbove: number) => void} */
function mixWater(wetness, rough, wetnessAbove) {
  const depth = wetness + rough * 0.3;
  if (depth < 0.2) return;
  mix(ramp(depth, 0.2) * 0.8, 200, 182, 134);
  mix(ramp(depth, 0.38), 126, 104, 78);
  mix(ramp(depth, 0.45), 214, 242, 238);
  mix(ramp(depth, 0.51), 92, 186, 200);
  mix(ramp(depth, 0.58, 1.1), 48, 128, 180);
  mix(ramp(depth, 0.45) * (1 - ramp(wetnessAbove, 0.4, 0.6)) * 0.35, 24, 70, 110);
}

/** @type {(patch: Patch, rock: Float32Array, x: number, y: number, rough: number) => void} */
function mixRock(patch, rock, x, y, rough) {
  const solid = sample(rock, x, y) + rough * 0.3;
  if (solid < 0.42) return;
  const [worldX, worldY] = [patch.left + x, patch.top + y];
  const below = sample(rock, x, y + CLIFF_HEIGHT) + grain(worldX, worldY + CLIFF_HEIGHT) * 0.3;
  const ridge = Math.round(grain(worldX * 2.4, worldY * 0.35) * 7) * 7 + ramp(solid, 0.4, 1) * 26;
  mix(ramp(solid, 0.42), 22, 18, 32);
  mix(ramp(solid, 0.47), 58 + ridge, 50 + ridge, 76 + ridge);
  const top = Math.min(solid, below);
  mix(ramp(top, 0.47), 128, 116, 146);
  mix(ramp(top, 0.56), 58, 50, 76);
  const slab = Math.round(rough * 5) * 4;
  mix(ramp(top, 0.58, 0.85), 34 + slab, 29 + slab, 48 + slab);
}

/**
 * @param {Land} land
 * @param {number} left In tiles, as is `top`.
 * @param {number} top
 * @param {number} tilePixels
 */
export function paintChunk(land, left, top, tilePixels) {
  const patch = new Patch(land, left, top);
  const resolution = Math.min(tilePixels, MAX_PIXELS_A_TILE);
  // A pixel more on each side keeps scaling from showing the seams.
  const size = CHUNK_TILES * resolution + 2;
  const image = new ImageData(size, size);
  const first = MARGIN - 0.5 - 0.5 / resolution;
  for (let row = 0, at = 0; row < size; row++) {
    for (let column = 0; column < size; column++, at += 4) {
      mixPixel(patch, first + column / resolution, first + row / resolution);
      image.data[at] = colour[0];
      image.data[at + 1] = colour[1];
      image.data[at + 2] = colour[2];
      image.data[at + 3] = 255;
    }
  }
  const blended = Pen.offscreen(size, size);
  blended.context.putImageData(image, 0, 0);

  const pen = Pen.offscreen(CHUNK_TILES * tilePixels, CHUNK_TILES * tilePixels);
  const zoom = tilePixels / resolution;
  pen.context.drawImage(blended.canvas, -zoom, -zoom, size * zoom, size * zoom);
  for (let y = top - 1; y <= top + CHUNK_TILES; y++) {
    for (let x = left - 1; x <= left + CHUNK_TILES; x++) {
      pen.place((x - left) * tilePixels, (y - top) * tilePixels, tilePixels / UNITS);
      decorate(pen, land, x, y);
    }
  }
  return pen.canvas;
}
