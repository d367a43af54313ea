// What once went wrong for players of the page: shops, chat, trades, the title, figures and news.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { entityNamed, newPlayer, POTION } from "../../clients/js/test/support/players.js";
import { Server } from "../../clients/js/test/support/server.js";
import { BROWSER, launchBrowser } from "./browser.js";
import { Hero, PHONE } from "./hero.js";
import { quickWorld } from "./quick-world.js";

/** The second step never works, and two failures break a sword. */
const UPGRADES =
  "[[upgrade]]\nmoney = 5\n\n[[upgrade]]\nmoney = 10\nchance = 0.000000001\nwear = 25\n";
const THUMB_PIXELS = 44;

let server, browser;
before(async () => {
  const recipes = (text) => text.slice(0, text.indexOf("[[upgrade]]")) + UPGRADES;
  server = await Server.start({ ...quickWorld(), "recipes.toml": recipes });
  browser = await launchBrowser();
});
after(() => Promise.all([browser?.close(), server?.stop()]));

const enter = (t, name, options) => Hero.enter(t, browser, server.pageUrl, name, options);

let grants = 0;
const grant = (hero, template, count) =>
  server.api("grant", { character: hero.name, key: `gift-${++grants}`, template, count });

/** Two clicks, which may leave time for the server to answer the first. */
async function doubleClick({ page }, element, firstIsDone) {
  await element.click();
  await firstIsDone?.();
  if (BROWSER === "firefox") {
    // WebDriver counts clicks only within one command, so the second is made in the page.
    await page.evaluate(() => {
      const under = [...document.querySelectorAll(":hover")].at(-1);
      for (const type of ["click", "dblclick"]) {
        under.dispatchEvent(new MouseEvent(type, { detail: 2, bubbles: true, cancelable: true }));
      }
    });
  } else {
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  }
}

test("u1 a double click pays once, and a sale can be undone", async (t) => {
  const hero = await enter(t, "Hasty");
  await grant(hero, 3001, 3);
  await hero.open("Bag");
  await hero.open("Crafting");
  await hero.item("Iron Ore × 6").waitFor();
  await doubleClick(hero, hero.button("Craft Iron Ingot"), () => hero.item("Iron Ingot").waitFor());
  await doubleClick(hero, hero.button("Upgrade Short Sword"), () => hero.hasMoney(95));
  await hero.visit("Shop: Smith");
  await doubleClick(hero, hero.button("Buy Dagger"), () => hero.hasMoney(80));

  await hero.item("Short Sword +1").click({ button: "right" });
  await hero.hasMoney(90);
  await doubleClick(hero, hero.item("Dagger"));
  await hero.hasMoney(96);
  await hero.button("Buy back Dagger").waitFor();
  await hero.click("Buy back Short Sword +1");
  await hero.item("Short Sword +1").waitFor();
  await hero.hasMoney(86);
  await hero.item("Iron Ore × 3").waitFor();
  hero.assertNoProblems();
});

test("u2 a price that changes under an open shop is refused, and then shown", async (t) => {
  const hero = await enter(t, "Thrifty");
  const edit = async (file, from, to) => {
    await server.edit(file, (text) => text.replace(from, to));
    await server.admin("reload");
  };
  await hero.watchToasts();
  await hero.visit("Shop: Provisioner");
  await hero.click("Buy Sunleaf");
  await edit("vendors.toml", "3003, price = 2", "3003, price = 37");
  await hero.answerQuantity(1);
  await hero.wasTold("The price has just changed");
  await hero.sees(/^37$/, hero.region("Vendor"));

  await hero.watchToasts();
  await hero.choose("Test Potion × 10", "Sell");
  await edit("items.csv", "Test Potion,99,1,1,30,,,,2", "Test Potion,99,1,1,30,,,,1");
  await hero.answerQuantity(3);
  await hero.wasTold("The price has just changed");

  await hero.click("Buy Sunleaf");
  await hero.answerQuantity(1);
  await hero.hasMoney(63);
  await hero.item("Test Potion × 10").waitFor();
  hero.assertNoProblems();
});

test("u3 a command works or is refused, and is never said", async (t) => {
  const hero = await enter(t, "Quiet");
  const [friend, bystander] = [await newPlayer(t, server.url), await newPlayer(t, server.url)];
  await server.api("rename", { character: friend.mirror.me.name, name: "José" });
  await friend.waitUntil(({ me }) => me.name === "José");
  const [whispered, overheard] = [[], []];
  friend.on("S_Chat", ({ channel, text }) => channel === "WHISPER" && whispered.push(text));
  bystander.on("S_Chat", ({ text }) => overheard.push(text));

  const commands = ["/w José", "/W josé", "/whisper José", " /tell José", "／w José"];
  for (const [index, command] of commands.entries()) {
    await hero.say("/s");
    await hero.say(`${command} secret ${index}`);
    await hero.hears(`secret ${index}`);
  }
  await hero.say("/s");
  for (const line of ["/wisper José secret", "/w", "//secret"]) {
    await hero.say(line);
    await hero.hears(`Not sent: ${line.split(" ")[0]} is`);
  }
  await hero.page.getByLabel("Message", { exact: true }).fill("/party secret");
  await hero.page.keyboard.press("Enter");
  // With no party to hear it, the line comes back to be mended.
  await hero.page.waitForFunction(() => document.getElementById("chat-text").value === "secret");
  await hero.say("/ZONE hello");
  await bystander.waitUntil(() => overheard.length > 0);
  await friend.waitUntil(() => whispered.length === commands.length);
  assert.deepEqual(overheard, ["hello"]);
  hero.assertNoProblems();
});

test("u4 typed money locks at once, and declining one invitation leaves the other", async (t) => {
  const hero = await enter(t, "Dealer");
  const [first, second] = [await newPlayer(t, server.url), await newPlayer(t, server.url)];
  const cardOf = ({ mirror }) =>
    hero.page.locator(".invitation", { hasText: `${mirror.me.name} wants` });
  for (const client of [first, second]) {
    const { entityId } = await client.waitUntil((mirror) => entityNamed(mirror, hero.name));
    await client.call("C_ActReq", { follow: entityId });
    await client.waitUntil((mirror) => {
      const [here, there] = [mirror.me, mirror.entities.get(entityId)].map((it) =>
        mirror.positionOf(it, client.serverTick),
      );
      return Math.hypot(here.x - there.x, here.y - there.y) < 2;
    });
    await client.call("C_TradeOpenReq", { entityId });
    await cardOf(client).waitFor();
  }
  await hero.watchToasts();
  await hero.click("Decline", cardOf(first));
  await hero.wasTold("The trade was cancelled");
  await hero.click("Accept", cardOf(second));

  await hero.page.getByLabel("Money to offer").fill("25");
  await hero.click("Lock offer");
  await second.waitUntil(({ trade }) => trade.theirs?.locked);
  assert.equal(second.mirror.trade.theirs.money, 25);
  hero.assertNoProblems();
});

test("u5 every quick start is kept, reloads lead back into the game, and a taken name is called so", async (t) => {
  const hero = await Hero.arrive(t, browser, server.pageUrl);
  const { page } = hero;
  const nameNow = () => hero.region("You").locator("h2 bdi").textContent();
  const logOut = async () => {
    await hero.click("Log out");
    await hero.click("Log out", page.getByRole("dialog"));
  };
  await hero.click("Quick start");
  const first = await nameNow();
  await logOut();
  await page.getByLabel("Account").fill(first);
  await page.getByLabel("Password").fill("another password");
  await hero.click("Register");
  await hero.sees("is taken", page.getByRole("alert"));
  await hero.click("Quick start with a new hero");
  const second = await nameNow();

  // The first reload's connection never opens, so the second comes while it is resuming.
  await page.addInitScript(() => {
    sessionStorage.loads = Number(sessionStorage.loads ?? 0) + 1;
    if (sessionStorage.loads === "1")
      window.WebSocket = class {
        OPEN = 1;
        constructor() {
          window.isResuming = true;
        }
        close() {}
      };
  });
  await page.reload();
  await page.waitForFunction(() => window.isResuming);
  await page.reload();
  assert.equal(await nameNow(), second);

  await logOut();
  await hero.button(`Continue as ${second}`).waitFor();
  await hero.click(`Continue as ${first}`);
  assert.equal(await nameNow(), first);
  hero.assertNoProblems();
});

test("u7 tooltips and the sheet are true, and a break has a warning and a word", async (t) => {
  const hero = await enter(t, "Reader");
  const [bag, tooltip] = [hero.region("Bag"), hero.page.getByRole("tooltip")];
  await hero.visit("Shop: Smith");
  await hero.reads(hero.button("Greatsword"), "+14 to 20 Attack");
  await hero.sees("Binds when equipped", tooltip);
  await hero.reads(hero.item("Test Potion × 10"), "Restores 30 health");
  assert.doesNotMatch(await tooltip.textContent(), /Range/);

  await hero.open("Crafting");
  await hero.reads(hero.item("Short Sword"), "Range 2");
  const attack = Number(/\+(\d+) Attack/.exec(await tooltip.textContent())[1]);
  await hero.choose("Short Sword", "Equip");
  await hero.sees(`Attack ${3 + attack}`, bag);
  await hero.click("Upgrade Short Sword");
  await hero.sees(`Attack ${4 + attack}`, bag);

  await hero.sees("Failing costs 25 durability");
  await hero.click("Upgrade Short Sword +1");
  await hero.hears("failed, and cost it 25 durability");
  await hero.sees("Failing breaks it");
  await hero.reads(hero.item("Short Sword +1"), /^Sells for 5$/);
  await hero.click("Upgrade Short Sword +1");
  await hero.click("Upgrade", hero.page.getByRole("dialog"));
  await hero.hears("Short Sword +1 has broken");
  await hero.sees(/^Attack 3$/, bag);

  await server.edit("combat.toml", (text) => text.replace("critical = 0", "critical = 11"));
  await server.admin("reload");
  await hero.sees("Critical 11", bag);
  hero.assertNoProblems();
});

test("u7 the hotbar's keys stay when an item runs out, and over a reload", async (t) => {
  const hero = await enter(t, "Thirsty");
  const hasKey = (label, key) =>
    hero
      .button(label)
      .and(hero.page.locator(`[aria-keyshortcuts="${key}"]`))
      .waitFor();
  await hasKey("Use Test Potion", "2");
  await grant(hero, 1002, 1);
  await hasKey("Use Greater Potion", "3");
  await server.api("revoke", { character: hero.name, key: "dry", template: POTION, count: 10 });
  await hero.hears("You part with 10 × Test Potion");
  await hero.page.reload();
  await hasKey("Use Test Potion", "2");
  await hasKey("Use Greater Potion", "3");

  await hero.open("Bag");
  await hero.choose("Greater Potion", "Set a key");
  await hero.page.getByLabel("Key", { exact: true }).selectOption("0: free");
  await hero.click("Set");
  await hasKey("Use Greater Potion", "0");
  await hero.page.keyboard.press("0");
  await hero.item("Greater Potion").waitFor({ state: "detached" });
  hero.assertNoProblems();
});

test("u8 a change of party, a mute and a teleport each have a notice", async (t) => {
  const hero = await enter(t, "Told");
  const [ann, bob] = [await newPlayer(t, server.url), await newPlayer(t, server.url)];
  const [annName, bobName] = [ann.mirror.me.name, bob.mirror.me.name];
  await ann.call("C_PartyInviteReq", { characterName: hero.name });
  await hero.click("Accept");
  await hero.hears(`You are in a party with ${annName}.`);
  await ann.call("C_PartyInviteReq", { characterName: bobName });
  await bob.call("C_PartyAcceptReq", { characterName: annName });
  await hero.hears(`${bobName} has joined the party.`);
  await ann.call("C_PartyLeaveReq");
  await hero.hears(`${annName} has left the party.`);
  await hero.hears("Told now leads the party.");
  await bob.call("C_PartyLeaveReq");
  await hero.hears("You are no longer in a party.");

  await server.api("mute", { character: hero.name, hours: 2 });
  await hero.hears("A moderator has muted you until");
  await server.api("unmute", { character: hero.name });
  await hero.hears("You can chat again.");
  await server.api("teleport", { character: hero.name, zone: "forest" });
  await hero.hears("A game master has moved you. You are now in Forest.");
  hero.assertNoProblems();
});

test("u9 on a phone, either way up, every control is large, on the screen and uncovered", async (t) => {
  const hero = await enter(t, "Thumb", PHONE);
  const { page } = hero;
  const assertPressable = async (selector) => {
    await page.evaluate(() =>
      Promise.allSettled(document.getAnimations().map((it) => it.finished)),
    );
    const faults = await page.locator(selector).evaluateAll(
      (controls, least) =>
        controls.map((control) => {
          const { x, y, width, height } = control.getBoundingClientRect();
          const corners = [
            [x + 6, y + 6],
            [x + width - 6, y + height - 6],
          ];
          const isClear = corners.every((corner) =>
            control.contains(document.elementFromPoint(...corner)),
          );
          return isClear && Math.min(width, height) > least - 1
            ? ""
            : control.outerText || control.ariaLabel;
        }),
      THUMB_PIXELS,
    );
    assert.deepEqual([...new Set(faults)], [""]);
  };
  const { width, height } = PHONE.viewport;
  for (const viewport of [{ width: height, height: width }, PHONE.viewport]) {
    await page.setViewportSize(viewport);
    await assertPressable("#hotbar button, #menu button:visible, #chat-toggle, #tracker button");
  }
  assert.ok((await hero.button("Bag").boundingBox()).y > height * 0.75);

  await hero.button("Nearby").tap();
  await hero.button("Shop: Smith").tap();
  await hero.button("Buy Short Sword").waitFor();
  await assertPressable("#menu button:visible, .carried button, [aria-label='Buy Short Sword']");
  // There is no hovering, so a tap shows the figures.
  await hero.button("Dagger").tap();
  await hero.sees("+2 to 4 Attack", page.getByRole("menu"));
  await hero.item("Short Sword").tap();
  await page.getByRole("menuitem", { name: "Sell" }).tap();
  await hero.hasMoney(110);
  hero.assertNoProblems();
});
