// An entity as it appears on the screen: its look, its gait and what it has just done.

import { GRAVE, mountOf } from "./looks.js";
import { UNITS } from "./pen.js";

/** @import { Pose } from "/sdk/index.js" */
/** @import { Look } from "./looks.js" */
/** @import { Stance } from "./people.js" */
/** @import { Pen } from "./pen.js" */

const SWING_MS = 260;
const FLINCH_MS = 200;
const RADIANS_A_TILE = 3.1;
/** How far a saddle lifts its rider. */
const SADDLE = 15;

export class Actor {
  x = 0;
  y = 0;
  z = 0;
  /** Less than 1 on another floor than the player's. */
  opacity = 1;
  isDead = false;
  /** The name of what it rides, if anything. */
  mount = "";
  hurtAt = -Infinity;
  #heading = Math.PI / 2;
  #walked = 0;
  #isMoving = false;
  #swungAt = -Infinity;
  /** Keeps a crowd from breathing in step. */
  #phase = Math.random() * 10;

  /** @param {Look} look */
  constructor(look) {
    this.look = look;
  }

  /** In tiles. */
  get height() {
    const { height, scale } = this.isDead ? GRAVE : this.look;
    return ((height + (this.mount ? SADDLE : 0)) * scale) / UNITS;
  }

  /** What `draw` may cover, with room for a weapon, wings or a tail. */
  get box() {
    const { height, scale } = this.look;
    const [side, top] = [32 * scale, (height + 10 + (this.mount ? SADDLE : 0)) * scale];
    return { left: -side, top: -top, width: 2 * side, height: top + 10 * scale };
  }

  /** @param {Pose} pose */
  follow({ x, y, z, heading, moving }) {
    if (moving) {
      this.#walked += Math.hypot(x - this.x, y - this.y, z - this.z);
      this.#heading = heading;
    }
    [this.x, this.y, this.z, this.#isMoving] = [x, y, z, moving];
  }

  /** @type {(target: {x: number, y: number}, now: number) => void} */
  swingAt(target, now) {
    if (target !== this) this.#heading = Math.atan2(target.y - this.y, target.x - this.x);
    this.#swungAt = now;
  }

  /** Draws with the origin at its feet. @type {(pen: Pen, now: number) => void} */
  draw(pen, now) {
    const { art, girth, scale, turns } = this.isDead ? GRAVE : this.look;
    const [across, down] = [Math.cos(this.#heading), Math.sin(this.#heading)];
    const swing = Math.min(1, Math.max(0, (now - this.#swungAt) / SWING_MS));
    const lunge = Math.sin(swing * Math.PI) * 6;
    const flinch = Math.min(1, Math.max(0, 1 - (now - this.hurtAt) / FLINCH_MS));
    pen.oval("rgb(16 20 36 / 0.3)", 0, 0, girth * scale, girth * scale * 0.42);
    pen.context.translate(across * lunge + Math.sin(now / 16) * flinch * 2, down * lunge);
    pen.context.scale(turns && across < -0.3 ? -scale : scale, scale * (1 - flinch * 0.1));
    /** @type {Stance} */
    const stance = {
      stride: this.#isMoving ? Math.sin(this.#walked * RADIANS_A_TILE) : 0,
      swing,
      view: Math.abs(across) > 0.6 ? "side" : down < 0 ? "back" : "front",
      seconds: now / 1000 + this.#phase,
    };
    if (!this.mount) return art(pen, stance);
    // The mount is drawn last, and hides the rider's legs.
    const seat = -SADDLE - Math.abs(stance.stride) * 1.5;
    pen.at(-1, seat, 0, () => art(pen, { ...stance, stride: 0, view: "side" }));
    mountOf(this.mount)(pen, stance);
  }
}
