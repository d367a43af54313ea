// Where a motion has its entity at a given time, by the formula in world.proto.

/** @import { Motion } from "./messages.js" */

/**
 * @typedef {object} Pose
 * @property {number} x
 * @property {number} y
 * @property {number} z The height, which is 0 unless the zone is a level.
 * @property {number} heading In radians: 0 points along +x, and π/2 along +y.
 * @property {boolean} moving
 */

/**
 * @param {Motion} motion
 * @param {number} tick May lie between two ticks.
 * @param {number} tickHz
 * @returns {Pose}
 */
export function poseAt(motion, tick, tickHz) {
  const { speed, climb, duration } = motion;
  const elapsed = Math.max(0, (tick - motion.startTick) / tickHz);
  const seconds = duration > 0 ? Math.min(elapsed, duration) : elapsed;
  const halfTurn = (motion.turnRate * seconds) / 2;
  const chord = speed * seconds * (halfTurn === 0 ? 1 : Math.sin(halfTurn) / halfTurn);
  return {
    x: motion.x + chord * Math.cos(motion.heading + halfTurn),
    y: motion.y + chord * Math.sin(motion.heading + halfTurn),
    z: motion.z + climb * seconds,
    heading: motion.heading + 2 * halfTurn,
    moving: (speed > 0 || climb !== 0) && (duration === 0 || elapsed < duration),
  };
}

/**
 * The motion that an entry of `S_WorldUpdate.turnedIds` stands for.
 * @param {Motion} motion
 * @param {number} tick
 * @param {number} tickHz
 * @param {number} heading
 * @returns {Motion}
 */
export function turned(motion, tick, tickHz, heading) {
  const pose = poseAt(motion, tick, tickHz);
  const [x, y, z] = [pose.x, pose.y, pose.z].map(Math.fround);
  return { ...motion, startTick: tick, x, y, z, heading, turnRate: 0, duration: 0 };
}
