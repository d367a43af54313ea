// The client against a real server, in both codecs.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { Client, newRequestId } from "../src/index.js";
import {
  CODECS,
  connect,
  drink,
  entityNamed,
  failsWith,
  newPlayer,
  next,
  PASSWORD,
  POTION,
  potions,
  record,
} from "./support/players.js";
import { Proxy } from "./support/proxy.js";
import { Server } from "./support/server.js";

let server;
before(async () => (server = await Server.start()));
after(() => server?.stop());

const distance = (one, other) => Math.hypot(one.x - other.x, one.y - other.y);

for (const [name, codec] of Object.entries(CODECS)) {
  describe(name, () => {
    const player = (t, options) => newPlayer(t, server.url, { codec, ...options });

    test("the mirror follows a door and an object's properties", async (t) => {
      const client = await player(t);
      const { mirror } = client;
      await server.admin("teleport", mirror.me.name, "crypt", "--at", 13, 8);
      const lever = await client.waitUntil(() => entityNamed(mirror, "Lever"));
      assert.deepEqual([lever.properties, mirror.isOpen(10, 11.5)], [{ class: "lever" }, false]);
      await client.call("C_UseObjectReq", { entityId: lever.entityId });
      await client.waitUntil(() => lever.properties.pulled && mirror.doors[0].open);
      assert.deepEqual([lever.properties.class, mirror.isOpen(10, 11.5)], ["lever", true]);
    });

    test("entering fills the mirror, with defaults in place", async (t) => {
      const { mirror } = await player(t);
      const { itemInstanceId, ...stack } = mirror.inventory.items[0];
      assert.equal(mirror.zone.zone, "town");
      assert.equal(mirror.me.kind, "PLAYER");
      assert.ok(itemInstanceId > 0);
      const defaults = {
        slotIndex: 0,
        durability: 0,
        bound: false,
        upgradeLevel: 0,
        stats: {},
        text: {},
      };
      assert.deepEqual(stack, { templateId: POTION, quantity: 10, ...defaults });
      assert.deepEqual([mirror.isOpen(20, 15), mirror.isOpen(0.5, 0.5)], [true, false]);
    });

    test("a wrong protocol version is refused clearly", async (t) => {
      const client = await connect(t, server.url, { codec });
      const login = { protocolVersion: 99, account: "nobody", password: PASSWORD };
      const { success, code, message } = await client.call("C_LoginReq", login);
      assert.deepEqual([success, code], [false, "PROTOCOL_VERSION"]);
      assert.match(message, /version/);
      const resume = { protocolVersion: 99, token: "any", attemptId: newRequestId() };
      await failsWith("PROTOCOL_VERSION", client.call("C_ResumeReq", resume));
    });

    test("each refusal has its own code, and the connection stays open", async (t) => {
      const client = await connect(t, server.url, { codec });
      await failsWith("WRONG_STATE", client.call("C_CharacterListReq"));
      await failsWith("BAD_CREDENTIALS", client.login("nobody", PASSWORD));
      await failsWith("WEAK_PASSWORD", client.register(`weak${name}`, "short"));
      await client.register(`empty${name}`, PASSWORD);
      await failsWith("NO_SUCH_CHARACTER", client.enter("Nobody"));
    });

    test("overlapping calls of one kind each get their own reply", async (t) => {
      const client = await player(t);
      const say = (text) =>
        client.call("C_ChatReq", { text }).then(
          () => "said",
          ({ code }) => code,
        );
      const outcomes = await Promise.all(["one", "", "three"].map(say));
      assert.deepEqual(outcomes, ["said", "INVALID_ARGUMENT", "said"]);
    });

    test("quick operations in a row all apply, and a later call waits its turn", async (t) => {
      const client = await player(t);
      const { revision } = client.mirror.inventory;
      const sips = [1, 2, 3, 4].map(() => drink(client));
      const bag = await client.call("C_InventorySnapshotReq");
      const revisions = (await Promise.all(sips)).map(
        ({ snapshot }) => snapshot.revision - revision,
      );
      assert.deepEqual(revisions, [1, 2, 3, 4]);
      assert.equal(bag.items[0].quantity, 6);
    });

    test("a stale revision is reported, and refreshes the bag", async (t) => {
      const client = await player(t);
      await drink(client);
      const stale = client.mirror.inventory;
      await failsWith("REVISION_MISMATCH", drink(client, { expectedRevision: stale.revision - 1 }));
      assert.notEqual(client.mirror.inventory, stale);
      await drink(client);
      assert.equal(potions(client), 8);
    });

    test("an operation that is sent again under its id applies once", async (t) => {
      const [client, clientRequestId] = [await player(t), newRequestId()];
      const [first, second] = [
        await drink(client, { clientRequestId }),
        await drink(client, { clientRequestId }),
      ];
      assert.deepEqual([first.duplicate, second.duplicate, potions(client)], [false, true, 9]);
      assert.deepEqual(second.clientRequestId, clientRequestId);
    });

    test("players see each other walk, hear each other, and see each other leave", async (t) => {
      const [ann, bob] = [await player(t), await player(t)];
      const seen = await bob.waitUntil((mirror) => entityNamed(mirror, ann.mirror.me.name));
      const goal = { x: 23, y: 17 };
      ann.moveTo(goal.x, goal.y);
      await bob.waitUntil(() => distance(bob.poseOf(seen), goal) < 0.01);
      assert.ok(distance(bob.mirror.positionOf(seen, bob.serverTick), goal) < 0.01);

      const heard = next(bob, "S_Chat");
      await ann.call("C_ChatReq", { channel: "ZONE", text: "héllo 🗡 \ud800" });
      assert.deepEqual(await heard, { channel: "ZONE", from: seen.name, text: "héllo 🗡 \ufffd" });

      await ann.close();
      await bob.waitUntil((mirror) => !entityNamed(mirror, seen.name), { timeoutMs: 5000 });
      await failsWith("CLOSED", ann.call("C_PingReq"));
    });

    test("prediction stops at the wall that the server would stop at", async (t) => {
      const proxy = await Proxy.start(server);
      t.after(() => proxy.stop());
      const [told, untold] = [await player(t), await newPlayer(t, proxy.url, { codec })];
      const [start, settled] = [{ x: 23.5, y: 11.5 }, (client) => client.poseOf(client.mirror.me)];
      for (const client of [told, untold]) {
        await client.call("C_ActReq", { moveTo: start });
        await client.waitUntil(() => distance(settled(client), start) < 0.001);
      }
      proxy.lose("requests");
      for (const client of [told, untold]) client.steer(-0.9);
      const wall = await told.waitUntil((mirror) => {
        const position = mirror.positionOf(mirror.me, told.serverTick);
        return mirror.me.motion.duration > 0 && position.y < 10.021 && position;
      });
      await untold.waitUntil(() => distance(settled(untold), wall) < 0.01);
      assert.ok(
        distance(untold.mirror.positionOf(untold.mirror.me, untold.serverTick), start) < 0.01,
      );
      proxy.cut();
    });

    test("the server's own changes arrive as events", async (t) => {
      const client = await player(t);
      const pushed = next(client, "S_InventorySnapshot");
      await server.admin("grant", client.mirror.me.name, POTION, 5);
      assert.equal(await pushed, client.mirror.inventory);
      assert.equal(potions(client), 15);
    });

    test("a newer login ends the session for good", async (t) => {
      const older = await player(t);
      const [events, closed] = [record(older, "reconnecting"), next(older, "closed")];
      const newer = await connect(t, server.url, { codec });
      await newer.login(older.mirror.me.name, PASSWORD);
      await newer.enter(older.mirror.me.name);
      assert.equal((await closed).code, "LOGGED_IN_ELSEWHERE");
      assert.deepEqual([events, older.save()], [[], undefined]);
      await failsWith(
        "LOGGED_IN_ELSEWHERE",
        older.waitUntil(() => false),
      );
    });
  });
}

test("both codecs give the same messages", async (t) => {
  const replies = [];
  for (const codec of Object.values(CODECS)) {
    const client = await newPlayer(t, server.url, { codec });
    const { bounds, portals, wallRuns } = client.mirror.zone;
    const [catalog, sheet] = [
      await client.call("C_CatalogReq"),
      await client.call("C_CharacterSheetReq"),
    ];
    replies.push({ bounds, portals, wallRuns, catalog, sheet });
  }
  assert.ok(replies[0].catalog.templates.length > 0);
  assert.deepEqual(replies[0], replies[1]);
});

test("a mistake in a message is refused before it is sent", async (t) => {
  const sent = [];
  const client = await connect(t, server.url, { tap: ({ type }) => sent.push(type) });
  await assert.rejects(client.call("C_ChatReq", { txt: "hi" }), /C_ChatReq has no field txt/);
  await assert.rejects(client.call("C_ChatReq", { channel: "LOUD" }), /not a valid ChatChannel/);
  await assert.rejects(client.call("C_TalkReq", { entityId: -1 }), /not a valid uint32/);
  await assert.rejects(client.call("C_ActReq", { attack: 1, gather: 2 }), /only one of/);
  await assert.rejects(client.call("S_Done"), /not a request/);
  await assert.rejects(client.operate("C_ChatReq", {}), /not an operation/);
  assert.throws(() => client.moveTo(NaN, 0), /not a valid float/);
  await failsWith("WRONG_STATE", client.call("C_RespawnReq"));
  assert.deepEqual(
    sent.filter((type) => !type.includes("Ping")),
    ["C_RespawnReq", "S_Error"],
  );
});

test("a server that cannot be reached is reported", async (t) => {
  const proxy = await Proxy.start(server);
  t.after(() => proxy.stop());
  proxy.isDown = true;
  await failsWith("DISCONNECTED", Client.connect(proxy.url));
  await failsWith("DISCONNECTED", Client.connect("not a URL"));
});
