// Where to draw each entity: the player ahead of the news, others a little behind it, and none
// with a jump when the news corrects them.

import { Clock } from "./clock.js";
import { poseAt } from "./motion.js";
import { Prediction } from "./prediction.js";

/** @import { C_MoveToInput, C_SteerInput, Motion, S_WorldUpdate } from "./messages.js" */
/** @import { SeenEntity, WorldMirror } from "./mirror.js" */
/** @import { Pose } from "./motion.js" */

/** News that is up to this late changes nothing that has been drawn. */
const DELAY_TICKS = 1.5;
const MOTIONS_KEPT = 6;
const CORRECTION_HALF_LIFE_MS = 70;
/** A larger correction is a teleport, and is shown as one. */
const MAX_CORRECTION = 4;

/**
 * @typedef {object} Trail
 * @property {Motion[]} motions The latest few, oldest first.
 * @property {number} drawnAt
 * @property {Pose} believed The pose at `drawnAt`, by what was known then.
 * @property {number} dx What is left of the corrections, as are `dy` and `dz`.
 * @property {number} dy
 * @property {number} dz
 */

export class Poses {
  clock = new Clock();
  #mirror;
  #prediction;
  /** Only for entities that are drawn. @type {WeakMap<SeenEntity, Trail>} */
  #trails = new WeakMap();
  /** While the server steers the player, along a path or after a target, there is nothing to predict. */
  #isPredicting = false;

  /** @param {WorldMirror} mirror */
  constructor(mirror) {
    this.#mirror = mirror;
    this.#prediction = new Prediction(mirror);
  }

  /**
   * Follows the mirror, which has the message already.
   * @param {string} type
   * @param {any} body
   * @param {number} now
   */
  received(type, body, now) {
    if (type === "S_ZoneEntered") {
      this.clock.restart(body.tickHz);
      this.#prediction.clear();
    } else if (type === "S_WorldUpdate") {
      this.#extendTrails(body);
    } else if (type !== "S_PingRes" || body.tick === 0) {
      return;
    }
    this.clock.noteTick(body.tick, now);
    this.#prediction.settle();
  }

  /**
   * @param {string} type
   * @param {any} body
   * @param {number} now
   */
  sent(type, body, now) {
    if (type === "C_SteerInput" || type === "C_MoveToInput") {
      const input = /** @type {C_SteerInput | C_MoveToInput} */ (body);
      this.#prediction.add(input, this.clock.inputTick(now));
      this.#isPredicting = true;
    } else if (type === "C_ActReq" && body.cast === undefined && body.strike === undefined) {
      this.#prediction.clear();
      this.#isPredicting = false;
    }
  }

  /**
   * @param {SeenEntity} entity
   * @param {number} now
   * @returns {Pose}
   */
  of(entity, now) {
    let trail = this.#trails.get(entity);
    if (!trail) {
      const motions = [entity.motion];
      const believed = this.#belief(entity, motions, now);
      trail = { motions, drawnAt: now, believed, dx: 0, dy: 0, dz: 0 };
      this.#trails.set(entity, trail);
    }
    const revised = this.#belief(entity, trail.motions, trail.drawnAt);
    const dx = trail.dx + trail.believed.x - revised.x;
    const dy = trail.dy + trail.believed.y - revised.y;
    const dz = trail.dz + trail.believed.z - revised.z;
    const fading = 0.5 ** (Math.max(0, now - trail.drawnAt) / CORRECTION_HALF_LIFE_MS);
    const kept = Math.hypot(dx, dy, dz) > MAX_CORRECTION ? 0 : fading;
    const believed = this.#belief(entity, trail.motions, now);
    Object.assign(trail, { drawnAt: now, believed, dx: dx * kept, dy: dy * kept, dz: dz * kept });
    const { x, y, z } = believed;
    return { ...believed, x: x + trail.dx, y: y + trail.dy, z: z + trail.dz };
  }

  /**
   * @param {SeenEntity} entity
   * @param {Motion[]} motions
   * @param {number} time
   */
  #belief(entity, motions, time) {
    if (this.#isPredicting && entity === this.#mirror.me) {
      return this.#prediction.poseAt(entity, this.clock.inputTick(time));
    }
    const tick = this.clock.arrivingTick(time) - DELAY_TICKS;
    const motion = motions.findLast(({ startTick }) => startTick <= tick) ?? motions[0];
    return poseAt(motion, tick, this.#mirror.zone.tickHz);
  }

  /** @param {S_WorldUpdate} update */
  #extendTrails({ motions, turnedIds }) {
    for (const id of [...motions.map(({ entityId }) => entityId), ...turnedIds]) {
      const entity = this.#mirror.entities.get(id);
      const trail = entity && this.#trails.get(entity);
      if (trail && trail.motions.push(entity.motion) > MOTIONS_KEPT) trail.motions.shift();
    }
  }
}
