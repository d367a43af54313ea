// Draws what can be opened or gathered, and portals.

import { hash } from "./noise.js";
import { INK, TAU } from "./pen.js";

/** @import { Art } from "./beasts.js" */
/** @import { Pen } from "./pen.js" */

/** @type {(pen: Pen, x: number, y: number, seconds: number) => void} */
function sparkle(pen, x, y, seconds) {
  const size = Math.max(0, Math.sin(seconds * 3)) * 4;
  const waist = size / 4;
  pen.polygon(
    "#fffbe0",
    x,
    y - size,
    x + waist,
    y - waist,
    x + size,
    y,
    x + waist,
    y + waist,
    x,
    y + size,
    x - waist,
    y + waist,
    x - size,
    y,
    x - waist,
    y - waist,
  );
}

/** @type {Art} */
export function chest(pen, { seconds }) {
  pen.outlined(INK, () => {
    pen.box("#8a5630", -13, -12, 26, 13, 2);
    pen.box("#ac7240", -13.5, -22, 27, 11, [7, 7, 1, 1]);
  });
  for (const x of [-10, 6.5]) pen.box("#e2b450", x, -21.5, 3.5, 22.5);
  pen.outlined(INK, () => pen.box("#f6d470", -2.4, -14, 4.8, 6, 1.5));
  sparkle(pen, 11, -22, seconds);
}

/** @type {Art} */
export function vault(pen) {
  pen.outlined(INK, () => {
    pen.box("#7c869c", -14, -34, 28, 10, 3);
    pen.box("#566078", -14, -27, 28, 28, 3);
    pen.box("#68738c", -10, -23, 20, 20, 2);
    pen.oval("#f0c85c", 0, -13, 5.6);
    for (let coin = 0; coin < 3; coin++) pen.oval("#f6d470", 5, -31 - coin * 2.4, 4, 1.8);
  });
  for (let spoke = 0; spoke < 3; spoke++) {
    const [x, y] = [Math.cos(spoke * 1.05) * 4.4, Math.sin(spoke * 1.05) * 4.4];
    pen.line("#9a6c24", 1.2, -x, -13 - y, x, -13 + y);
  }
}

/** @type {Art} */
export function sack(pen, { seconds }) {
  pen.glow("255 220 120", 0.4, 0, -6, 20);
  pen.outlined(INK, () => {
    pen.polygon("#c89c5c", -2, -11, -5, -17, 0, -15.5, 5, -17, 2, -11);
    pen.oval("#c89c5c", 0, -5.5, 8, 6.6);
    pen.line("#c04848", 1.2, -3, -12, 3, -12);
    pen.oval("#f6d470", 8, 0, 2.8, 1.8);
  });
  sparkle(pen, -6, -13, seconds);
}

/** @type {Art} */
export function herb(pen, { seconds }) {
  const sway = Math.sin(seconds * 1.8) * 1.2;
  pen.glow("255 230 110", 0.3, 0, -10, 20);
  pen.outlined("#21482e", () => {
    for (const turn of [-1.15, 1.15, -0.55, 0.55]) {
      pen.at(0, 0, turn + sway / 20, () => pen.oval("#74c458", 0, -7, 2.8, 7));
    }
    pen.line("#74c458", 1, 0, 0, sway, -17);
  });
  for (let petal = 0; petal < 7; petal++) {
    pen.at(sway, -18, (petal / 7) * TAU, () => pen.oval("#ffd640", 0, -3.8, 1.9, 3));
  }
  pen.oval("#e0782a", sway, -18, 2.2);
}

/** @type {(mineral: string) => Art} */
export const deposit =
  (mineral) =>
  (pen, { seconds }) => {
    pen.outlined(INK, () =>
      pen.polygon("#77748a", -14, 1, -12, -11, -4, -20, 7, -17, 14, -7, 13, 1),
    );
    pen.polygon("#9a97ac", -12, -11, -4, -20, 7, -17, 1, -9);
    pen.outlined(INK, () => {
      for (const [x, y] of [
        [-6, -6],
        [5, -11],
        [7, -3],
      ]) {
        pen.polygon(mineral, x - 3, y, x - 1, y - 3.4, x + 3, y - 1.6, x + 1.4, y + 2);
      }
    });
    sparkle(pen, 5, -14, seconds);
  };

/** @type {Art} */
export function gravestone(pen) {
  pen.outlined(INK, () => pen.box("#a8a8b8", -8, -21, 16, 21, [8, 8, 1, 1]));
  pen.line("#686878", 1.8, 0, -16, 0, -6);
  pen.line("#686878", 1.8, -3.4, -12.5, 3.4, -12.5);
}

/**
 * Draws with the origin at the centre.
 * @type {(pen: Pen, rx: number, ry: number, isInstanced: boolean, seconds: number) => void}
 */
export function portal(pen, rx, ry, isInstanced, seconds) {
  const rgb = isInstanced ? "255 110 170" : "110 210 255";
  pen.glow(rgb, 0.5, 0, 0, Math.min(160, Math.max(rx, ry) * 1.5));
  pen.oval("rgb(28 22 84 / 0.75)", 0, 0, rx * 0.9, ry * 0.9);
  pen.glow(rgb, 0.9, 0, 0, Math.min(rx, ry) * 0.9);
  pen.ring(`rgb(${rgb})`, 2.4, 0, 0, rx * 0.9, ry * 0.9);
  for (let arm = 0; arm < 9; arm++) {
    const size = 0.85 * (1 - ((seconds * 0.22 + arm / 9) % 1));
    const turn = seconds * 1.6 + arm * 2.4;
    pen.ring(
      `rgb(235 250 255 / ${0.85 - size * 0.7})`,
      1.6,
      0,
      0,
      rx * size,
      ry * size,
      turn,
      turn + 2,
    );
  }
  for (let mote = 0; mote < 14; mote++) {
    const age = (seconds * 0.45 + hash(mote, 1)) % 1;
    const [x, y] = [(hash(mote, 2) - 0.5) * rx * 1.6, (hash(mote, 3) - 0.5) * ry * 1.6];
    pen.oval(`rgb(235 250 255 / ${Math.sin(age * Math.PI)})`, x, y - age * 34, 1.3);
  }
}
