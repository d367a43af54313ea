// Redirects, retries and late replies, against servers that follow a script.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Calls } from "../src/calls.js";
import { connect, failsWith, next, record } from "./support/players.js";
import { scriptedGame, scriptedServer } from "./support/scripted.js";

const EVENTS = ["reconnecting", "resumed", "closed", "S_Error", "S_Redirect", "S_ZoneEntered"];
const refusal = (code, mayResume = false) => ({ code: `ERROR_CODE_${code}`, mayResume });

test("a reply after its timeout completes no other call, and still reaches the mirror", async (t) => {
  const { client, peer } = await scriptedGame(t);
  await failsWith("TIMEOUT", client.call("C_InventorySnapshotReq", {}, { timeoutMs: 1 }));
  const later = client.call("C_InventorySnapshotReq");
  await peer.answer("S_InventorySnapshot", { revision: "7" });
  await peer.answer("S_Error", refusal("BUSY"));
  await failsWith("BUSY", later);
  assert.equal(client.mirror.inventory.revision, 7);
});

test("request ids wrap past those that are reserved", async () => {
  const [calls, ids] = [new Calls(2 ** 32 - 1), []];
  calls.release(({ id }) => ids.push(id));
  const replies = [1, 2].map(() => calls.add("C_PingReq", {}, 1000));
  for (const id of ids.toReversed()) calls.answer({ type: "S_PingRes", id, body: { tick: id } });
  assert.deepEqual(await Promise.all(replies), [{ tick: 2 ** 32 - 1 }, { tick: 3 }]);
});

test("open calls are bounded", async () => {
  const calls = new Calls();
  const open = Array.from({ length: 1024 }, () => calls.add("C_PingReq", {}, 1));
  await failsWith("QUEUE_FULL", calls.add("C_PingReq", {}, 1));
  await Promise.all(open.map((call) => failsWith("TIMEOUT", call)));
});

test("a redirect is an ordinary zone change, and unanswered calls follow in order", async (t) => {
  const [{ client, peer }, other] = [await scriptedGame(t), await scriptedServer(t)];
  const [events, saved] = [record(client, ...EVENTS), client.save()];
  const calls = [client.call("C_ChatReq", { text: "a" }), client.call("C_RespawnReq")];
  const sent = [await peer.answer("S_Error", refusal("REDIRECTED", true)), await peer.read()];
  peer.write("S_Redirect", { url: other.url, ticket: "ticket" });
  peer.dismiss("REDIRECTED", true);

  const there = await other.accept();
  assert.equal((await there.answer("S_ResumeRes")).body.token, "ticket");
  there.describeWorld("forest");
  assert.deepEqual([await there.answer("S_Done"), await there.answer("S_Done")], sent);
  await Promise.all(calls);
  assert.deepEqual([events, client.mirror.zone.zone], [["S_ZoneEntered"], "forest"]);
  assert.equal(client.save(), saved);
});

test("redirects can come before any zone, one after another", async (t) => {
  const server = await scriptedServer(t);
  const client = await connect(t, server.url);
  const [events, entering] = [record(client, ...EVENTS), client.enter("Ann")];
  let peer = await server.accept();
  await peer.answer("S_EnterGameRes", { success: true, characterId: "5", resumeToken: "first" });
  for (const ticket of ["one", "two"]) {
    peer.write("S_Redirect", { url: server.url, ticket });
    peer.dismiss("REDIRECTED", true);
    peer = await server.accept();
    assert.equal((await peer.answer("S_ResumeRes")).body.token, ticket);
  }
  peer.describeWorld("caves");
  await peer.answer("S_InventorySnapshot", { success: true });
  assert.deepEqual([await entering, events], [5, ["S_ZoneEntered"]]);
});

test("a ticket that fails falls back to the resume token", async (t) => {
  const [{ server, client, peer }, other] = [await scriptedGame(t), await scriptedServer(t)];
  peer.write("S_Redirect", { url: other.url, ticket: "ticket" });
  peer.dismiss("REDIRECTED", true);
  await (await other.accept()).answer("S_Error", refusal("RESUME_EXPIRED"));
  const home = await server.accept();
  assert.equal((await home.answer("S_ResumeRes", { resumeToken: "second" })).body.token, "first");
  home.describeWorld("forest");
  await client.waitUntil(({ zone }) => zone.zone === "forest");
});

test("tries rotate over the endpoints under one attempt id, which changes with the token", async (t) => {
  const [{ server, client, peer }, other] = [await scriptedGame(t), await scriptedServer(t)];
  peer.write("S_Endpoints", { urls: [other.url] });
  peer.dismiss("SHUTTING_DOWN", true);
  const first = await (await server.accept()).answer("S_Error", refusal("BUSY"));
  const silent = await other.accept();
  assert.deepEqual(await silent.read(), first);
  silent.cut();
  const third = await server.accept();
  assert.deepEqual(await third.answer("S_ResumeRes", { resumeToken: "second" }), first);
  third.describeWorld("town");
  await next(client, "resumed");

  third.cut();
  const { body } = await (await server.accept()).answer("S_Error", refusal("BANNED"));
  assert.equal(body.token, "second");
  assert.notEqual(body.attemptId, first.body.attemptId);
  assert.equal((await next(client, "closed")).code, "BANNED");
});

test("after an abrupt loss, only what is safe to repeat is resent", async (t) => {
  const { server, client, peer } = await scriptedGame(t);
  const safe = [client.call("C_CatalogReq"), client.operate("C_CraftReq", { recipe: "dagger" })];
  const unsafe = client.call("C_ChatReq", { text: "once" });
  const sent = [await peer.read(), await peer.read()];
  await peer.read();
  peer.cut();
  await failsWith("INTERRUPTED", unsafe);
  const again = await server.accept();
  await again.answer("S_ResumeRes", { resumeToken: "second" });
  again.describeWorld("town");
  const catalog = await again.answer("S_Catalog");
  assert.deepEqual([catalog, await again.answer("S_InventoryOperationResult")], sent);
  await Promise.all(safe);
});

test("a close that may not be resumed fails open calls with its code", async (t) => {
  const { client, peer } = await scriptedGame(t);
  const [events, call] = [record(client, ...EVENTS), client.call("C_CatalogReq")];
  peer.dismiss("KICKED", false);
  await failsWith("KICKED", call);
  assert.deepEqual(events, ["closed"]);
});

test("messages, fields and codes of a later server do no harm", async (t) => {
  const { client, peer } = await scriptedGame(t);
  const calls = [client.call("C_RespawnReq"), client.call("C_RespawnReq")];
  peer.write("S_Novelty", { anything: 1 });
  await peer.answer("S_Done", { novelty: true });
  await peer.answer("S_Error", refusal("NOVELTY"));
  assert.deepEqual(await calls[0], {});
  await failsWith("NOVELTY", calls[1]);
});

test("a resume that meets the limit of its address is tried again", async (t) => {
  const { server, client, peer } = await scriptedGame(t);
  peer.cut();
  (await server.accept()).dismiss("RATE_LIMITED", false);
  const again = await server.accept();
  await again.answer("S_ResumeRes", { resumeToken: "second" });
  again.describeWorld("town");
  await next(client, "resumed");
});

test("each zone asks for lag probes, and each probe is echoed", async (t) => {
  const { peer } = await scriptedGame(t);
  peer.describeWorld("forest");
  peer.write("S_LagProbe", { token: 4_000_000_000 });
  for (const token of [0, 4_000_000_000]) {
    const { type, body } = await peer.read("");
    assert.deepEqual([type, body.token ?? 0], ["C_LagEchoInput", token]);
  }
});

test("an older server's refusal of the lag echo is not reported", async (t) => {
  const { client, peer } = await scriptedGame(t);
  const error = next(client, "S_Error");
  peer.write("S_Error", refusal("UNKNOWN_OPCODE"));
  peer.write("S_Error", refusal("RATE_LIMITED"));
  assert.equal((await error).code, "RATE_LIMITED");
});
