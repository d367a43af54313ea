// Draws a mailbox, a market stall and a guild hall.

import { INK } from "./pen.js";

/** @import { Art } from "./beasts.js" */

/** @type {Art} */
export function mailbox(pen) {
  pen.outlined(INK, () => {
    pen.box("#94683e", -2.2, -16, 4.4, 17, 1);
    pen.line("#d8dce8", 1.2, 10, -21, 10, -37);
    pen.box("#e8503c", 10, -38, 7, 5, 1);
    pen.box("#3c70c4", -10, -32, 20, 17, [9, 9, 2, 2]);
  });
  pen.box("#2a5094", -10, -19, 20, 4, [0, 0, 2, 2]);
  pen.box("#f8f0dc", -5.5, -27.5, 11, 7, 1);
  pen.line("#a08c68", 0.9, -5, -27, 0, -23.4, 5, -27);
}

/** @type {Art} */
export function stall(pen) {
  pen.outlined(INK, () => {
    for (const x of [-20, 17]) pen.box("#94683e", x, -36, 3, 36, 1);
    pen.oval("#e05040", -12, -16.5, 3.2);
    pen.oval("#e05040", -7, -17, 3.2);
    pen.oval("#c89c5c", 2, -18, 4.4, 5);
    pen.box("#b45cf0", 10, -22, 5, 8, [2, 2, 1, 1]);
    pen.box("#8a5630", -20, -12, 40, 13, 1);
    pen.box("#c08c50", -22, -15, 44, 4, 1.5);
    pen.polygon("#f8f0dc", -18, -46, 18, -46, 24, -34, -24, -34);
  });
  for (const x of [-10, 0, 10]) pen.line("#6c4024", 0.8, x, -10, x, 0);
  for (let stripe = 0; stripe < 6; stripe++) {
    const [colour, top, x] = [stripe % 2 ? "#f8f0dc" : "#d8483c", stripe * 6 - 18, stripe * 8 - 24];
    pen.outlined(INK, () => pen.box(colour, x, -34, 8, 4.5, [0, 0, 4, 4]));
    pen.polygon(colour, top, -46, top + 6, -46, x + 8, -33, x, -33);
  }
}

/** @type {Art} */
export function guildHall(pen, { seconds }) {
  const wave = Math.sin(seconds * 3) * 1.2;
  pen.outlined(INK, () => {
    pen.line("#94683e", 1.2, 0, -46, 0, -60);
    pen.polygon("#f0c45c", 0.6, -60, 12, -57 + wave, 0.6, -53.5);
    pen.box("#c4bca8", -22, -29, 44, 29, 1);
    pen.polygon("#4c5c9c", -26, -27, 0, -48, 26, -27);
    pen.polygon("#dcd4c0", -15, -28, 0, -40.5, 15, -28);
    pen.box("#6c4024", -6.5, -19, 13, 19, [7, 7, 0, 0]);
    for (const x of [-18.5, 10.5]) {
      pen.polygon("#b83c48", x, -24, x + 8, -24, x + 8, -8, x + 4, -11, x, -8);
    }
    pen.box("#8a8798", -10, -1.5, 20, 3.5, 1);
    pen.oval("#f0c45c", 0, -33, 2.6);
  });
  pen.line(INK, 0.8, 0, -18, 0, -2);
  for (const x of [-14.5, 14.5]) pen.oval("#f6d470", x, -18, 1.8);
}
