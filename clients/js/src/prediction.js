// The player's own movement: the server's motion, then the inputs that it has not acknowledged.

import { poseAt } from "./motion.js";

/** @import { C_MoveToInput, C_SteerInput, Motion } from "./messages.js" */
/** @import { SeenEntity, WorldMirror } from "./mirror.js" */
/** @import { Pose } from "./motion.js" */

const MAX_PENDING_INPUTS = 128;
/** An input that the server has not acknowledged by then was dropped, or changed nothing. */
const INPUT_LIFE_SECONDS = 3;
const MAX_ARC_STEPS = 100;

export class Prediction {
  #mirror;
  /** @type {{input: C_SteerInput | C_MoveToInput, tick: number}[]} */
  #pending = [];

  /** @param {WorldMirror} mirror */
  constructor(mirror) {
    this.#mirror = mirror;
  }

  clear() {
    this.#pending = [];
  }

  /**
   * @param {C_SteerInput | C_MoveToInput} input
   * @param {number} tick When it should take effect.
   */
  add(input, tick) {
    if (this.#mirror.isHeld) return;
    this.#pending.push({ input, tick });
    if (this.#pending.length > MAX_PENDING_INPUTS) this.#pending.shift();
  }

  /** Forgets the inputs that the mirror's motion includes, or that a stun or a root has undone. */
  settle() {
    if (this.#mirror.isHeld) return this.clear();
    const { inputAck, tick, zone } = this.#mirror;
    const acknowledged = this.#pending.findIndex(({ input }) => input.sequence === inputAck);
    const oldest = tick - INPUT_LIFE_SECONDS * zone.tickHz;
    this.#pending = this.#pending.slice(acknowledged + 1).filter((entry) => entry.tick >= oldest);
  }

  /**
   * @param {SeenEntity} me
   * @param {number} tick
   * @returns {Pose}
   */
  poseAt(me, tick) {
    let motion = me.motion;
    for (const entry of me.health > 0 ? this.#pending : []) {
      const start = Math.max(entry.tick, motion.startTick);
      if (start > tick) break;
      motion = this.#motionOf(entry.input, this.#follow(motion, start), start);
    }
    return this.#follow(motion, tick);
  }

  /**
   * @param {C_SteerInput | C_MoveToInput} input
   * @param {Pose} from
   * @param {number} startTick
   * @returns {Motion}
   */
  #motionOf(input, { x, y, z, heading }, startTick) {
    const { speed } = this.#mirror;
    // Only the server knows the slope ahead.
    const still = { speed: 0, climb: 0, turnRate: 0, duration: 0 };
    const standing = { entityId: 0, startTick, x, y, z, heading, ...still };
    if ("throttle" in input) {
      const { heading, throttle, turnRate } = input;
      return { ...standing, heading, speed: speed * throttle, turnRate };
    }
    const [dx, dy] = [input.x - x, input.y - y];
    const duration = Math.hypot(dx, dy) / speed;
    const isWalk = duration > 1e-4 && Number.isFinite(duration);
    return isWalk ? { ...standing, heading: Math.atan2(dy, dx), speed, duration } : standing;
  }

  /**
   * The pose at `tick`, or at the wall or the fence that comes first.
   * @param {Motion} motion
   * @param {number} tick
   * @returns {Pose}
   */
  #follow(motion, tick) {
    const { terrain, zone } = this.#mirror;
    // The server has checked its own motion up to the mirror's tick.
    const checked = motion === this.#mirror.me?.motion ? this.#mirror.tick : motion.startTick;
    const start = Math.min(checked, tick);
    const steps = motion.turnRate === 0 ? 1 : Math.min(Math.ceil(tick - start), MAX_ARC_STEPS);
    let pose = poseAt(motion, start, zone.tickHz);
    for (let step = 1; step <= steps; step++) {
      const next = poseAt(motion, start + ((tick - start) * step) / steps, zone.tickHz);
      const stop = terrain.obstruction(pose, next);
      if (stop) return { ...next, ...stop, z: pose.z, moving: false };
      pose = next;
    }
    return pose;
  }
}
