// Short-lived things: numbers that float up, missiles, sparks and rings.

import { fillFootprint } from "./footprints.js";
import { TAU, UNITS } from "./pen.js";

/** @import { Footprint, Point } from "/sdk/index.js" */
/** @import { Actor } from "./actor.js" */
/** @import { Pen } from "./pen.js" */
/** @import { Stage } from "./stage.js" */
/** @typedef {Point & {height: number}} Spot */

const MAX_EFFECTS = 200;

export class Effects {
  /** @type {{at: Point, start?: number, ms: number, draw: (pen: Pen, age: number) => void}[]} */
  #running = [];

  clear() {
    this.#running = [];
  }

  /** @type {(actor: Spot, text: string, colour: string, size?: number) => void} */
  float(actor, text, colour, size = 13) {
    const drift = (Math.random() - 0.5) * 36;
    this.#add({ x: actor.x, y: actor.y - actor.height, z: actor.z }, 1200, (pen, age) => {
      pen.context.globalAlpha *= Math.min(1, 3 * (1 - age));
      pen.label(
        colour,
        size * (1 + Math.max(0, 0.5 - age * 4)),
        text,
        drift * age,
        -8 - Math.sqrt(age) * 30,
      );
    });
  }

  /** @type {(actor: Spot, rgb: string, reach?: number) => void} */
  sparks(actor, rgb, reach = 18) {
    const turn = Math.random() * TAU;
    this.#add({ x: actor.x, y: actor.y - actor.height / 2, z: actor.z }, 380, (pen, age) => {
      pen.glow(rgb, 0.7 * (1 - age), 0, 0, reach);
      for (let spark = 0; spark < 8; spark++) {
        pen.at(0, 0, turn + (spark / 8) * TAU, () => {
          pen.line(`rgb(${rgb} / ${1 - age})`, 1.6, reach * age, 0, reach * Math.sqrt(age) + 2, 0);
        });
      }
    });
  }

  /** @type {(from: Actor, to: Actor, rgb: string, size: number) => void} */
  missile(from, to, rgb, size) {
    const [dx, dy] = [(to.x - from.x) * UNITS, (to.y - from.y) * UNITS];
    this.#add({ x: from.x, y: from.y - 0.55, z: from.z }, 220, (pen, age) => {
      const tail = Math.max(0, age - 0.3);
      pen.line(`rgb(${rgb} / 0.7)`, size, dx * tail, dy * tail, dx * age, dy * age);
      pen.glow(rgb, 0.9, dx * age, dy * age, size * 4);
      pen.oval("#fffbe8", dx * age, dy * age, size * 0.7);
    });
  }

  /** Motes that rise around a body. @type {(actor: Actor, rgb: string) => void} */
  aura(actor, rgb) {
    this.ripple(actor, rgb, 30);
    this.#add(actor, 900, (pen, age) => {
      pen.glow(rgb, 0.45 * (1 - age), 0, -18, 34);
      for (let mote = 0; mote < 10; mote++) {
        const x = Math.cos(mote * 2.4 + age * 4) * 15;
        pen.oval(`rgb(${rgb} / ${1 - age})`, x, -age * 34 - mote * 2.4, 1.8);
      }
    });
  }

  /** @type {(at: Point, rgb: string, radius: number) => void} */
  ripple(at, rgb, radius) {
    this.#add(at, 500, (pen, age) => {
      const size = radius * Math.sqrt(age);
      pen.ring(`rgb(${rgb} / ${1 - age})`, 2, 0, 0, size, size / 2);
    });
  }

  /** A spell takes effect on an area. @type {(footprint: Footprint, rgb: string) => void} */
  blast(footprint, rgb) {
    this.#add(footprint, 550, (pen, age) => {
      fillFootprint(pen, footprint, `rgb(${rgb} / ${0.6 * (1 - age)})`, Math.min(1, 0.3 + age * 4));
      fillFootprint(pen, footprint, `rgb(255 255 255 / ${0.4 * (1 - age)})`, Math.sqrt(age));
    });
  }

  /** The body of a monster that the server has removed. @param {Actor} actor */
  fall(actor) {
    this.#add(actor, 600, (pen, age) => {
      pen.context.globalAlpha *= 1 - age;
      pen.context.scale(1 + age * 0.3, 1 - age * 0.8);
      actor.draw(pen, performance.now());
    });
  }

  /** @type {(stage: Stage, now: number, opacityAt: (at: Point) => number) => void} */
  draw(stage, now, opacityAt) {
    this.#running = this.#running.filter(({ start = now, ms }) => now < start + ms);
    for (const effect of this.#running) {
      // From its first frame, so that a slow machine skips none.
      const { at, ms, draw } = effect;
      const age = (now - (effect.start ??= now)) / ms;
      stage.faded(opacityAt(at), () => draw(stage.penAt(at.x, at.y), age));
    }
  }

  /** @type {(at: Point, ms: number, draw: (pen: Pen, age: number) => void) => void} */
  #add(at, ms, draw) {
    if (document.hidden) return;
    if (this.#running.push({ at, ms, draw }) > MAX_EFFECTS) this.#running.shift();
  }
}
