// The console's tools for support staff, against a real server and real clients.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, before, test } from "node:test";
import * as players from "../../clients/js/test/support/players.js";
import { Server } from "../../clients/js/test/support/server.js";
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

async function openAs(t, name, role) {
  const { token } = await server.api("token-create", { name, role });
  return open(t, { fragment: `#token=${token}` });
}

async function newPlayer(t) {
  const client = await players.newPlayer(t, server.url);
  return { client, name: client.mirror.me.name };
}

async function logIn(t, account, password = players.PASSWORD) {
  const client = await players.connect(t, server.url);
  await client.login(account, password);
  return client;
}

test("a token is shown once, signs its owner in, and stops when revoked", async (t) => {
  const admin = await open(t);
  await admin.goTo("Staff");
  await admin.attempt("Create token", { Name: "mona", Role: "moderator" });
  const token = await admin.takeSecret("Token");
  await admin.row("Staff", "mona", "moderator").waitFor();
  assert.ok(!(await admin.page.content()).includes(token));

  const mona = await open(t, { fragment: `#token=${token}`, expectedErrors: refusalOf("") });
  await mona.sees("mona moderator");
  await mona.perform("Announce", { Text: "Be kind" });
  await admin.goTo("Record");
  await admin.row("Record", "mona", "announce", "Be kind").waitFor();
  assert.ok(!(await admin.page.content()).includes(token));

  await admin.goTo("Staff");
  await admin.perform("Revoke", {}, admin.row("Staff", "mona"));
  await mona.sees("The server refused this token.");
  for (const operator of [admin, mona]) operator.assertNoProblems();
});

test("each role is offered only what it may do", async (t) => {
  const [{ client, name }, other] = [await newPlayer(t), await newPlayer(t)];
  await players.trade(client, other.client);
  const offers = {
    viewer: { top: [], character: [], account: [] },
    moderator: {
      top: ["Announce"],
      character: ["Teleport", "Mute", "Kick", "Ban"],
      account: ["Mute", "Ban"],
    },
  };
  for (const [role, { top, character, account }] of Object.entries(offers)) {
    const operator = await openAs(t, `a-${role}`, role);
    const { page } = operator;
    const buttonsOf = (part) => page.getByRole(part).getByRole("button").allTextContents();
    await operator.row("Zones", "town").waitFor();
    assert.deepEqual(await buttonsOf("banner"), [...top, "Sign out"]);
    assert.equal(await page.getByRole("switch").count(), 0);
    assert.equal(await page.getByRole("link", { name: /^(Reload|Staff)$/ }).count(), 0);
    await operator.follow("town");
    await operator.region("Map").waitFor();
    assert.deepEqual(await buttonsOf("main"), ["−", "+", "Fit"]);
    await operator.find(name);
    assert.deepEqual(await buttonsOf("main"), character);
    await operator.openAccount();
    assert.deepEqual(await buttonsOf("main"), account);
    await page.evaluate(() => (location.hash = "#staff"));
    await operator.sees("This page is for admins.");
    operator.assertNoProblems();
  }
});

test("O3: a trade shows its counterpart, and is reversed whole or not at all", async (t) => {
  const [seller, buyer] = [await newPlayer(t), await newPlayer(t)];
  await players.trade(seller.client, buyer.client);
  const operator = await open(t, { expectedErrors: refusalOf("(reverse-trade|revoke)") });
  await operator.find(buyer.name);
  await operator.sees(/^Layer0$/, operator.region("Profile"));
  await operator.row("Bag", "Short Sword", /durability (\d+) of \1/).waitFor();
  await operator.follow(seller.name, operator.row("Ledger", "Money", "-25", "trade"));
  await operator.seesCharacter(seller.name);

  await operator.attempt("Revoke", { Money: "126" });
  await operator.dialog.getByRole("alert").waitFor();
  await operator.click("Cancel");
  await operator.perform("Revoke", { Item: "Iron Ore (3001)", Count: "2", Money: "120" });
  await operator.row("Ledger", "Iron Ore", "-2", "revoke").waitFor();
  await seller.client.waitUntil(({ inventory }) => inventory.money === 5);

  const entry = operator.row("Ledger", "Money", "+25", "trade", buyer.name);
  await operator.attempt("Reverse", {}, entry);
  await operator.sees(seller.name, operator.dialog.getByRole("alert"));
  assert.equal(players.potions(buyer.client), 13);
  await server.api("grant", { character: seller.name, key: "back", money: 120 });
  await operator.click("Reverse", operator.dialog);
  for (const { client } of [seller, buyer]) {
    await client.waitUntil(({ inventory }) => inventory.money === 100);
    assert.equal(players.potions(client), 10);
  }
  operator.assertNoProblems();
});

test("an account is renamed, sanctioned, given a password, exported and erased", async (t) => {
  const { client, name } = await newPlayer(t);
  const operator = await open(t, { expectedErrors: refusalOf("(account|character)\\?") });
  const { page } = operator;
  await operator.find(name);
  await operator.perform("Rename", { "New name": "Marigold" });
  await operator.seesCharacter("Marigold");
  await client.waitUntil(({ me }) => me.name === "Marigold");
  await operator.openAccount();
  await operator.perform("Rename", { "New name": "Juniper" });
  await operator.row("Characters", "Juniper", "Online").waitFor();
  await operator.row("Former names", name, "Juniper").waitFor();

  await operator.perform("Mute", { Reason: MARKUP });
  await operator.row("Sanctions", "Mute", MARKUP).waitFor();
  await operator.perform("Ban", { Duration: "For good" });
  await operator.row("Sanctions", "Ban", "for good").waitFor();
  await players.failsWith("BANNED", logIn(t, name));
  await operator.perform("Unban");

  await operator.attempt("Reset password");
  const password = await operator.takeSecret("Password");
  await players.failsWith("BAD_CREDENTIALS", logIn(t, name));
  await (await logIn(t, name, password)).close();

  const [download] = await Promise.all([page.waitForEvent("download"), operator.perform("Export")]);
  assert.match(download.suggestedFilename(), /^account-\d+\.json$/);
  const exported = JSON.parse(await readFile(await download.path(), "utf8"));
  assert.match(JSON.stringify(exported), /Juniper/);

  const confirmation = "The account's name, to confirm";
  await operator.attempt("Erase", { [confirmation]: "Juniper" });
  await operator.sees("Nothing was erased.", operator.dialog);
  await operator.click("Cancel");
  const { login } = await server.api("account?name=Juniper");
  await operator.perform("Erase", { [confirmation]: login });
  await page.getByLabel("Find by name").fill("Juniper");
  await operator.sees("No character matches.");
  await players.failsWith("BAD_CREDENTIALS", logIn(t, name, password));
  operator.assertNoProblems();
});

test("a moderator reads a report with its chat, mutes, and closes it", async (t) => {
  const [victim, troll] = [await newPlayer(t), await newPlayer(t)];
  const say = (text) =>
    troll.client.call("C_ChatReq", { channel: "WHISPER", to: victim.name, text });
  await Promise.all([players.next(victim.client, "S_Chat"), say(MARKUP)]);
  await victim.client.call("C_ReportReq", { characterName: troll.name, text: `<i>rude</i>` });

  const operator = await openAs(t, "judge", "moderator");
  await operator.goTo("Reports 1");
  const report = operator.region("Report 1");
  await operator.sees(`${victim.name} reports ${troll.name} in town`, report);
  await operator.sees("<i>rude</i>", report);
  await report.getByRole("listitem").filter({ hasText: troll.name }).getByText(MARKUP).waitFor();
  assert.equal(await report.locator("img, i, bdi *").count(), 0);

  await operator.perform("Mute", { Reason: "abuse" }, report);
  await players.failsWith("MUTED", say("again"));
  await operator.perform("Close report", { "Note, for other staff": "muted" }, report);
  await operator.sees("No report is waiting.");
  await operator.follow("Closed");
  await operator.sees(/Closed by judge .*: muted/, report);
  await operator.follow("Account and sanctions");
  await operator.row("Sanctions", "Mute", "abuse", "judge").waitFor();
  await operator.follow("Report 1");
  await operator.sees(MARKUP, report);
  operator.assertNoProblems();
});

test("a new source of an item stands out on its first day", async (t) => {
  const { name } = await newPlayer(t);
  await server.api("grant", { character: name, key: "pelts", template: 3005, count: 17 });
  await server.api("revoke", { character: name, key: "fewer", template: 3005, count: 5 });
  const operator = await open(t);
  await operator.goTo("Economy");
  await operator.follow("Wolf Pelt", operator.region("Items most made"));

  await operator.sees("17 in 30 days", operator.region("Made"));
  await operator.sees("revoke 5", operator.region("Destroyed"));
  await operator.row("Stands out", "grant", "New", "17").waitFor();
  await operator.row("By day", "revoke", "-5").waitFor();
  const day = await operator.row("By day", "grant").getByRole("cell").first().textContent();
  await operator
    .region("Made")
    .getByRole("img", { name: `${day} stands out` })
    .hover();
  await operator.sees(`17 on ${day}`, operator.region("Made"));

  await operator.page.getByLabel("Period").selectOption("90 days");
  await operator.sees("17 in 90 days", operator.region("Made"));
  await operator.page.getByLabel("Of", { exact: true }).selectOption("Money");
  await operator.row("By reason", "character_created").waitFor();
  operator.assertNoProblems();
});

test("maintenance shows a banner, and keeps out all but the listed", async (t) => {
  const [tester, player] = [await newPlayer(t), await newPlayer(t)];
  const operator = await open(t, { viewport: { width: 390, height: 720 } });
  const toggle = operator.page.getByRole("switch", { name: "Maintenance" });
  await toggle.click();
  await operator.dialog.getByLabel("Message").fill(MARKUP);
  await operator.dialog.getByLabel("Accounts to let in").fill(` ${tester.name} \n\n`);
  await operator.dialog.getByLabel("Disconnect the others").check();
  const [closed] = await Promise.all([
    players.next(player.client, "closed"),
    operator.click("Start"),
  ]);
  assert.deepEqual([closed.code, closed.message], ["MAINTENANCE", MARKUP]);
  await operator.sees(MARKUP, operator.region("Maintenance"));
  assert.equal(await toggle.isChecked(), true);
  await tester.client.call("C_PingReq");

  await operator.goTo("Record");
  await operator.perform("End", {}, operator.region("Maintenance"));
  await operator.region("Maintenance").waitFor({ state: "hidden" });
  await (await logIn(t, player.name)).enter(player.name);
  operator.assertNoProblems();
});

test("a name cannot reorder the text after it", async (t) => {
  const { name } = await newPlayer(t);
  const operator = await open(t, { expectedErrors: refusalOf("character") });
  await operator.goTo("Characters");
  // This ends an isolation, and turns all that follows.
  await operator.page.getByLabel("Find by name").fill(`${name}\u2069\u202e`);
  await operator.page.keyboard.press("Enter");
  const problem = operator.page.getByRole("alert").filter({ hasText: name });
  const [first, second] = await problem.evaluate(({ lastChild }) =>
    [2, 3].map((at) => {
      const range = new Range();
      range.setStart(lastChild, at);
      range.setEnd(lastChild, at + 1);
      return range.getBoundingClientRect().left;
    }),
  );
  assert.ok(first < second, "the refusal still reads from left to right");
  operator.assertNoProblems();
});
