// What lies flat on one tile: tufts, flowers, cobbles, crystals, and stone walls.

import { hash, pick } from "./noise.js";
import { UNITS } from "./pen.js";

/** @import { Land } from "./land.js" */
/** @import { Pen } from "./pen.js" */
/** @typedef {(salt: number) => number} Dice */

const PETALS = ["#fff6e0", "#ffd65c", "#ff9db4", "#b9a6ff"];
const COBBLES = ["#b9b0a0", "#b0a696", "#c2b9a8", "#aaa294", "#b7aa96"];

/**
 * Draws with the origin at the tile's top left corner.
 * @type {(pen: Pen, land: Land, x: number, y: number) => void}
 */
export function decorate(pen, land, x, y) {
  const { soil, feature } = land.tile(x, y);
  /** @type {Dice} */
  const dice = (salt) => hash(x, y, salt);
  /** @type {(dx: number, dy: number) => import("./land.js").Tile} */
  const beside = (dx, dy) => land.tile(x + dx, y + dy);
  if (feature === "wall") return wall(pen, dice, (dx, dy) => beside(dx, dy).feature === "wall");
  if (feature === "tree") return pen.oval("rgb(16 40 36 / 0.28)", 20, 24, 23, 12);
  if (feature === "water") {
    const isDeep = [-1, 1].every((d) => beside(d, 0).feature && beside(0, d).feature);
    if (isDeep && !land.isUnderground && dice(1) < 0.3) lily(pen, dice);
  } else if (feature === "rock") {
    return;
  } else if (soil.name === "cobble") {
    cobbles(pen, dice, (dx, dy) => beside(dx, dy).soil === soil);
  } else if (soil.name === "grass" || soil.name === "flowers") {
    grass(pen, dice, soil.name === "flowers");
  } else {
    pebbles(pen, dice);
    if (soil.name === "cave_floor") caveGrowth(pen, dice, beside(0, -1).feature === "rock");
  }
}

/** @type {(pen: Pen, dice: Dice, hasFlowers: boolean) => void} */
function grass(pen, dice, hasFlowers) {
  for (let tuft = 0; tuft < 3; tuft++) {
    if (dice(tuft + 10) > 0.5) continue;
    const [x, y] = [6 + dice(tuft + 20) * 20, 8 + dice(tuft + 30) * 20];
    const colour = tuft === 0 ? "rgb(206 232 130 / 0.45)" : "rgb(38 96 56 / 0.4)";
    pen.line(colour, 1.1, x - 3, y - 3, x - 1, y, x, y - 4.5, x + 1, y, x + 3, y - 3.5);
  }
  if (!hasFlowers) return;
  for (let flower = 0; flower < 4; flower++) {
    const [x, y] = [4 + dice(flower + 40) * 24, 4 + dice(flower + 50) * 24];
    pen.line("#3c7a44", 1, x, y, x, y + 4.5);
    for (let petal = 0; petal < 5; petal++) {
      const turn = petal * 1.257;
      pen.oval(pick(PETALS, dice(3)), x + Math.cos(turn) * 1.7, y + Math.sin(turn) * 1.7, 1.3);
    }
    pen.oval("#e8922e", x, y, 1);
  }
}

/** @type {(pen: Pen, dice: Dice) => void} */
function pebbles(pen, dice) {
  for (let pebble = 0; pebble < 3; pebble++) {
    if (dice(pebble + 10) > 0.4) continue;
    const [x, y, size] = [6 + dice(pebble + 20) * 20, 6 + dice(pebble + 30) * 20, 1 + dice(pebble)];
    pen.oval("rgb(50 34 30 / 0.25)", x, y + 0.8, size * 1.3, size);
    pen.oval("rgb(255 246 226 / 0.3)", x, y, size * 1.2, size * 0.8);
  }
}

/** @type {(pen: Pen, dice: Dice, isPaved: (dx: number, dy: number) => boolean) => void} */
function cobbles(pen, dice, isPaved) {
  const size = UNITS / 3;
  for (let stone = 0; stone < 9; stone++) {
    const [dx, dy] = [(stone % 3) - 1, Math.floor(stone / 3) - 1];
    const openSides = +!isPaved(dx, 0) + +!isPaved(0, dy);
    if (dice(stone + 70) < openSides * 0.45) continue;
    const x = (dx + 1) * size + (dy === 0 ? 3 : -1.5) + dice(stone + 10) * 1.2;
    const y = (dy + 1) * size + dice(stone + 20) * 1.2;
    pen.box("rgb(70 60 56 / 0.2)", x, y + 1, size - 1.4, size - 1.8, 3.2);
    pen.box(pick(COBBLES, dice(stone + 30)), x, y, size - 1.4, size - 2, 3.2);
  }
}

/** @type {(pen: Pen, dice: Dice, isByRock: boolean) => void} */
function caveGrowth(pen, dice, isByRock) {
  const [x, y] = [8 + dice(1) * 16, 10 + dice(2) * 10];
  if (isByRock && dice(3) < 0.3) {
    const [rgb, face] = dice(4) < 0.5 ? ["90 220 255", "#58c4ec"] : ["200 130 255", "#b07cf0"];
    pen.glow(rgb, 0.35, x, y - 4, 26);
    for (const [dx, height] of [
      [-4, 9],
      [4, 11],
      [0, 16],
    ]) {
      const tip = [x + dx * 1.7, y - height];
      pen.polygon(
        face,
        x + dx - 2.5,
        y,
        tip[0] - 2.8,
        tip[1] + 4,
        ...tip,
        tip[0] + 2.8,
        tip[1] + 4,
        x + dx + 2.5,
        y,
      );
      pen.polygon("rgb(255 255 255 / 0.5)", x + dx - 2, y, tip[0] - 2.4, tip[1] + 4, ...tip);
    }
  } else if (dice(3) < 0.04) {
    pen.glow("120 255 200", 0.22, x, y, 18);
    for (const [dx, dy, size] of [
      [0, 0, 3.6],
      [6, 3, 2.4],
    ]) {
      pen.line("#d8e6d8", 1.6, x + dx, y + dy, x + dx, y + dy + size + 1);
      pen.oval("#6fe6b8", x + dx, y + dy, size, size * 0.6);
    }
  } else if (dice(3) > 0.88) {
    pen.line("rgb(30 22 44 / 0.35)", 0.9, x - 7, y, x - 2, y + dice(5) * 5, x + 3, y, x + 8, y + 5);
  }
}

/** @type {(pen: Pen, dice: Dice) => void} */
function lily(pen, dice) {
  const [x, y] = [8 + dice(2) * 16, 8 + dice(3) * 16];
  pen.oval("rgb(20 70 110 / 0.4)", x + 1, y + 1.5, 6, 4);
  pen.oval("#62ae5c", x, y, 6, 4);
  pen.polygon("#3a8cb8", x, y, x + 6.4, y - 1, x + 5.6, y + 2);
  if (dice(4) < 0.5) pen.oval("#ffc4d8", x - 1.5, y - 1.5, 2.2, 1.8);
}

/** @type {(pen: Pen, dice: Dice, isWall: (dx: number, dy: number) => boolean) => void} */
function wall(pen, dice, isWall) {
  const depth = isWall(0, 1) ? UNITS : 15;
  pen.box("#4b4a5c", 0, 0, UNITS, UNITS);
  for (let slab = 0; slab < 4; slab++) {
    const [x, y] = [(slab % 2) * 16, (Math.floor(slab / 2) * depth) / 2];
    pen.box(`hsl(235 8% ${62 + dice(slab) * 8}%)`, x + 0.5, y + 0.5, 15, depth / 2 - 1, 1.5);
  }
  const edge = "rgb(255 255 255 / 0.3)";
  if (!isWall(0, -1)) pen.box(edge, 0, 0.5, UNITS, 1.5);
  if (!isWall(-1, 0)) pen.box(edge, 0.5, 0, 1.5, depth);
  if (!isWall(1, 0)) pen.box("rgb(30 26 46 / 0.4)", UNITS - 2.5, 0, 2.5, depth);
  if (isWall(0, 1)) return;
  for (let course = 0; course < 3; course++) {
    const joints = course % 2 ? [0, 8, 24, 32] : [0, 16, 32];
    joints.slice(1).forEach((end, brick) => {
      const fill = `hsl(238 9% ${46 - course * 3 + dice(course * 4 + brick + 9) * 6}%)`;
      pen.box(fill, joints[brick] + 0.4, 16 + course * 5.3, end - joints[brick] - 0.8, 4.5, 1);
    });
  }
  if (dice(7) < 0.3) pen.oval("rgb(86 140 70 / 0.8)", 6 + dice(8) * 20, 30, 5, 2);
}
