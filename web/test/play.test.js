// The page that the binary serves, played in a real browser.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Proxy } from "../../clients/js/test/support/proxy.js";
import { Server } from "../../clients/js/test/support/server.js";
import { launchBrowser } from "./browser.js";
import { Hero } from "./hero.js";

let server, browser;
before(async () => {
  server = await Server.start();
  browser = await launchBrowser();
});
after(() => Promise.all([browser?.close(), server?.stop()]));

const enter = (t, name, options) => Hero.enter(t, browser, server.pageUrl, name, options);

test("two players see each other, drink a potion, trade, and cross a portal", async (t) => {
  const [ann, bob] = [await enter(t, "Ann"), await enter(t, "Bob")];
  for (const [hero, other] of [
    [ann, bob],
    [bob, ann],
  ]) {
    await hero.open("Nearby");
    await hero.sees(other.name, hero.region("Nearby"));
  }

  const markup = `<img src=x onerror="alert(1)"><b>bold</b>`;
  await ann.say(markup);
  await bob.sees(`Ann: ${markup}`, bob.region("Chat"));
  assert.equal(await bob.region("Chat").locator("img, bdi *").count(), 0);
  await bob.say("/w Ann psst");
  await ann.sees("[Whisper] Bob: psst");

  await ann.open("Bag");
  await ann.click("Test Potion × 10");
  await ann.page.getByRole("menuitem", { name: "Use" }).click();
  await ann.item("Test Potion × 9").waitFor();

  await ann.click("Trade: Bob");
  await bob.click("Accept");
  await ann.item("Iron Ore × 3").dragTo(ann.page.getByRole("group", { name: "You offer" }));
  await bob.button("Iron Ore × 3", bob.page.getByRole("group", { name: "Ann offers" })).waitFor();
  await bob.page.getByLabel("Money to offer").fill("25");
  await bob.page.keyboard.press("Enter");
  await ann.sees(/^25$/, ann.region("Trade"));
  await ann.click("Lock offer");
  await bob.sees("Locked", bob.region("Trade"));
  await bob.click("Lock offer");
  for (const hero of [ann, bob]) await hero.click("Confirm");
  await Promise.all([ann.hasMoney(125), bob.hasMoney(75), bob.sees("You receive 3 × Iron Ore.")]);
  assert.equal(await ann.item("Iron Ore × 3").count(), 0);

  await ann.visit("Invite: Bob");
  await bob.click("Accept");
  await ann.sees("Bob", ann.region("Party"));

  await ann.click("Travel: Forest");
  await ann.sees("Forest", ann.region("Map"));
  await bob.sees("far away", bob.region("Party"));
  await bob.visit("Travel: Forest");
  await bob.sees("Forest", bob.region("Map"));
  await ann.sees("Bob", ann.region("Nearby"));
  for (const hero of [ann, bob]) hero.assertNoProblems();
});

test("the tutorial can be played through", async (t) => {
  const hero = await enter(t, "Pupil", { watchesReel: true });
  await hero.goal("Talk to Elder").click();
  await hero.goal("Equip").click();
  await hero.item("Short Sword").dragTo(hero.page.locator(".worn .slot").first());
  await hero.goal("Craft").click();
  await hero.click("Craft Iron Ingot");
  await hero.goal("Go to training yard").click();
  await hero.open("Nearby");
  const secondRat = hero.button("Attack: Rat").nth(1);
  await secondRat.click();
  await secondRat.waitFor({ state: "detached" });
  await hero.page.keyboard.press("1");
  await hero.goal("Talk to Elder").click();
  await hero.item("Leather Cap").waitFor();
  await hero.button("Cast Fire Bolt").waitFor();

  await hero.visit("Talk: Elder");
  await hero.click("Accept", hero.region("Talk").locator(".entry", { hasText: "Winter Coats" }));
  await hero.goal("Winter Coats").waitFor();
  hero.assertNoProblems();
});

test("items can be bought, sold, split, upgraded, banked, looted, repaired and dropped", async (t) => {
  const hero = await enter(t, "Shopper");
  await hero.visit("Shop: Smith");
  await hero.click("Buy Dagger");
  await hero.hasMoney(85);
  await hero.item("Dagger").dragTo(hero.page.getByText("Drag an item here to sell it"));
  await hero.hasMoney(91);

  await hero.page.keyboard.down("Shift");
  await hero.item("Test Potion × 10").dragTo(hero.page.locator(".carried .slot").last());
  await hero.page.keyboard.up("Shift");
  await hero.answerQuantity(4);
  await hero.item("Test Potion × 6").waitFor();

  await hero.open("Crafting");
  await hero.click("Upgrade Short Sword");
  await hero.item("Short Sword +1").waitFor();

  await hero.visit("Open: Bank");
  await hero.item("Test Potion × 4").dragTo(hero.region("Bank").locator(".slot").first());
  await hero.button("Test Potion × 4", hero.region("Bank")).click({ button: "right" });
  await hero.item("Test Potion × 10").waitFor();

  await hero.visit("Open: Supply Crate");
  await hero.click("Take all");
  await hero.item("Leather Cap").waitFor();

  await hero.visit("Shop: Smith");
  await hero.click("Repair Leather Cap");
  await hero.button("Repair Leather Cap").waitFor({ state: "detached" });

  await hero
    .item("Iron Ore × 3")
    .dragTo(hero.page.locator("#world"), { targetPosition: { x: 760, y: 200 } });
  await hero.answerQuantity(1);
  await hero.item("Iron Ore × 2").waitFor();
  // The bag's news comes with the reply, and the loot only with a later update.
  await hero.open("Nearby");
  await hero.button("Open: Iron Ore").waitFor();
  await hero.seesStillWorld();
  // The loot lies at the player's feet, just below the middle of the screen.
  await hero.page.mouse.click(640, 372);
  await hero.click("Take");
  await hero.item("Iron Ore × 3").waitFor();
  hero.assertNoProblems();
});

test("a quick start walks by keys, and outlasts a cut and a reload", async (t) => {
  const proxy = await Proxy.start(server);
  t.after(() => proxy.stop());
  const expectedErrors =
    /WebSocket connection to .* failed|establish a connection|net::ERR_.*icons\.svg/;
  const hero = await Hero.arrive(t, browser, proxy.pageUrl, { expectedErrors, paints: true });
  const { page } = hero;
  await hero.click("Quick start");
  await hero.skipReel();
  await hero.goal("Talk to Elder").waitFor();
  await hero.seesPicture();
  const name = await hero.region("You").getByRole("heading").textContent();

  await hero.open("Messages");
  const login = await hero
    .region("Messages")
    .getByText(/"password"/)
    .textContent();
  assert.match(login, /"password":"•+"/);
  assert.match(await hero.region("Messages").textContent(), /"resumeToken":"•+"/);

  proxy.isDown = true;
  proxy.cut();
  await hero.sees("Reconnecting");
  await page.keyboard.press("2");
  proxy.isDown = false;
  await page.getByText("Reconnecting").waitFor({ state: "hidden" });
  await hero.open("Bag");
  await hero.item("Test Potion × 9").waitFor();

  await page.reload();
  await hero.sees(name, hero.region("You"));
  await page.keyboard.down("d");
  await hero.sees("Forest", hero.region("Map"));
  await page.keyboard.up("d");

  await hero.click("Log out");
  await hero.click("Log out", page.getByRole("dialog"));
  await hero.button(`Continue as ${name}`).waitFor();
  hero.assertNoProblems();
});
