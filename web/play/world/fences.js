// Draws the fences of a flat map.

import { INK, UNITS } from "./pen.js";

/** @import { Area } from "/sdk/index.js" */
/** @import { Stage } from "./stage.js" */

const POST_HEIGHT = 13;

/** @type {(stage: Stage, fences: Area[]) => void} */
export function drawFences(stage, fences) {
  for (const { left, top, width, height } of fences) {
    const length = width + height;
    if (!stage.shows({ x: left + width / 2, y: top + height / 2 }, length / 2 + 1)) continue;
    const [pen, dx, dy] = [stage.penAt(left, top), width * UNITS, height * UNITS];
    pen.outlined(INK, () => {
      for (const lift of [4, 9]) pen.line("#b08450", 2, 0, -lift, dx, dy - lift);
      for (let post = 0; post <= length; post++) {
        const [x, y] = [(dx * post) / length, (dy * post) / length];
        if (!stage.shows({ x: left + x / UNITS, y: top + y / UNITS })) continue;
        pen.box("#94683e", x - 2, y - POST_HEIGHT, 4, POST_HEIGHT + 1, 1);
      }
    });
  }
}
