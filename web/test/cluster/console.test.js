// The console on two real nodes. It needs a binary with the feature `postgres`.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import * as players from "../../../clients/js/test/support/players.js";
import { Server } from "../../../clients/js/test/support/server.js";
import { launchBrowser } from "../browser.js";
import { Operator, refusalOf } from "../console-operator.js";
import { startNats, startPostgres } from "./services.js";

let browser, postgres, nats, north, south;
before(async () => {
  postgres = await startPostgres();
  nats = await startNats();
  const node = (name) =>
    Server.start({}, ["--database", postgres.url, "--cluster", nats.url, "--node", name]);
  north = await node("north");
  south = await node("south");
  browser = await launchBrowser();
  // A node learns of another when it next renews its lease.
  const signal = AbortSignal.timeout(60_000);
  for (const each of [north, south]) {
    while ((await each.api("status")).nodes.length < 2) await setTimeout(50, null, { signal });
  }
});
after(async () => {
  await Promise.all([browser?.close(), north?.stop(), south?.stop()]);
  await Promise.all([postgres?.stop(), nats?.stop()]);
});

const open = (t, node, options) =>
  Operator.open(t, browser, `http://${node.addresses.admin}/`, options);

test("staff on one node help a player on the other", async (t) => {
  await north.api("move", { zone: "town", node: "south" });
  const [ann, bob] = [await players.newPlayer(t, north.url), await players.newPlayer(t, south.url)];
  await players.trade(ann, bob);
  await bob.call("C_ReportReq", { characterName: ann.mirror.me.name, text: "cheated me" });
  // A poll under the old name may cross the rename.
  const operator = await open(t, north, { expectedErrors: refusalOf("character\\?") });
  await operator.row("Zones", "town", "south", "Running").waitFor();

  await operator.goTo("Reports 1");
  await operator.follow(ann.mirror.me.name, operator.region("Report 1"));
  await operator.sees(/^Nodesouth$/, operator.region("Profile"));
  await operator.sees(/^Layer0$/, operator.region("Profile"));
  await operator.perform("Reverse", {}, operator.row("Ledger", "Money", "+25"));
  await bob.waitUntil(({ inventory }) => inventory.money === 100);
  await operator.perform("Revoke", { Money: "40" });
  await ann.waitUntil(({ inventory }) => inventory.money === 60);
  await operator.perform("Rename", { "New name": "李明" });
  await ann.waitUntil(({ me }) => me.name === "李明");
  await operator.seesCharacter("李明");
  await operator.openAccount();
  await operator.row("Characters", "李明", "Online", "on node south").waitFor();

  const { token } = await north.api("token-create", { name: "vera", role: "viewer" });
  const vera = await open(t, south, { fragment: `#token=${token}` });
  await vera.row("Nodes", "north", "Running").waitFor();
  assert.equal(await vera.region("Nodes").getByRole("button").count(), 0);
  await operator.goTo("World");
  await operator.page.getByRole("switch").click();
  await operator.click("Start");
  await vera.sees("Nobody can enter.", vera.region("Maintenance"));
  await operator.perform("End", {}, operator.region("Maintenance"));
  await vera.region("Maintenance").waitFor({ state: "hidden" });
  for (const staff of [operator, vera]) staff.assertNoProblems();
});

test("a zone is moved, a node is drained, and the loss of one is shown", async (t) => {
  await north.api("move", { zone: "town", node: "south" });
  const client = await players.newPlayer(t, north.url);
  const operator = await open(t, north, { expectedErrors: /status of [45]\d\d.*\/api\/map/ });
  await operator.follow("town");
  await operator.sees("on node south");
  await operator.perform("Move");
  await operator.sees("on node north");
  await operator.sees(client.mirror.me.name, operator.region("Map"));

  await operator.goTo("World");
  await operator.perform("Drain", {}, operator.row("Nodes", "north"));
  await operator.row("Nodes", "north", "Drained").waitFor();
  await operator.row("Zones", "town", "south", "Running").waitFor();
  await operator.perform("Undrain", {}, operator.row("Nodes", "north"));

  await south.halt();
  await operator.row("Zones", "town", "north", "Running").waitFor();
  await operator.row("Nodes", "south", "Running").waitFor({ state: "detached" });
  operator.assertNoProblems();
});
