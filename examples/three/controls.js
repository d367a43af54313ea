// A click walks by the server's route, and keys steer.

import { Vector2 } from "three";
import { toZone } from "./axes.js";
import { camera, canvas, headingAhead } from "./view.js";

/** @import { Client } from "zoneline-client" */
/** @import { Level } from "./level.js" */

/** A press that moves further turns the camera. */
const CLICK_PIXELS = 5;

/** @type {(client: Client, level: Level, complain: (error: Error) => void) => void} */
export function walkOnClick(client, level, complain) {
  const pressed = new Vector2();
  canvas.addEventListener("pointerdown", ({ x, y }) => pressed.set(x, y));
  canvas.addEventListener("click", ({ x, y }) => {
    if (pressed.distanceTo({ x, y }) > CLICK_PIXELS || !level.root.visible) return;
    const pointer = new Vector2((2 * x) / innerWidth - 1, 1 - (2 * y) / innerHeight);
    const point = level.pointAt(pointer, camera);
    // The height tells the bridge from the ravine below it.
    if (point) client.call("C_ActReq", { moveTo: toZone(point) }).catch(complain);
  });
}

/**
 * @param {Client} client
 * @returns {() => void} To call in each frame, since turning the camera turns the walk.
 */
export function steerByKeys(client) {
  /** @type {Set<string>} */
  const held = new Set();
  /** @type {number | undefined} */
  let sent;

  function steer() {
    const ahead = Number(held.has("KeyW")) - Number(held.has("KeyS"));
    const right = Number(held.has("KeyD")) - Number(held.has("KeyA"));
    // In steps, so that a turning camera does not send an input in every frame.
    const turn = Math.round(headingAhead() * 20) / 20;
    const heading = ahead || right ? turn + Math.atan2(right, ahead) : undefined;
    if (heading === sent) return;
    client.steer(heading ?? sent ?? 0, heading === undefined ? 0 : 1);
    sent = heading;
  }
  addEventListener("keydown", ({ code }) => (held.add(code), steer()));
  addEventListener("keyup", ({ code }) => (held.delete(code), steer()));
  addEventListener("blur", () => (held.clear(), steer()));
  return steer;
}
