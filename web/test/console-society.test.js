// The console's views of mail, the market, guilds and the like, with real clients behind them.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import * as players from "../../clients/js/test/support/players.js";
import { Server } from "../../clients/js/test/support/server.js";
import { launchBrowser } from "./browser.js";
import { Operator } from "./console-operator.js";

const MARKUP = `<img src=x onerror="alert(1)"><i>cheat</i>`;
/** Within reach of the Mailbox, the Market and the Guild Hall. */
const SQUARE = [20, 18];
/** The server's, in holders. */
const PAGE = 50;
const STACKS_A_LETTER = 12;
const SWORD = 2001;
const TITHE = `
zone.on("chatted", function(event)
	if event.text == "tithe" then
		event.player:exchange({
			reason = "tithe",
			chest = "temple",
			store_money = 7,
			scores = { Hunters = 2.5 },
			events = { tithe = { note = [[${MARKUP}]] } },
		})
	end
end)`;

let browser, server;
before(async () => {
  server = await Server.start({
    "scripts/tithe.luau": () => TITHE,
    // A board that reset in mid-test would lose its score.
    "world.toml": (text) => text.replace('resets = "weekly"\n', ""),
    "scripts/hunters.luau": () => "",
  });
  browser = await launchBrowser();
});
after(() => Promise.all([browser?.close(), server?.stop()]));

const open = (t, options) =>
  Operator.open(t, browser, `http://${server.addresses.admin}/`, options);

async function newPlayer(t) {
  const client = await players.newPlayer(t, server.url);
  const { name } = client.mirror.me;
  await server.api("teleport", { character: name, zone: "town", at: SQUARE });
  await client.waitUntil(({ me }) => {
    const pose = me && client.poseOf(me);
    return pose && Math.hypot(pose.x - SQUARE[0], pose.y - SQUARE[1]) < 1;
  });
  const stack = client.mirror.inventory.items.find((it) => it.templateId === players.POTION);
  return {
    client,
    name,
    potions: (quantity) => ({ itemInstanceId: stack.itemInstanceId, quantity }),
  };
}

const openTab = (operator, name) =>
  operator.follow(name, operator.page.getByRole("navigation", { name: "Society" }));

async function findBy(operator, way, name) {
  await operator.page.getByLabel("Find by").selectOption(way);
  await operator.page.getByLabel("Whole name").fill(name);
  await operator.click("Find");
}

async function assertNoMarkup(operator) {
  assert.equal(await operator.page.getByRole("main").locator("img, i, bdi *").count(), 0);
}

test("a viewer looks into all that two players have done", async (t) => {
  const [ann, bob] = [await newPlayer(t), await newPlayer(t)];
  const { token } = await server.api("token-create", { name: "vera", role: "viewer" });
  const operator = await open(t, { fragment: `#token=${token}` });

  await t.test("letters, by sender and by reader", async () => {
    const words = { subject: MARKUP, text: "Pay up" };
    const letter = { to: bob.name, ...words, items: [ann.potions(2)], price: 9 };
    await ann.client.operate("C_MailSendReq", letter);
    const [{ id }] = (await server.api("holders?kind=letter")).holders;
    await operator.find(ann.name);
    await operator.row("Ledger", "-2", `letter, offer, vault or chest ${id}`).waitFor();
    await operator.follow("Letters sent");
    const texts = [ann.name, bob.name, MARKUP, "Pay up", "2 × Test Potion", "9 on delivery"];
    await operator.row("Letters", ...texts).waitFor();
    await assertNoMarkup(operator);
    assert.deepEqual(await operator.page.getByRole("main").getByRole("button").allTextContents(), [
      "Find",
    ]);
    await findBy(operator, "Reader", ann.name);
    await operator.sees("No letter waits.");
  });

  await t.test("listings, orders and prices", async () => {
    const sell = (terms) => ann.client.operate("C_MarketSellReq", { ...ann.potions(2), ...terms });
    const [sold, auction] = [await sell({ price: 15 }), await sell({ firstBid: 4 })];
    await bob.client.operate("C_MarketBuyReq", { listingId: sold.holderId, price: 15 });
    await bob.client.operate("C_MarketBidReq", { listingId: auction.holderId, amount: 6 });
    await bob.client.operate("C_MarketOrderReq", { templateId: 3001, quantity: 4, unitPrice: 3 });
    await openTab(operator, "Market");
    await operator.row("Orders", "4 × Iron Ore", bob.name, "12").waitFor();
    await operator.follow("2 × Test Potion", operator.row("Listings", `${bob.name} bids 6`));
    await operator.row("Prices", "7.5").waitFor();
    await operator.sees("Nothing is wanted.");
    await findBy(operator, "Seller or buyer", bob.name);
    await operator.sees("Nothing is for sale.");
    await operator.row("Orders", "Iron Ore").waitFor();
  });

  await t.test("a guild, friends and blocks", async () => {
    await ann.client.operate("C_GuildCreateReq", { name: "Night Watch" });
    await ann.client.call("C_GuildMessageReq", { text: MARKUP });
    await ann.client.call("C_GuildInviteReq", { characterName: bob.name });
    await bob.client.call("C_GuildAcceptReq", { name: "Night Watch" });
    await bob.client.operate("C_GuildDepositReq", { ...bob.potions(3), money: 11 });
    await ann.client.call("C_ContactReq", { characterName: bob.name, standing: "FRIEND" });
    await openTab(operator, "Guilds");
    await operator.follow("Night Watch", operator.row("Guilds", ann.name));
    await operator.sees(MARKUP, operator.region("Guild"));
    await assertNoMarkup(operator);
    await operator.row("Ranks", "Member", "deposit, withdraw").waitFor();
    await operator.sees("3 × Test Potion", operator.region("Vault"));
    await operator.row("Vault log", bob.name, "Money", "+11").waitFor();

    await bob.client.call("C_ContactReq", { characterName: ann.name, standing: "BLOCKED" });
    await operator.follow(bob.name, operator.row("Members", "Member"));
    await operator.sees("Night Watch, rank 2", operator.region("Society"));
    await operator.sees(`Blocks${ann.name}`, operator.region("Society"));
    await operator.follow(ann.name, operator.region("Society"));
    await operator.sees(`Friends${bob.name}`, operator.region("Society"));
  });

  await t.test("a chest, a score and an event for the webhook", async () => {
    const { money } = bob.client.mirror.inventory;
    await bob.client.call("C_ChatReq", { channel: "ZONE", text: "tithe" });
    await bob.client.waitUntil(({ inventory }) => inventory.money === money - 7);
    await operator.goTo("Society");
    await openTab(operator, "Chests");
    await operator.row("Chests", "temple", "Money 7").waitFor();
    await openTab(operator, "Leaderboards");
    await operator.row("Hunters", bob.name, "2.5").waitFor();
    await openTab(operator, "Webhook");
    await operator.sees("No webhook set");
    await operator.row("Backlog", "tithe", "<i>cheat</i>").waitFor();
    await assertNoMarkup(operator);
  });
  operator.assertNoProblems();
});

test("an admin writes to one and to all, and a retry sends nothing twice", async (t) => {
  const { client, name } = await newPlayer(t);
  const operator = await open(t, { expectedErrors: /ERR_FAILED.*\/api\/mail/ });
  const loseAnswer = (route) => route.fetch().then(() => route.abort());
  await operator.page.route("**/api/mail", loseAnswer, { times: 1 });
  await operator.find(name);
  const gift = { Subject: "Sorry", Text: "One\nTwo", Item: "Iron Ore (3001)", Count: "3" };
  await operator.attempt("Send letter", gift);
  await operator.sees("may or may not have been done", operator.dialog);
  await operator.click("Send letter", operator.dialog);
  await operator.page.locator("dialog").waitFor({ state: "detached" });
  const { letters } = await client.call("C_MailListReq");
  const received = letters.map(({ subject, text, items }) => [subject, text, items[0].quantity]);
  assert.deepEqual(received, [["Sorry", "One\nTwo", 3]]);

  await operator.goTo("Society");
  await operator.perform("Send to all", { Signed: "The Elder", Subject: "Feast", Money: "5" });
  // With those two, this is one letter more than a page.
  for (const [key, letters] of Object.entries({ a: 20, b: 20, c: PAGE - 41 })) {
    const items = [{ template: SWORD, count: letters * STACKS_A_LETTER }];
    await server.api("mail", { character: name, key, subject: "Arms", items });
  }
  await openTab(operator, "Chests");
  await operator.region("Chests").waitFor();
  await openTab(operator, "Letters");
  await operator.row("Letters to all", "Sent", "The Elder", "Feast", "Money 5").waitFor();

  await findBy(operator, "Reader", name);
  await operator.region("Letters to all").waitFor({ state: "detached" });
  await operator.click("Next");
  await operator.sees("Page 2");
  assert.equal(await operator.row("Letters", name).count(), 1);
  await operator.click("Previous");
  await operator.row("Letters", name, "Sorry").waitFor();
  operator.assertNoProblems();
});
