// Prediction and smoothing, on a clock that the test sets.

import assert from "node:assert/strict";
import { test } from "node:test";
import { WorldMirror } from "../src/mirror.js";
import { poseAt } from "../src/motion.js";
import { Poses } from "../src/poses.js";
import { complete } from "../src/shape.js";

const [SPEED, TICK_MS, FRAME_MS] = [5, 50, 10];
const STEP = (SPEED * FRAME_MS) / 1000;

/** A field of 20 by 3 tiles with a wall at (10, 1), entered at tick 100 and time 0. */
function field(more = {}) {
  const mirror = new WorldMirror();
  const poses = new Poses(mirror);
  const receive = (type, draft, now) => {
    const body = complete(type, draft);
    mirror.apply(type, body);
    poses.received(type, body, now);
  };
  const you = { entityId: 1, health: 1, motion: { x: 2, y: 1.5 } };
  const land = { bounds: { width: 20, height: 3 }, wallRuns: [30, 1], ...more };
  receive("S_ZoneEntered", { tick: 100, tickHz: 20, speed: SPEED, you, ...land }, 0);
  return {
    mirror,
    poses,
    update: (tick, news, lateMs = 0) =>
      receive("S_WorldUpdate", { tick, ...news }, (tick - 100) * TICK_MS + lateMs),
    steer: (sequence, throttle, now) =>
      poses.sent("C_SteerInput", complete("C_SteerInput", { sequence, throttle }), now),
    /** The x of each frame. */
    film: (entity, from, to) =>
      Array.from(
        { length: (to - from) / FRAME_MS },
        (_, frame) => poses.of(entity, from + frame * FRAME_MS).x,
      ),
  };
}

const steps = (film) => film.slice(1).map((x, index) => x - film[index]);
const assertNear = (actual, expected) =>
  assert.ok(Math.abs(actual - expected) < 0.001, `${actual} is not ${expected}`);

test("an arc follows its circle", () => {
  const arc = complete("Motion", { speed: Math.PI, turnRate: Math.PI / 2 });
  for (const [tick, x, y] of [
    [20, 2, 2],
    [40, 0, 4],
    [80, 0, 0],
  ]) {
    assertNear(poseAt(arc, tick, 20).x, x);
    assertNear(poseAt(arc, tick, 20).y, y);
  }
});

test("the short form of a turn starts from where the old motion has the entity", () => {
  const { mirror, update } = field();
  update(100, { appeared: [{ entityId: 2, motion: { startTick: 100, speed: SPEED } }] });
  update(120, { turnedIds: [2], turnedHeadings: [Math.PI / 2] });
  const { x, y } = mirror.positionOf(mirror.entities.get(2), 124);
  assertNear(x, 5);
  assertNear(y, 1);
});

test("the player moves at once, and stops at a wall, before any news", () => {
  const { mirror, steer, film } = field();
  steer(1, 1, 0);
  const xs = film(mirror.me, 0, 2500);
  assertNear(xs[1], 2 + STEP);
  assertNear(xs.at(-1), 9.98);
});

test("an acknowledgement replays the later inputs, without a jump", () => {
  const { mirror, poses, update, steer, film } = field();
  poses.clock.noteRoundTrip(200);
  steer(1, 1, 0);
  const xs = film(mirror.me, 0, 100);
  steer(2, 0, 100);
  xs.push(...film(mirror.me, 100, 250));
  update(105, {
    inputAck: 1,
    motions: [{ entityId: 1, startTick: 105, x: 2, y: 1.5, speed: SPEED }],
  });
  xs.push(...film(mirror.me, 250, 350));
  update(107, { inputAck: 2, motions: [{ entityId: 1, startTick: 107, x: 2.5, y: 1.5 }] });
  xs.push(...film(mirror.me, 350, 1500));
  assert.ok(steps(xs).every((step) => Math.abs(step) <= STEP + 0.001));
  assert.ok(Math.max(...xs) < 2.501);
  assertNear(xs.at(-1), 2.5);
});

test("another who stops is never overshot on time, and is eased back when the news is late", () => {
  for (const [lateMs, overshoots] of [
    [50, false],
    [300, true],
  ]) {
    const { mirror, update, film } = field();
    update(100, { appeared: [{ entityId: 2, motion: { startTick: 100, speed: SPEED } }] });
    const other = mirror.entities.get(2);
    const xs = film(other, 0, 1000 + lateMs);
    update(120, { motions: [{ entityId: 2, startTick: 120, x: 5 }] }, lateMs);
    xs.push(...film(other, 1000 + lateMs, 2500));
    assert.equal(Math.max(...xs) > 5.001, overshoots);
    assert.ok(steps(xs).every((step) => Math.abs(step) < 2.5 * STEP));
    assertNear(xs.at(-1), 5);
  }
});

test("a teleport is not smoothed", () => {
  const { mirror, update, film } = field();
  const xs = film(mirror.me, 0, 100);
  update(102, { motions: [{ entityId: 1, startTick: 102, x: 18, y: 1.5 }] });
  xs.push(...film(mirror.me, 100, 300));
  assert.deepEqual([...new Set(xs)], [2, 18]);
});

test("no walk is predicted under a stun or a root, or made up for afterwards", () => {
  for (const kind of ["STUN", "ROOT"]) {
    const { mirror, update, steer, film } = field();
    steer(1, 1, 0);
    update(101, { statuses: [{ entityId: 1, effects: [{ kind, endTick: 110 }] }] });
    steer(2, 1, 60);
    const xs = film(mirror.me, 60, 500);
    update(110, { statuses: [{ entityId: 1 }] });
    xs.push(...film(mirror.me, 500, 1000));
    assert.deepEqual([...new Set(xs)], [2]);
    steer(3, 1, 1000);
    assertNear(film(mirror.me, 1000, 1020)[1], 2 + STEP);
  }
});

test("a ladder is a motion, and the short form of a turn keeps the climb", () => {
  const { mirror, poses, update } = field({ isLevel: true, wallRuns: [] });
  update(100, { appeared: [{ entityId: 2, motion: { startTick: 100, z: -4, climb: 2 } }] });
  const other = mirror.entities.get(2);
  assert.equal(poses.of(other, 500).moving, true);
  update(120, { turnedIds: [2], turnedHeadings: [1] });
  assert.deepEqual(mirror.positionOf(other, 130), { x: 0, y: 0, z: -1 });
});

test("a correction of the height fades in", () => {
  const { mirror, poses, update } = field({ isLevel: true, wallRuns: [] });
  poses.of(mirror.me, 300);
  update(102, { motions: [{ entityId: 1, startTick: 102, x: 2, y: 1.5, z: 1 }] }, 200);
  assert.ok(poses.of(mirror.me, 310).z < 0.2);
  assertNear(poses.of(mirror.me, 2000).z, 1);
});

test("prediction stops at a fence, and on a level at no door", () => {
  const doors = [{ area: { left: 4, top: 0, width: 1, height: 3 } }];
  const bounds = { left: 0.5, top: 1.2, width: 19.5, height: 1 };
  for (const [zone, end] of [
    [{ fences: [{ left: 6, top: 1, height: 2 }] }, 5.98],
    [
      {
        fences: [
          { left: 6, height: 1 },
          { left: 3, top: 1, width: 5 },
        ],
      },
      9.98,
    ],
    [{ doors }, 3.98],
    [{ doors, bounds, isLevel: true, wallRuns: [] }, 19.98],
  ]) {
    const { mirror, steer, film } = field(zone);
    steer(1, 1, 0);
    assertNear(film(mirror.me, 0, 4000).at(-1), end);
  }
});
