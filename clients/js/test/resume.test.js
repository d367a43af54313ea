// Sessions that outlast their connections to a real server, in both codecs.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { Client } from "../src/index.js";
import {
  CODECS,
  drink,
  entityNamed,
  failsWith,
  newPlayer,
  next,
  potions,
  record,
} from "./support/players.js";
import { Proxy } from "./support/proxy.js";
import { Server } from "./support/server.js";

let server;
before(async () => (server = await Server.start()));
after(() => server?.stop());

/** Resolves once the server has carried out all that `client` has sent, as `witness` hears. */
async function untilCarriedOut(client, witness) {
  const heard = next(witness, "S_Chat");
  const said = client.call("C_ChatReq", { channel: "WORLD", text: "done" });
  const interrupted = failsWith("INTERRUPTED", said);
  await heard;
  return { interrupted };
}

for (const [name, codec] of Object.entries(CODECS)) {
  describe(name, () => {
    async function behindProxy(t, options) {
      const proxy = await Proxy.start(server);
      const client = await newPlayer(t, proxy.url, { codec, ...options });
      t.after(() => proxy.stop());
      return { proxy, client };
    }

    test("an operation whose reply was lost is resent, and applies once", async (t) => {
      const [{ proxy, client }, witness] = [await behindProxy(t), await newPlayer(t, server.url)];
      const events = record(client, "reconnecting", "resumed", "closed");
      const saved = client.save();
      proxy.lose("replies");
      const sip = drink(client);
      const { interrupted } = await untilCarriedOut(client, witness);
      proxy.cut();
      await interrupted;
      assert.deepEqual([(await sip).duplicate, potions(client)], [true, 9]);
      assert.deepEqual(events, ["reconnecting", "resumed"]);
      assert.notEqual(client.save(), saved);
    });

    test("calls made while reconnecting wait, and one that timed out is not sent", async (t) => {
      const { proxy, client } = await behindProxy(t);
      proxy.isDown = true;
      proxy.cut();
      await next(client, "reconnecting");
      const waiting = [drink(client), client.call("C_ChatReq", { text: "back" }), drink(client)];
      await failsWith("TIMEOUT", drink(client, {}, { timeoutMs: 1 }));
      proxy.isDown = false;
      await Promise.all(waiting);
      await client.call("C_InventorySnapshotReq");
      assert.equal(potions(client), 8);
    });

    test("a session goes on in the zone that it walked into unheard", async (t) => {
      const [{ proxy, client }, witness] = [await behindProxy(t), await newPlayer(t, server.url)];
      await witness.call("C_ActReq", { usePortal: "forest" });
      await client.call("C_ActReq", { usePortal: "forest" });
      proxy.lose("replies");
      await witness.waitUntil(
        (mirror) => mirror.zone.zone === "forest" && entityNamed(mirror, client.mirror.me.name),
      );
      assert.equal(client.mirror.zone.zone, "town");
      const sip = drink(client);
      proxy.cut();
      await sip;
      assert.deepEqual([client.mirror.zone.zone, potions(client)], ["forest", 9]);
      client.moveTo(8, 14);
      await client.waitUntil((mirror) => mirror.positionOf(mirror.me, client.serverTick).x > 7.9);
    });

    test("after a crash, a committed operation and a waiting one each apply once", async (t) => {
      const [{ proxy, client }, witness] = [await behindProxy(t), await newPlayer(t, server.url)];
      proxy.lose("replies");
      const committed = drink(client);
      const { interrupted } = await untilCarriedOut(client, witness);
      await witness.close();
      const waiting = drink(client);
      await server.halt("SIGKILL");
      await interrupted;
      await server.launch();
      assert.deepEqual([(await committed).duplicate, (await waiting).duplicate], [true, false]);
      assert.equal(potions(client), 8);
    });

    test("a session outlasts an orderly restart", async (t) => {
      const { client } = await behindProxy(t);
      const cause = next(client, "reconnecting");
      await server.halt("SIGTERM");
      assert.equal((await cause).code, "SHUTTING_DOWN");
      const sip = drink(client);
      await server.launch();
      await sip;
      assert.equal(potions(client), 9);
      await client.waitUntil(({ quests }) => quests.has("tutorial"));
    });

    test("resuming ends a trade and keeps the party", async (t) => {
      const [{ proxy, client }, partner] = [await behindProxy(t), await newPlayer(t, server.url)];
      for (const player of [client, partner]) {
        player.moveTo(20, 15);
        await player.waitUntil((mirror) => {
          const { x, y } = mirror.positionOf(mirror.me, player.serverTick);
          return Math.hypot(x - 20, y - 15) < 0.5;
        });
      }
      const names = [client, partner].map(({ mirror }) => mirror.me.name);
      await client.call("C_PartyInviteReq", { characterName: names[1] });
      await partner.call("C_PartyAcceptReq", { characterName: names[0] });
      await client.call("C_TradeOpenReq", { entityId: partner.mirror.me.entityId });
      await partner.call("C_TradeOpenReq", { entityId: client.mirror.me.entityId });
      await client.waitUntil(({ trade }) => trade.state === "OPEN");
      proxy.cut();
      await next(client, "resumed");
      await partner.waitUntil(({ trade }) => trade.state === "CANCELLED");
      assert.notEqual(client.mirror.trade?.state, "OPEN");
      assert.deepEqual(await client.waitUntil(({ party }) => party.length > 0 && party), names);
    });

    test("a saved session is restored, and ends with a logout", async (t) => {
      const { proxy, client } = await behindProxy(t, { resumeMs: 100 });
      await drink(client);
      const saved = client.save();
      proxy.isDown = true;
      proxy.cut();
      assert.equal((await next(client, "closed")).code, "DISCONNECTED");
      proxy.isDown = false;
      const restored = await Client.restore(saved, { codec });
      assert.deepEqual([restored.mirror.me.name, potions(restored)], [client.mirror.me.name, 9]);
      const savedAgain = restored.save();
      await restored.close();
      await failsWith("RESUME_EXPIRED", Client.restore(savedAgain, { codec }));
    });
  });
}

test("a link that goes silent is given up and replaced", async (t) => {
  const proxy = await Proxy.start(server);
  const client = await newPlayer(t, proxy.url);
  t.after(() => proxy.stop());
  const cause = next(client, "reconnecting");
  proxy.lose("requests");
  proxy.lose("replies");
  assert.equal((await drink(client)).duplicate, false);
  assert.match((await cause).message, /does not answer/);
});

test("a client that does not resume ends with its connection", async (t) => {
  const proxy = await Proxy.start(server);
  const client = await newPlayer(t, proxy.url, { resumeMs: 0 });
  assert.equal(client.save(), undefined);
  proxy.stop();
  await failsWith("DISCONNECTED", drink(client));
});
