// Mail, the market, guilds, friends and leaderboards, in the page. One of the two has a phone.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Server } from "../../clients/js/test/support/server.js";
import { launchBrowser } from "./browser.js";
import { Hero, PHONE } from "./hero.js";
import { quickWorld } from "./quick-world.js";

const MARKUP = "<img src=x><b>hi</b>";
const SCORES = `zone.on("deposited", function(event)
	event.player:exchange({ reason = "gift", scores = { Hunters = 1 } })
end)`;

let server, browser;
before(async () => {
  server = await Server.start(quickWorld({ "scripts/gifts.luau": SCORES }));
  browser = await launchBrowser();
});
after(() => Promise.all([browser?.close(), server?.stop()]));

const goods = (hero) => hero.page.getByRole("group", { name: "Your goods" });

async function mail(ann, bob) {
  await ann.visit("Use: Mailbox");
  await ann.tab("Write");
  await ann.fill({ To: "Bob", Subject: MARKUP, Text: `${MARKUP}\nwasd`, "Cash on delivery": 7 });
  await ann.pick("Test Potion × 10", "Attach", goods(ann));
  await ann.answerQuantity(2);
  await ann.button("Test Potion × 2").waitFor();
  await ann.sees("Postage: 1");
  await ann.click("Send letter");

  await bob.page.getByRole("img", { name: "New mail" }).waitFor();
  await bob.visit("Use: Mailbox");
  await bob.region("Mail").getByRole("button", { name: MARKUP }).click();
  await bob.sees(`${MARKUP} wasd`, bob.region("Mail"));
  assert.equal(await bob.page.locator("article img, article bdi *").count(), 0);
  await bob.click("Pay and take");
  await bob.sees("Pay 7 to Ann?");
  await bob.agree("Pay");
  await bob.hears("You receive 2 × Test Potion.");

  await ann.tab("Inbox");
  await ann.page.getByRole("button", { name: `Paid: ${MARKUP}` }).click();
  await ann.click("Take");
  await ann.hears("You receive 7 coins.");
}

async function market(ann, bob) {
  await Promise.all([ann.visit("Use: Market"), bob.visit("Use: Market")]);
  await ann.tab("Sell");
  await ann.pick("Short Sword", "Sell", goods(ann));
  await ann.fill({ "Price for the lot": 21 });
  await ann.sees("Deposit (2%): 1,");
  await ann.sees("Tax (5%): 2, which leaves 19");
  await ann.click("Put on the market");
  await ann.hears("Short Sword is on the market.");

  await bob.fill({ Name: "sword" });
  await bob.click("Search");
  await bob.click("Buy: Short Sword");
  await bob.agree("Buy");
  await bob.hears("You receive 1 × Short Sword.");

  await ann.tab("Mine");
  await ann.field("Item to order").selectOption("Iron Ore");
  await ann.fill({ Units: 2, "Price each": 5 });
  await ann.click("Place order");
  await ann.button("Cancel order: 2 × Iron Ore").waitFor();
  await bob.tab("Orders");
  await bob.click("Fill order: 2 × Iron Ore");
  await bob.agree("Sell");
  await bob.hears("You receive 9 coins.");
}

async function guild(ann, bob) {
  await Promise.all([ann.visit("Use: Guild Hall"), bob.visit("Use: Guild Hall")]);
  await ann.fill({ "Name of the new guild": "Night Watch" });
  await ann.click("Found");
  await ann.fill({ "Character to invite": "Bob" });
  await ann.click("Invite", ann.region("Social"));
  await bob.click("Accept");
  await ann.click("Set message");
  await ann.fill({ "For all members": MARKUP });
  await ann.agree("Save");
  await bob.sees(MARKUP, bob.region("Social"));
  await bob.hears(`Message of the day: ${MARKUP}`);
  assert.equal(await bob.page.locator("#hud img, #hud bdi *").count(), 0);
  await ann.say("/gu Welcome");
  await bob.hears("[Guild] Ann: Welcome");

  await bob.tab("Vault");
  await bob.pick("Iron Ore", "Deposit", goods(bob));
  await bob.sees("Bob put in Iron Ore");
  await ann.tab("Vault");
  await ann.pick("Iron Ore", "Withdraw", ann.page.getByRole("group", { name: "In the vault" }));
  await ann.sees("Ann took Iron Ore");
}

async function contacts(ann, bob) {
  await ann.tab("Leaderboards");
  await ann.page.getByRole("row", { name: "Bob" }).waitFor();

  await Promise.all([ann.tab("Friends"), bob.tab("Friends")]);
  await bob.fill({ Character: "Ann" });
  await bob.click("Add friend");
  await ann.click("Accept: Bob");
  const friend = (presence) =>
    ann.region("Social").locator(".person:visible", { hasText: `Bob${presence}` });
  await friend("Online").waitFor();
  await bob.click("Log out");
  await bob.agree("Log out");
  await friend("Offline").waitFor();
}

async function block(ann, bob) {
  await bob.open("Social");
  await bob.tab("Friends");
  await bob.fill({ Character: "Ann" });
  await bob.click("Block");
  await bob.button("Unblock: Ann").waitFor();
  await ann.watchToasts();
  await ann.say("/w Bob Hello");
  await ann.wasTold(/block/);
  await bob.click("Unblock: Ann");
  await bob.button("Unblock: Ann").waitFor({ state: "detached" });
}

test("two players write, deal, share a guild, block and befriend each other", async (t) => {
  const heroes = await Promise.all([
    Hero.enter(t, browser, server.pageUrl, "Ann"),
    Hero.enter(t, browser, server.pageUrl, "Bob", PHONE),
  ]);
  for (const part of [mail, market, guild, block, contacts]) await part(...heroes);
  for (const hero of heroes) hero.assertNoProblems();
});
