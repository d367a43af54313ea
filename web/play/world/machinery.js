// Draws what scripts work: doors, and objects of a game's own classes.

import { INK } from "./pen.js";

/** @import { Art } from "./beasts.js" */
/** @import { Pen } from "./pen.js" */

const BAR_SPACING = 8;

/** @type {(isPulled: () => boolean) => Art} */
export const lever = (isPulled) => (pen) => {
  const knob = isPulled() ? 11 : -11;
  pen.line(INK, 5, 0, -5, knob, -23);
  pen.line("#a8adbc", 2.6, 0, -5, knob, -23);
  pen.outlined(INK, () => {
    pen.oval(isPulled() ? "#58b868" : "#d8483c", knob, -23, 4);
    pen.box("#6c7488", -10, -8, 20, 9, [6, 6, 1, 1]);
  });
};

/** For a class that the page does not know. @type {(hue: number) => Art} */
export const pedestal =
  (hue) =>
  (pen, { seconds }) => {
    pen.outlined(INK, () => {
      pen.box("#8a8798", -6, -14, 12, 14, 1);
      pen.box("#b4b1c0", -9, -17, 18, 5, 2);
      pen.oval(`hsl(${hue} 70% 62%)`, 0, -24 + Math.sin(seconds * 2), 4.5);
    });
  };

/**
 * Draws with the origin at the door's top left corner.
 * @type {(pen: Pen, width: number, height: number, isOpen: boolean) => void}
 */
export function gate(pen, width, height, isOpen) {
  pen.box(`rgb(20 16 28 / ${isOpen ? 0.15 : 0.45})`, 0, 0, width, height);
  for (let x = BAR_SPACING / 2; x < width; x += BAR_SPACING) {
    if (isOpen) pen.oval(INK, x, height - 4, 2, 1.2);
    else pen.outlined(INK, () => pen.box("#98a0b4", x - 1.4, -10, 2.8, height + 7, 1));
  }
  for (const y of isOpen ? [] : [-4, height - 14]) {
    pen.outlined(INK, () => pen.box("#6c7488", 0, y, width, 3.5, 1));
  }
}

/** Straw on a post, to practise on. @type {Art} */
export function dummy(pen) {
  pen.outlined(INK, () => {
    pen.line("#94683e", 3, 0, -1, 0, -30);
    pen.line("#94683e", 2.4, -13, -23, 13, -23);
    pen.box("#dcbc6c", -7.5, -27, 15, 18, 5);
    pen.oval("#e8d4a4", 0, -34, 6.5);
  });
  pen.ring("#c8443c", 1.6, 0, -18, 4.4, 4.4);
  pen.oval("#c8443c", 0, -18, 1.5);
}
