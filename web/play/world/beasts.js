// Draws monsters, looking to the right, with the origin on the ground.

import { INK } from "./pen.js";

/** @typedef {(pen: import("./pen.js").Pen, stance: import("./people.js").Stance) => void} Art */

/** @type {(fur: string, pale: string, isRat: boolean) => Art} */
export const fourLegged =
  (fur, pale, isRat) =>
  (pen, { stride, seconds }) => {
    const [wag, back] = [Math.sin(seconds * 5) * 2, isRat ? -9 : -14];
    pen.outlined(INK, () => {
      if (isRat) pen.line("#e8a0a4", 1.6, -11, -7, -19, -5 + wag, -26, -10 - wag);
      else pen.oval(fur, -18, -18 + wag / 2, 8, 3.4, 0.6 + wag / 10);
      [-9, -5, 5, 9].forEach((x, leg) => {
        pen.line(fur, 2.8, x, back + 2, x + stride * (leg % 2 ? 4.5 : -4.5), -1);
      });
      pen.oval(fur, 0, back, 13.5, 7);
      pen.at(13, back - (isRat ? 1 : 5) + stride * 0.8, 0, () => {
        if (!isRat) for (const x of [-4, 1]) pen.polygon(fur, x - 2, -4, x, -12, x + 3.5, -4);
        pen.polygon(pale, 2, -2.5, 12, 1, 11, 4, 1, 5);
        pen.oval(fur, 0, 0, 6.8, 6);
        if (isRat) pen.oval("#e8a0a4", -3, -6, 3.4);
        pen.outlined("", () => {
          pen.oval(isRat ? "#e8707c" : INK, 11.6, 1.6, 1.6);
          pen.oval(isRat ? "#e02838" : "#ffd848", 2.8, -1, 1.4, 1.2);
        });
      });
    });
    pen.oval(pale, 0, back + 3.8, 8, 2.4);
    pen.oval("rgb(20 16 40 / 0.2)", -2, back - 4, 9, 2.2);
  };

/** @type {Art} */
export function bat(pen, { seconds }) {
  const flap = Math.sin(seconds * 13) * 7;
  pen.context.translate(0, -22 - flap * 0.3);
  pen.outlined(INK, () => {
    for (const s of [-1, 1]) {
      pen.polygon(
        "#8566ac",
        s * 3,
        -3,
        s * 11,
        -7 + flap / 2,
        s * 21,
        flap,
        s * 14,
        2 + flap / 2,
        s * 11,
        6,
        s * 7,
        3,
        s * 3,
        5,
      );
      pen.polygon("#5a4678", s * 1, -5, s * 5, -11, s * 5.5, -3);
    }
    pen.oval("#5a4678", 0, 0, 5.6, 6.6);
  });
  for (const side of [-1, 1]) pen.oval("#ffdc5c", side * 2.2, -1.5, 1.2);
}

/** @type {(shell: string, isQueen: boolean) => Art} */
export const spider =
  (shell, isQueen) =>
  (pen, { stride, seconds }) => {
    pen.outlined(INK, () => {
      for (let leg = 0; leg < 8; leg++) {
        const spread = (leg % 4) * 2 - 3;
        const step = stride * (leg % 2 ? 3 : -3) + Math.sin(seconds * 3 + leg) * 0.4;
        pen.line(
          "#55406a",
          1.3,
          2,
          -9,
          spread * 4.6 + step,
          -18 + (leg >> 2) * 5,
          spread * 7 + step,
          -4 + (leg >> 2) * 6,
        );
      }
      pen.oval(shell, -7, -14, 10.5, 9, 0.3);
      pen.oval("#3e3050", 6, -9, 6.4, 5.6);
      if (isQueen)
        pen.polygon("#f4c84c", 2, -14, 1.5, -20, 4.5, -17, 6.5, -21, 8.5, -17, 11, -19, 10, -13.5);
    });
    pen.polygon("#f0506a", -11, -19, -4, -17, -10, -10, -4, -9);
    for (const [x, y] of [
      [6, -10],
      [9.5, -9.6],
      [7.8, -7.2],
    ])
      pen.oval("#ff6470", x, y, 1.1);
  };

/** @type {Art} */
export function golem(pen, { stride, swing, seconds }) {
  const heave = Math.sin(seconds * 1.6) * 0.6;
  pen.outlined(INK, () => {
    for (const side of [-1, 1]) {
      pen.box("#6e7080", side * 6 - 4.5, -11 - Math.max(0, side * stride) * 3, 9, 11, 3);
    }
    pen.polygon("#8c8e9e", -10, -9, -15, -28 + heave, -7, -34, 8, -34, 15, -28 + heave, 10, -9);
    for (const side of [-1, 1]) {
      const y = heave + side * stride * 2 - Math.sin(swing * Math.PI) * 14;
      pen.box("#767888", side * 17 - 5, -23 + y, 10, 16, 4);
      pen.oval("#a0a2b0", side * 15, -28 + heave, 6.4, 5.6);
    }
    pen.box("#a8aab8", -5, -41 + heave, 13, 11, 3.5);
  });
  pen.oval("#6aa45c", -15, -31.5 + heave, 4.4, 2);
  pen.glow("110 235 255", 0.5, 0, -21, 11);
  pen.line("#a8f4ff", 1.3, 0, -26, -3.5, -21, 0, -16, 3.5, -21, 0, -26);
  for (const x of [-0.5, 4.5]) pen.box("#a8f4ff", x - 1.2, -37 + heave, 2.6, 2, 1);
}

/** With a saddle, for a rider who is drawn above it. @type {(coat: string, mane: string) => Art} */
export const steed =
  (coat, mane) =>
  (pen, { stride, seconds }) => {
    pen.outlined(INK, () => {
      pen.line(
        mane,
        3.4,
        -15,
        -21,
        -21,
        -17 + Math.sin(seconds * 3),
        -22 - Math.abs(stride) * 4,
        -9,
      );
      [-12, -8, 8, 12].forEach((x, leg) => {
        pen.line(coat, 3, x, -14, x + stride * (leg % 2 ? 6 : -6), -1);
      });
      pen.polygon(mane, 7, -23, 13, -37, 18, -38, 14, -22);
      pen.polygon(coat, 8, -21, 15, -35, 17, -40, 19, -36, 28, -29, 26, -25, 20, -27, 16, -15);
      pen.oval(coat, 0, -17, 17, 7.5);
      pen.box("#b8403c", -7, -24.5, 13, 10, [1, 1, 4, 4]);
    });
    pen.oval(INK, 20.5, -32, 1.1);
  };
