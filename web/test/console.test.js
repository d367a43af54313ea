// The operators' console in a browser, against a real server and real clients.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import * as players from "../../clients/js/test/support/players.js";
import { Proxy } from "../../clients/js/test/support/proxy.js";
import { ADMIN_TOKEN, Server } from "../../clients/js/test/support/server.js";
import { launchBrowser } from "./browser.js";
import { Operator, refusalOf } from "./console-operator.js";

const MARKUP = `<img src=x onerror="alert(1)"><b>cheat</b>`;

let browser, server;
before(async () => {
  server = await Server.start();
  browser = await launchBrowser();
});
after(() => Promise.all([browser?.close(), server?.stop()]));

const open = (t, options) =>
  Operator.open(t, browser, `http://${server.addresses.admin}/`, options);
const say = (client, text) => client.call("C_ChatReq", { channel: "ZONE", text });

async function newPlayer(t) {
  const client = await players.newPlayer(t, server.url);
  return { client, name: client.mirror.me.name };
}

test("a wrong token is refused, and the right one lasts until signing out", async (t) => {
  const operator = await open(t, { fragment: "", expectedErrors: refusalOf("me") });
  const { page } = operator;
  for (const wrong of ["not-the-token-of-this-server", "ключ"]) {
    await page.getByLabel("Admin token").fill(wrong);
    await operator.click("Sign in");
    await operator.sees("The server refused this token.");
    assert.equal(await operator.region("Zones").count(), 0);
  }

  await page.getByLabel("Admin token").fill(ADMIN_TOKEN);
  await operator.click("Sign in");
  await operator.row("Zones", "forest").waitFor();
  await page.reload();
  await operator.row("Zones", "forest").waitFor();

  await operator.click("Sign out");
  await page.reload();
  await page.getByLabel("Admin token").waitFor();
  assert.equal(await page.evaluate(() => sessionStorage.length), 0);
  operator.assertNoProblems();
});

test("the charts and the map show a live player, and a click opens it", async (t) => {
  const { client, name } = await newPlayer(t);
  const operator = await open(t);
  const { page } = operator;
  await operator.row("Zones", "town", "Running").waitFor();
  assert.equal(new URL(page.url()).hash, "", "the token leaves the address");
  await page.getByLabel("Filter zones").fill("tow");
  await operator.row("Zones", "forest").waitFor({ state: "detached" });
  await operator.follow("town");

  await operator.sees("1 of 5,000", operator.region("Players"));
  await operator.sees(/of the 50 ms budget · [1-9]\d* ticks\/s/, operator.region("Tick time"));
  await operator.region("Tick time").locator(`.area[d*=" "]`).nth(3).waitFor({ state: "attached" });
  await operator.sees(/mailbox \d/, operator.region("Queues"));
  const pings = setInterval(() => client.call("C_PingReq").catch(() => {}), 250);
  t.after(() => clearInterval(pings));
  await operator.sees(/^out [1-9]/, operator.region("Traffic"));

  const start = await operator.playerOnMap();
  await page.mouse.move(start.x, start.y);
  await operator.sees(name, page.getByRole("tooltip"));
  const { x, y } = client.mirror.positionOf(client.mirror.me);
  const [goalX, goalY] = [Math.round(x) + 3, Math.round(y)];
  client.moveTo(goalX, goalY);
  await page.getByRole("tooltip").filter({ hasText: name }).waitFor({ state: "hidden" });
  // The dot has come to rest when it is shown where the walk ends.
  await page.getByRole("navigation", { name: "Players here" }).getByText(name).hover();
  await operator.sees(`at ${goalX}.0, ${goalY}.0`, page.getByRole("tooltip"));
  const end = await operator.playerOnMap();
  assert.ok(end.x > start.x + 10, "the dot has moved east");
  await page.mouse.click(end.x, end.y);
  await operator.seesCharacter(name);
  operator.assertNoProblems();
});

test("a grant reaches the bag and the ledger once, also when its answer is lost", async (t) => {
  const { client, name } = await newPlayer(t);
  const operator = await open(t, { expectedErrors: /ERR_FAILED.*\/api\/grant/ });
  await operator.find(name);
  await operator.row("Bag", "Test Potion", "10").waitFor();

  const loseAnswer = (route) => route.fetch().then(() => route.abort());
  await operator.page.route("**/api/grant", loseAnswer, { times: 1 });
  await operator.attempt("Grant", { Item: "Wolf Pelt (3005)", Count: "7", Money: "250" });
  await operator.sees("may or may not have been done", operator.dialog);
  await operator.click("Grant", operator.dialog);
  await operator.dialog.waitFor({ state: "detached" });
  await operator.row("Ledger", "Wolf Pelt", "+7", "grant").waitFor();
  await operator.row("Ledger", "Money", "+250", "grant").waitFor();
  await operator.row("Bag", "Wolf Pelt").getByRole("cell", { name: "7" }).first().waitFor();

  // A new filling of the form is a new grant.
  await operator.perform("Grant", { Money: "1" });
  await operator.sees(/^351$/, operator.region("Profile"));
  await client.waitUntil(({ inventory }) => Number(inventory.money) === 351);
  assert.equal(await operator.row("Ledger", "Wolf Pelt").count(), 1);
  operator.assertNoProblems();
});

test("mute, teleport, announce and kick reach a client, and are recorded", async (t) => {
  const { client, name } = await newPlayer(t);
  const operator = await open(t);
  await operator.find(name);

  await operator.perform("Mute", { Duration: "For good" });
  await operator.sees("for good", operator.region("Profile"));
  await players.failsWith("MUTED", say(client, "buy gold"));
  await operator.perform("Unmute");
  await say(client, "sorry");

  await operator.perform("Teleport", { Zone: "forest" });
  await client.waitUntil(({ zone }) => zone.zone === "forest");
  await operator.sees("forest", operator.region("Profile"));

  const heard = [];
  client.on("S_Chat", ({ channel, text }) => channel === "ANNOUNCEMENT" && heard.push(text));
  await operator.perform("Announce", { Text: "Double loot tonight" });
  await client.waitUntil(() => heard.includes("Double loot tonight"));

  await operator.click("Kick");
  await operator.click("Cancel");
  await say(client, "still here");
  const closing = players.next(client, "closed");
  await operator.perform("Kick", { "Reason, shown to the player": "spam" });
  assert.equal((await closing).code, "KICKED");
  await operator.sees("Offline", operator.region("Profile"));

  await operator.goTo("Record");
  await operator.row("Record", "announce", "Double loot tonight", "Done").waitFor();
  const actions = await operator.row("Record", name).locator("td:nth-child(3)").allTextContents();
  assert.deepEqual(actions, ["kick", "teleport", "unmute", "mute"]);
  operator.assertNoProblems();
});

test("a ban shuts the account out, and markup in its reason stays text", async (t) => {
  const { name } = await newPlayer(t);
  const operator = await open(t);
  const logIn = async () => (await players.connect(t, server.url)).login(name, players.PASSWORD);
  const injected = operator.page.locator(`img[src="x"], b:text-is("cheat")`);
  await operator.find(name);

  await operator.perform("Ban", { Duration: "7 days", "Reason, shown to the player": MARKUP });
  await operator.sees(MARKUP, operator.region("Profile"));
  assert.equal(await injected.count(), 0);
  await players.failsWith("BANNED", logIn());

  await operator.goTo("Record");
  await operator.row("Record", "ban", MARKUP).waitFor();
  assert.equal(await injected.count(), 0);

  await operator.follow(name);
  await operator.perform("Unban");
  await logIn();
  operator.assertNoProblems();
});

test("O3: labels at the map's edge stay inside it", async (t) => {
  await newPlayer(t);
  const operator = await open(t);
  await operator.follow("town");
  for (const width of [1280, 1900, 360]) {
    await operator.page.setViewportSize({ width, height: 600 });
    await operator.page.reload();
    await operator.playerOnMap();
    assert.equal(await operator.pixelsOffTheGround(), 0, `at a width of ${width}`);
  }
  operator.assertNoProblems();
});

test("O1: draining a zone moves its players out, and its charts fall to zero", async (t) => {
  const { client, name } = await newPlayer(t);
  // The layer may close between a reading of the status and one of the map.
  const operator = await open(t, { expectedErrors: refusalOf("map") });
  await operator.find(name);
  await operator.perform("Teleport", { Zone: "forest" });
  await client.waitUntil(({ zone }) => zone.zone === "forest");
  await operator.follow("forest", operator.region("Profile"));
  await operator.sees("players 1", operator.region("Players"));

  await operator.perform("Drain", { "Send players to": "town" });
  await client.waitUntil(({ zone }) => zone.zone === "town");
  await operator.sees(/^Drained$/);
  await operator.sees("players 0", operator.region("Players"));
  await operator.sees("not ticking", operator.region("Tick time"));
  await operator.sees("out 0 B/s", operator.region("Traffic"));
  await operator.goTo("World");
  await operator.row("Zones", "forest", "Drained", "0 ms", "0 B/s").waitFor();
  await operator.follow("forest");
  await operator.perform("Undrain");
  await operator.sees(/^Empty$/);
  operator.assertNoProblems();
});

test("a bad reload says why, and a good one says what changed", async (t) => {
  const { client } = await newPlayer(t);
  const operator = await open(t, { expectedErrors: refusalOf("reload") });
  const result = operator.region("Result");
  await operator.goTo("Reload");

  await server.edit("world.toml", (text) => text.replace("view_radius = 30", "view_radios = 12"));
  await operator.attempt("Reload");
  await operator.sees("view_radios", operator.dialog);
  await operator.click("Cancel");
  await operator.sees("view_radios", result);

  await server.edit("world.toml", (text) => text.replace("view_radios", "view_radius"));
  await operator.click("Dry run");
  await operator.sees("town", result.getByRole("list", { name: "Would change" }));
  assert.equal(client.mirror.zone.viewRadius, 30);

  await operator.perform("Reload");
  await operator.sees("town", result.getByRole("list", { name: "Changed" }));
  await client.waitUntil(({ zone }) => zone.viewRadius === 12);

  await operator.goTo("Record");
  await operator.row("Record", "reload", "Failed", "view_radios").waitFor();
  await operator.row("Record", "reload", "Done").first().waitFor();
  operator.assertNoProblems();
});

test("an outage is shown, and the console recovers by itself", async (t) => {
  const proxy = await Proxy.start({ addresses: { http: server.addresses.admin } });
  t.after(() => proxy.stop());
  const options = { expectedErrors: /net::ERR_/, viewport: { width: 420, height: 720 } };
  const operator = await Operator.open(t, browser, proxy.pageUrl, options);
  await operator.row("Zones", "town").waitFor();

  proxy.isDown = true;
  proxy.cut();
  await operator.sees("The server is unreachable.");
  proxy.isDown = false;
  await operator.page.getByText("The server is unreachable.").waitFor({ state: "hidden" });
  operator.assertNoProblems();
});
