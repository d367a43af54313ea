// Draws the ground that a spell covers: a circle, a cone or a line.

import { TAU, UNITS } from "./pen.js";

/** @import { Footprint } from "/sdk/index.js" */
/** @import { Pen } from "./pen.js" */
/** @import { Stage } from "./stage.js" */

/** An outline that fills from its origin as `progress` goes from 0 to 1. @type {(stage: Stage, footprint: Footprint, rgb: string, progress: number) => void} */
export function drawFootprint(stage, footprint, rgb, progress) {
  const pen = stage.penAt(footprint.x, footprint.y);
  fillFootprint(pen, footprint, `rgb(${rgb} / 0.3)`, progress);
  fillFootprint(pen, footprint, `rgb(${rgb} / 0.2)`, 1);
  Object.assign(pen.context, { strokeStyle: `rgb(${rgb})`, lineWidth: 1.6 });
  pen.context.stroke();
}

/** Around the pen's origin, out to `share` of its reach. @type {(pen: Pen, footprint: Footprint, colour: string, share: number) => void} */
export function fillFootprint(pen, { reach, heading, angle, width }, colour, share) {
  const [{ context }, length] = [pen, reach * UNITS * share];
  pen.at(0, 0, heading, () => {
    context.beginPath();
    if (width > 0) {
      context.rect(0, (-width * UNITS) / 2, length, width * UNITS);
    } else if (angle > 0) {
      context.moveTo(0, 0);
      context.arc(0, 0, length, -angle / 2, angle / 2);
      context.closePath();
    } else {
      context.arc(0, 0, length, 0, TAU);
    }
    context.fillStyle = colour;
    context.fill();
  });
}
