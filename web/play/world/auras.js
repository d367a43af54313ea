// What effects and casts look like on a body. The origin is at its feet.

import { INK, TAU } from "./pen.js";
import { effectLook, spellLook } from "./spell-looks.js";

/** @import { EffectKind, Status } from "/sdk/index.js" */
/** @import { Pen } from "./pen.js" */
/** @typedef {{height: number, girth: number, seconds: number, rgb: string, harmful: boolean}} Bearer */

/** @type {Partial<Record<EffectKind, (pen: Pen, bearer: Bearer) => void>>} */
const AURAS = {
  STUN(pen, { height, seconds, rgb }) {
    for (let star = 0; star < 3; star++) {
      const turn = seconds * 5 + (star * TAU) / 3;
      pen.at(Math.cos(turn) * 11, 5 - height + Math.sin(turn) * 3, turn, () =>
        pen.outlined(INK, () =>
          pen.polygon(`rgb(${rgb})`, 0, -4, 1, -1, 4, 0, 1, 1, 0, 4, -1, 1, -4, 0, -1, -1),
        ),
      );
    }
  },
  ROOT(pen, { girth, rgb }) {
    pen.outlined("#3c6c9c", () => {
      for (const side of [-1, 1, -0.5, 0.5, 0]) {
        const [x, y] = [side * girth, 4 - Math.abs(side) * 3];
        pen.polygon(`rgb(${rgb})`, x - 3, y, x + side * 4, y - 8 - Math.abs(side) * 5, x + 3, y);
      }
    });
  },
  SILENCE(pen, { height, girth, rgb }) {
    pen.at(girth + 6, 10 - height, 0, () => {
      pen.outlined(INK, () => pen.oval(`rgb(${rgb})`, 0, 0, 5.5));
      pen.line(INK, 1.4, -2.4, -2.4, 2.4, 2.4);
      pen.line(INK, 1.4, -2.4, 2.4, 2.4, -2.4);
    });
  },
  SHIELD(pen, { height, girth, seconds, rgb }) {
    const [rx, ry] = [Math.max(girth + 6, height * 0.45), height / 2 + 5];
    pen.oval(`rgb(${rgb} / ${0.2 + Math.sin(seconds * 3) * 0.05})`, 0, -height / 2, rx, ry);
    pen.ring(`rgb(${rgb} / 0.9)`, 1.2, 0, -height / 2, rx, ry);
    pen.ring("rgb(255 255 255 / 0.7)", 1.6, 0, -height / 2, rx - 3, ry - 3, 3.6, 4.3);
  },
  OVER_TIME(pen, { height, girth, seconds, rgb, harmful }) {
    for (let mote = 0; mote < 6; mote++) {
      const age = (seconds * (harmful ? 1.3 : 0.6) + mote / 6) % 1;
      const [x, y] = [Math.sin(mote * 2.4) * girth, -age * height];
      pen.oval(`rgb(${rgb} / ${1 - age})`, x, y, 2.2, harmful ? 4 : 2.2);
    }
  },
  BUFF(pen, { girth, seconds, rgb }) {
    for (const turn of [seconds * 2, seconds * 2 + TAU / 2]) {
      pen.ring(`rgb(${rgb} / 0.8)`, 1.5, 0, 0, girth + 4, (girth + 4) / 2, turn, turn + 1.6);
    }
  },
};

/** @type {(pen: Pen, status: Status, height: number, girth: number, seconds: number) => void} */
export function drawAuras(pen, { effects, casting }, height, girth, seconds) {
  if (casting) {
    pen.glow(spellLook(casting.spell).rgb, 0.6, 0, -height * 0.4, 13 + Math.sin(seconds * 12) * 2);
  }
  // One of each kind is enough, however many a crowd has piled on.
  for (const effect of new Map(effects.map((it) => [`${it.kind} ${it.harmful}`, it])).values()) {
    const { kind, harmful } = effect;
    AURAS[kind]?.(pen, { height, girth, seconds, harmful, rgb: effectLook(effect).rgb });
  }
}
