// Enters the demo world as a guest, goes to its keep, and draws that with three.js.

import { Vector3 } from "three";
import { Client } from "zoneline-client";
import { toZone } from "./axes.js";
import { Bodies } from "./bodies.js";
import { steerByKeys, walkOnClick } from "./controls.js";
import { Level } from "./level.js";
import { camera, follow, render, scene } from "./view.js";

const ZONE = "keep";
const SERVER = new URLSearchParams(location.search).get("server") ?? "ws://127.0.0.1:7778/ws";
const KNEE_HEIGHT = new Vector3(0, 0.4, 0);
const COMPLAINT_MS = 3000;

const status = /** @type {HTMLElement} */ (document.getElementById("status"));
let quietUntil = 0;

/** @type {(problem: {message: string}, milliseconds?: number) => void} */
function complain({ message }, milliseconds = COMPLAINT_MS) {
  status.textContent = message;
  quietUntil = performance.now() + milliseconds;
}

async function enterAsGuest() {
  const [number, ...secret] = crypto.getRandomValues(new Uint32Array(5));
  const name = `Guest${number % 1_000_000}`;
  const client = await Client.connect(SERVER, { timeoutMs: 60_000 });
  await client.register(name, secret.join("-"));
  await client.enter(name, { create: true });
  return client;
}

/** A new character starts in the town, and the keep has a portal back to it. @param {Client} client */
function stayInZone(client) {
  const { mirror } = client;
  function goThere() {
    if (mirror.zone.zone !== ZONE) client.call("C_ActReq", { usePortal: ZONE }).catch(complain);
  }
  client.on("S_ZoneEntered", goThere);
  client.on("S_Notice", ({ kind, target }) => {
    if (kind === "DIED" && target === mirror.me?.entityId)
      client.call("C_RespawnReq").catch(complain);
  });
  goThere();
}

async function play() {
  const [level, client] = await Promise.all([Level.load(`/maps/${ZONE}.gltf`), enterAsGuest()]);
  const bodies = new Bodies(client);
  const steer = steerByKeys(client);
  scene.add(level.root, bodies.root);
  walkOnClick(client, level, complain);
  stayInZone(client);
  client.on("S_ActionEnded", (end) => end.code !== "NONE" && complain(end));
  client.on("closed", (reason) => complain(reason, Infinity));

  requestAnimationFrame(function frame(now) {
    requestAnimationFrame(frame);
    const { me, zone } = client.mirror;
    if (!me) return;
    level.root.visible = zone.zone === ZONE;
    steer();
    bodies.update(now);
    const { position } = bodies.figureOf(me);
    follow(position);
    level.reveal(position.clone().add(KNEE_HEIGHT), camera.position);
    render();
    if (now < quietUntil) return;
    const { x, y, z } = toZone(position);
    status.textContent = level.root.visible
      ? `At ${x.toFixed(1)}, ${y.toFixed(1)}, height ${z.toFixed(1)}`
      : `Walking through the ${zone.zone} to the ${ZONE}…`;
  });
}

play().catch(complain);
