// What stands on the land: trees, houses and fountains.

import { hash, pick } from "./noise.js";
import { INK, TAU, UNITS } from "./pen.js";

/** @import { Structure } from "./land.js" */
/** @import { Pen } from "./pen.js" */

export const TREE_KINDS = 8;
/** The box around a tree, from the foot of its trunk. */
export const TREE_BOX = { left: -34, top: -78, width: 68, height: 84 };
/** How far a house reaches past its tiles. */
export const EAVES = 24;

const LEAVES = [
  ["#1f4d3a", "#2f6f42", "#48924a", "#78b85a"],
  ["#1d4a3c", "#2a6844", "#3f8a4e", "#66ab5c"],
  ["#2c5232", "#477a38", "#6c9f42", "#a0c45a"],
];
const AUTUMN = ["#5c3a2a", "#a8582c", "#d6863a", "#f0b856"];
const ROOFS = [
  [10, 52],
  [205, 30],
  [22, 50],
  [168, 24],
  [352, 36],
];

/** @type {(pen: Pen, kind: number) => void} */
export function tree(pen, kind) {
  pen.outlined("#33261f", () =>
    pen.polygon("#74503a", -6, 2, -3.5, -5, -3, -24, 3, -24, 3.5, -5, 6, 2),
  );
  pen.polygon("#573a2c", 1, 2, 1, -24, 3, -24, 3.5, -5, 6, 2);
  if (kind < 3) return pine(pen, kind);
  const tones = kind === 7 ? AUTUMN : LEAVES[kind % LEAVES.length];
  const clumps = Array.from({ length: 9 }, (_, index) => {
    const [turn, far] = [(index / 8) * TAU + kind, index < 8 ? 1 : 0];
    const size = 10.5 + hash(index, kind) * 4 + (1 - far) * 4;
    return [Math.cos(turn) * 16 * far, -40 + Math.sin(turn) * 14 * far, size];
  });
  for (const [x, y, size] of clumps) pen.oval(tones[0], x, y, size + 1.4);
  for (const [x, y, size] of clumps) pen.oval(tones[1], x, y, size);
  for (const [x, y, size] of clumps) {
    if (x + y < -28) pen.oval(tones[2], x - 1.5, y - 2.5, size * 0.76);
  }
  for (let leaf = 0; leaf < 12; leaf++) {
    const [x, y] = [-19 + hash(leaf, kind, 1) * 28, -60 + hash(leaf, kind, 2) * 22];
    pen.oval(tones[3], x, y, 2 + hash(leaf, kind, 3) * 2.4, 1.8, -0.5);
  }
}

/** @type {(pen: Pen, kind: number) => void} */
function pine(pen, kind) {
  for (let tier = 0; tier < 4; tier++) {
    const [half, base] = [24 - tier * 4.8 - kind, -12 - tier * (12.5 - kind * 0.6)];
    const hem = [-half, base, -half / 2, base + 1, -half / 3, base + 4, 0, base + 2];
    const rest = [half / 3, base + 4, half / 2, base + 1, half, base];
    pen.outlined("#173c36", () => pen.polygon("#245c46", ...hem, ...rest, 0, base - 25));
    pen.polygon(`hsl(${140 - kind * 6} 38% ${33 + tier * 3}%)`, ...hem, 0, base - 25);
  }
}

/**
 * Draws with the origin at the structure's top left corner.
 * @type {(pen: Pen, house: Structure) => void}
 */
export function house(pen, { left, top, width: columns, height: rows }) {
  const [width, height] = [columns * UNITS, rows * UNITS];
  const eave = height - Math.min(52, height * 0.6);
  pen.outlined(INK, () => pen.box("#ecdcb8", 2, eave - 4, width - 4, height - eave + 3));
  pen.box("#8b8692", 2, height - 10, width - 4, 9);
  for (let x = 4; x < width - 12; x += 12) pen.box("#a29daa", x, height - 9, 10, 6, 2);
  for (let column = 0; column <= columns; column++) {
    pen.box(
      "#6c4a34",
      Math.min(Math.max(2, column * UNITS - 2), width - 6),
      eave,
      4,
      height - eave - 10,
    );
  }
  pen.box("#6c4a34", 2, height - 13, width - 4, 3);
  const doorColumn = Math.floor(columns / 2);
  for (let column = 0; column < columns && rows > 1; column++) {
    const x = column * UNITS + UNITS / 2;
    if (column === doorColumn) door(pen, x, height - 1);
    else if ((column + doorColumn) % 2 === 0 || columns < 5) casement(pen, x, height - 38);
    else pen.line("#6c4a34", 2.6, x - 13, height - 14, x + 13, eave + 6);
  }
  pen.box("rgb(40 24 40 / 0.3)", 2, eave, width - 4, 9);
  roof(pen, width, eave, (salt) => hash(left, top, salt));
}

/** @type {(pen: Pen, x: number, floor: number) => void} */
function door(pen, x, floor) {
  pen.outlined(INK, () => pen.box("#8a5632", x - 10, floor - 34, 20, 34, [10, 10, 0, 0]));
  for (const dx of [-4, 3]) pen.line("#6a3f26", 1, x + dx, floor - 31, x + dx, floor - 1);
  pen.oval("#f2cf6a", x + 6, floor - 15, 1.5);
}

/** @type {(pen: Pen, x: number, y: number) => void} */
function casement(pen, x, y) {
  pen.outlined("#4c3426", () => pen.box("#ffd985", x - 7, y, 14, 15, [5, 5, 0, 0]));
  pen.line("#6c4a34", 1.2, x, y, x, y + 15);
  pen.line("#6c4a34", 1.2, x - 7, y + 7, x + 7, y + 7);
  pen.box("#7a5236", x - 9, y + 16, 18, 4, 1);
  for (let bloom = 0; bloom < 5; bloom++) {
    pen.oval(bloom % 2 ? "#4f9a4c" : "#f0708a", x - 7 + bloom * 3.5, y + 15.5, 2.2);
  }
}

/** @type {(pen: Pen, width: number, eave: number, dice: (salt: number) => number) => void} */
function roof(pen, width, eave, dice) {
  const [hue, saturation] = pick(ROOFS, dice(4));
  const tone = (/** @type {number} */ lightness) => `hsl(${hue} ${saturation}% ${lightness}%)`;
  const [top, ridge] = [-10, -10 + (eave + 10) * 0.3];
  pen.outlined(INK, () => pen.box(tone(26), -4, top, width + 8, eave - top + 2, 3));
  pen.context.save();
  pen.context.clip();
  for (let [y, row] = [eave - 11, 0]; y > top - 12; y -= 9, row++) {
    const light = y < ridge - 4 ? 34 : 53 - ((y - ridge) / (eave - ridge)) * 10;
    for (let x = -10 + (row % 2) * 6; x < width + 4; x += 12) {
      pen.box(tone(light - 14), x, y, 12, 12.4, [0, 0, 5, 5]);
      pen.box(tone(light + hash(x, row, hue) * 6), x + 0.4, y, 11.2, 11, [0, 0, 5, 5]);
    }
  }
  pen.context.restore();
  pen.outlined(INK, () => {
    for (const x of [-5, width]) pen.box("#6c4a34", x, top - 1, 5, eave - top + 4, 2);
    pen.box(tone(62), -6, ridge - 2, width + 12, 5, 2.5);
  });
  if (width < 3 * UNITS || eave < 2 * UNITS) return;
  const chimney = width * (dice(2) < 0.5 ? 0.16 : 0.76);
  pen.box("rgb(30 16 30 / 0.3)", chimney + 5, ridge + 4, 18, 22, 2);
  pen.outlined(INK, () => {
    pen.box("#8f8a96", chimney, ridge - 8, 16, 28, 1);
    pen.box("#b4afba", chimney - 2, ridge - 14, 20, 9, 2);
  });
  pen.box("#332c3a", chimney + 2, ridge - 12, 12, 4, 1);
  const [x, y] = [Math.floor(width / UNITS / 2) * UNITS + UNITS / 2, eave - 14];
  pen.outlined(INK, () =>
    pen.polygon("#ecdcb8", x - 14, y, x - 14, y - 16, x, y - 29, x + 14, y - 16, x + 14, y),
  );
  pen.outlined("#4c3426", () => pen.oval("#ffd985", x, y - 11, 5));
  pen.outlined(INK, () => pen.line(tone(58), 5, x - 18, y - 14, x, y - 31, x + 18, y - 14));
}

/**
 * Draws with the origin at the centre.
 * @type {(pen: Pen, radius: number, seconds: number) => void}
 */
export function fountain(pen, radius, seconds) {
  const [rx, ry] = [radius + 2, radius * 0.8];
  pen.oval("rgb(20 24 40 / 0.25)", 3, 8, rx + 2, ry + 1);
  pen.outlined(INK, () => {
    pen.oval("#8a8798", 0, 5, rx, ry);
    pen.oval("#d2cfd8", 0, -2, rx, ry);
  });
  pen.oval("#77758a", 0, -2, rx - 5, ry - 5);
  pen.oval("#4aa8d0", 0, 0, rx - 6, ry - 7);
  for (let ripple = 0; ripple < 3; ripple++) {
    const age = (seconds * 0.4 + ripple / 3) % 1;
    pen.ring(`rgb(230 250 255 / ${0.7 * (1 - age)})`, 1, 0, 0, age * (rx - 7), age * (ry - 8));
  }
  pen.outlined(INK, () => {
    pen.box("#b4b1c0", -3.5, -20, 7, 22, 3);
    pen.oval("#d2cfd8", 0, -20, 12, 6);
  });
  pen.oval("#6cc4e4", 0, -21, 9, 3.6);
  for (let drop = 0; drop < 28; drop++) {
    const [age, turn] = [(seconds * 0.8 + hash(drop, 1)) % 1, drop * 2.4];
    const y = -22 - 62 * age + (84 + Math.sin(turn) * ry * 0.4) * age * age;
    pen.oval("rgb(226 248 255 / 0.85)", Math.cos(turn) * rx * 0.55 * age, y, 1.1, 1.6);
  }
}
