// Heights and fences, against a real server.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { FENCE, withFence } from "./support/fence.js";
import { CODECS, newPlayer } from "./support/players.js";
import { Server } from "./support/server.js";

let server;
before(async () => {
  const swift = (text) => text.replace("[characters]\n", "[characters]\nspeed = 15\n");
  server = await Server.start({ ...withFence, "world.toml": swift });
});
after(() => server?.stop());

/** Waits until the player stands there, both as it is drawn and as the server has it. */
function standsAt(client, [x, y, z]) {
  const isThere = (at) => Math.hypot(at.x - x, at.y - y, at.z - z) < 0.3;
  return client.waitUntil((mirror) => {
    const pose = client.poseOf(mirror.me);
    return (
      !pose.moving && isThere(pose) && isThere(mirror.positionOf(mirror.me, client.serverTick))
    );
  });
}

async function teleport(client, zone, at) {
  await server.api("teleport", { character: client.mirror.me.name, zone, at });
  await standsAt(client, [...at, 0]);
}

describe("levels and fences", { concurrency: true }, () => {
  for (const [name, codec] of Object.entries(CODECS)) {
    test(`${name}: a point's height chooses the floor, and poses follow it`, async (t) => {
      const client = await newPlayer(t, server.url, { codec });
      await teleport(client, "keep", [-0.5, 9, -4]);
      assert.ok(client.mirror.zone.isLevel);
      await client.call("C_ActReq", { moveTo: { x: -3, y: 1 } });
      await standsAt(client, [-3, 1, -4]);
      await client.call("C_ActReq", { moveTo: { x: -3, y: 1, z: 0 } });
      await standsAt(client, [-3, 1, 0]);
    });

    test(`${name}: prediction and the server stop at the same side of a fence`, async (t) => {
      const client = await newPlayer(t, server.url, { codec });
      await teleport(client, "town", [22.5, 15.5]);
      assert.deepEqual(client.mirror.zone.fences, [FENCE]);
      assert.ok(client.mirror.isFenced({ x: 25, y: 15 }, { x: 23, y: 16 }));
      client.steer(0, 1);
      assert.ok(client.poseOf(client.mirror.me, performance.now() + 1000).x < FENCE.left);
      await standsAt(client, [FENCE.left, 15.5, 0]);
    });
  }
});
