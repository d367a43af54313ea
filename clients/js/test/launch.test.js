// The login queue, client builds, maintenance and reports, against a real server.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "../src/index.js";
import { CODECS, connect, failsWith, newPlayer, next, PASSWORD } from "./support/players.js";
import { Proxy } from "./support/proxy.js";
import { Server, withAccounts } from "./support/server.js";

const UPDATE = "Get the update at https://example.invalid/get";
const lowestBuild = (build) => `min_client_build = ${build}\nold_client_message = "${UPDATE}"`;

async function start(t, edits) {
  const server = await Server.start(edits);
  t.after(() => server.stop());
  return server;
}

/** Resolves once the server has given a place in line. */
async function queueUp(t, server, name, options) {
  const [client, places] = [await connect(t, server.url, options), []];
  await client.register(name, PASSWORD);
  const onQueue = ({ place }) => places.at(-1) === place || places.push(place);
  const entering = client.enter(name, { create: true, onQueue });
  await next(client, "S_LoginQueue");
  return { client, places, entering };
}

for (const [format, codec] of Object.entries(CODECS)) {
  test(`enter waits in line, tells each place, and ends with close (${format})`, async (t) => {
    const server = await start(t, withAccounts("max_online = 1"));
    const first = await newPlayer(t, server.url, { codec });
    const ann = await queueUp(t, server, "Ann", { codec });
    const bob = await queueUp(t, server, "Bob", { codec });
    assert.deepEqual([ann.places, bob.places], [[1], [2]]);

    await Promise.all([failsWith("CLOSED", ann.entering), ann.client.close()]);
    await bob.client.waitUntil(() => bob.places.includes(1));
    assert.equal(bob.client.mirror.me, undefined);
    await first.close();
    await bob.entering;
    assert.deepEqual([bob.places, bob.client.mirror.me.name], [[2, 1, 0], "Bob"]);
  });
}

test("a wait in line ends when the server does", async (t) => {
  const server = await start(t, withAccounts("max_online = 1"));
  await newPlayer(t, server.url, { resumeMs: 0 });
  const { entering } = await queueUp(t, server, "Ann");
  await Promise.all([failsWith("DISCONNECTED", entering), server.halt()]);
});

test("the build goes with a login and a resume, and one too old ends the session", async (t) => {
  const server = await start(t, withAccounts(lowestBuild(7)));
  const proxy = await Proxy.start(server);
  t.after(() => proxy.stop());
  const refusal = { code: "CLIENT_TOO_OLD", message: UPDATE };
  await assert.rejects(newPlayer(t, server.url, { clientBuild: 6 }), refusal);
  await assert.rejects(Client.connect(server.url, { clientBuild: "1.2" }), TypeError);

  const client = await newPlayer(t, proxy.url, { clientBuild: 7 });
  proxy.cut();
  await next(client, "resumed");

  await server.edit("world.toml", (text) => text.replace(lowestBuild(7), lowestBuild(8)));
  await server.halt("SIGTERM");
  const closing = next(client, "closed");
  await server.launch();
  const { code, message } = await closing;
  assert.deepEqual({ code, message }, refusal);
});

test("a report reaches the queue, and one about nobody is refused", async (t) => {
  const server = await start(t);
  const [ann, bob] = [await newPlayer(t, server.url), await newPlayer(t, server.url)];
  await failsWith(
    "NO_SUCH_CHARACTER",
    ann.call("C_ReportReq", { characterName: "Nobody", text: "rude" }),
  );
  await ann.call("C_ReportReq", { characterName: bob.mirror.me.name, text: "sells gold" });
  const [{ reporter, accused, text }] = (await server.api("reports?state=open")).reports;
  assert.deepEqual(
    [reporter, accused, text],
    [ann.mirror.me.name, bob.mirror.me.name, "sells gold"],
  );
});
