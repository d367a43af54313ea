// Draws anyone on two legs, with the origin between the feet.

import { INK } from "./pen.js";

/** @import { Pen } from "./pen.js" */

/**
 * @typedef {object} Outfit
 * @property {string} skin
 * @property {string} hair
 * @property {string} cloth
 * @property {string} [cape]
 * @property {string} [beard]
 * @property {string} [apron]
 * @property {"" | "cap" | "helmet" | "hood" | "brim" | "horns"} [hat]
 * @property {"" | "sword" | "dagger" | "greatsword" | "bow" | "spear" | "staff" | "hammer"} [weapon]
 * @property {boolean} [shield]
 * @property {boolean} [robe]
 * @property {boolean} [longHair]
 * @property {boolean} [pack]
 */

/**
 * @typedef {object} Stance
 * @property {number} stride From -1 to 1, and 0 when standing.
 * @property {number} swing How far a blow has come, from 0 to 1.
 * @property {"front" | "side" | "back"} view A side view looks to the right.
 * @property {number} seconds
 */

/** @type {(pen: Pen, outfit: Outfit, stance: Stance) => void} */
export function person(pen, outfit, { stride, swing, view, seconds }) {
  const isSide = view === "side";
  const bob = -Math.abs(stride) * 1.6 + Math.sin(seconds * 2.2) * 0.4;
  const half = isSide ? 5.5 : 7;
  const weaponHand = () =>
    pen.at(
      isSide ? 3 - stride * 3 : 8.5,
      -12 + (isSide ? 0 : stride * 2),
      (isSide ? 0.8 : 0.35) + Math.sin(swing * Math.PI) * 1.4,
      () => {
        weapon(pen, outfit.weapon);
        pen.oval(outfit.skin, 0, 0, 2.4);
      },
    );
  const cape = () => {
    if (outfit.pack) pen.box("#a87c4a", isSide ? -15 : -9, -27, isSide ? 11 : 18, 19, 4);
    if (!outfit.cape) return;
    const flutter = Math.abs(stride) * 3;
    if (isSide) pen.polygon(outfit.cape, 0, -22, -5, -22, -10 - flutter, -5 - flutter, -2, -5);
    else pen.polygon(outfit.cape, -6.5, -22, 6.5, -22, 9 + stride, -5, -9 + stride, -5);
  };

  pen.outlined(INK, () => {
    if (view !== "back") pen.at(0, bob, 0, cape);
    for (const side of [-1, 1]) {
      const x = isSide ? side * (stride * 5 + 1) : side * 3.2;
      const lift = Math.max(0, side * stride) * (isSide ? 1.5 : 3);
      pen.box("#54403a", x - 2.3, -9 - lift, isSide ? 5.4 : 4.6, 9, 2);
    }
    pen.context.translate(0, bob);
    if (view === "back") weaponHand();
    const hem = outfit.robe ? -2 : -7;
    pen.polygon(outfit.cloth, -half + 1, -22, half - 1, -22, half + 1, hem, -half - 1, hem);
    pen.outlined("", () => {
      pen.polygon("rgb(20 10 40 / 0.18)", 2, -22, half - 1, -22, half + 1, hem, 3, hem);
      if (outfit.apron && view !== "back")
        pen.box(outfit.apron, isSide ? 1 : -4.5, -19, isSide ? 5 : 9, 12, 2);
      pen.box("#4a3428", -half, -12.5, half * 2, 2.4);
      if (view === "front") pen.box("#f0c85c", -1.4, -12.8, 2.8, 3);
    });
    if (view === "back") cape();
    if (!isSide) pen.oval(outfit.skin, -8.5, -12 - stride * 2, 2.4);
    head(pen, outfit, view);
    if (outfit.shield) {
      pen.oval("#a4733f", isSide ? 7 : -9, -13, isSide ? 3 : 5.6, 6.4);
      pen.oval("#d4d8e0", isSide ? 8 : -9, -13, 1.3);
    }
    if (view !== "back") weaponHand();
  });
}

/** @type {(pen: Pen, outfit: Outfit, view: Stance["view"]) => void} */
function head(pen, { skin, hair, hat, beard, longHair, cloth }, view) {
  const shift = view === "side" ? 3 : 0;
  const top = hat === "hood" ? cloth : hair;
  if (longHair) pen.box(top, -9.5, -32, view === "side" ? 11 : 19, 14, 4);
  if (hat === "horns") {
    for (const side of [-1, 1])
      pen.polygon("#f2e6cc", side * 3, -37, side * 11, -44, side * 8.5, -32);
  }
  pen.oval(top, 0, -30, 9.6, 9.2);
  pen.outlined("", () => {
    if (view !== "back") {
      pen.oval(skin, shift * 0.8, -27.4, 7.8 - shift * 0.3, 6.4);
      pen.oval(top, shift - 3.5, -34, 5.4, 3.4, -0.4);
      pen.oval(top, shift + 2.6, -34.4, 4.2, 2.8, 0.5);
      for (const side of [-1, 1]) {
        const x = shift * 1.2 + side * (3.2 - shift * 0.3);
        pen.oval(hat === "horns" ? "#c01c2c" : INK, x, -27.6, 1.1, 1.6);
        if (!beard) pen.oval("rgb(240 110 100 / 0.35)", x + side * 1.4, -24.8, 1.6, 1);
      }
      if (beard)
        pen.polygon(
          beard,
          shift - 6.5,
          -25,
          shift + 6,
          -25,
          shift + 4,
          -19.5,
          shift,
          -16,
          shift - 4,
          -19.5,
        );
    }
    pen.oval("rgb(255 255 255 / 0.2)", -3, -36, 3.6, 1.5, -0.4);
  });
  if (hat === "cap") pen.box("#9a6a3c", -9.6, -40, 19.2, 8.5, [9, 9, 1.5, 1.5]);
  if (hat === "helmet") {
    pen.oval("#d04848", -1, -42, 2.6, 4, -0.3);
    pen.box("#c2c8d6", -10, -40.5, 20, 9.5, [10, 10, 1, 1]);
  }
  if (hat === "brim") {
    pen.oval("#d8b466", 0, -35, 13.5, 4);
    pen.box("#e6c67c", -6.5, -43, 13, 8, [6, 6, 2, 2]);
  }
}

/** Points upwards from the hand. @type {(pen: Pen, kind: Outfit["weapon"]) => void} */
function weapon(pen, kind) {
  if (kind === "bow") {
    pen.line("#b07c42", 1.6, -1, -13, 3, -7, 4, 0, 3, 7, -1, 13);
    pen.outlined("", () => pen.line("#f4ecd8", 0.6, -1, -13, -1, 13));
  } else if (kind === "spear" || kind === "staff") {
    pen.line("#94683e", 1.6, 0, 10, 0, -24);
    if (kind === "spear") pen.polygon("#e2e8f2", -2.4, -23, 0, -32, 2.4, -23);
    else pen.oval("#7ee0f0", 0, -25, 2.8);
  } else if (kind === "hammer") {
    pen.line("#94683e", 1.8, 0, 3, 0, -10);
    pen.box("#9aa0b0", -4.5, -14, 9, 5.5, 1);
  } else if (kind) {
    const [length, half] = { dagger: [11, 1.3], sword: [18, 1.6], greatsword: [26, 2.3] }[kind];
    pen.polygon("#e8eef8", -half, -3, -half, 3 - length, 0, -length, half, 3 - length, half, -3);
    pen.line("#e8b84c", 1.4, -3.4, -3, 3.4, -3);
  }
}
