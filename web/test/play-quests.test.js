// Quests, dialogues, currencies and languages, in the page.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { entityNamed, newPlayer } from "../../clients/js/test/support/players.js";
import { Server } from "../../clients/js/test/support/server.js";
import { launchBrowser } from "./browser.js";
import { Hero } from "./hero.js";
import { quickWorld } from "./quick-world.js";

const QUESTS = {
  "quests/errands.xmq": `title "Errands" then given_by Elder
    then buy 1 Wooden_Shield
    then use 1 Test_Potion
    then cast 1 wave
    then enter lair
    then gather 1 Sunleaf
    then craft 1 greater_potion
    then talk_to Elder`,
  "quests/fork.xmq": `title "The Fork" then repeatable daily
    then time_limit 3000
    then escort Pilgrim
    then choose "Which way?"
    then option left "Go left"
    then reward money 7
    then option right "Go right"
    then time_limit 0.1
    then wait 3000
    then end_choice`,
};
const WATCH_TOKEN = 4001;
const NPCS = "\n[npc.Pilgrim]\nstats = { health = 5000 }\nspeed = 15";
const SPELLS = "[spell.wave]\nlevel = 1\nheal = 1";

let server, browser;
before(async () => {
  // No monster stops a walker, and nobody else picks the sunleaf.
  const peaceful = (text) =>
    text.replace(/, enemy_seen = "\w+"/g, "").replace('ai = "herbalist"\n', "") + NPCS;
  // Picking on would change the bag under the click that crafts.
  const scarce = (text) => text.replace("template = 3003\nunits = 3", "template = 3003\nunits = 1");
  const world = quickWorld({ ...QUESTS, "combat.toml": SPELLS });
  server = await Server.start({ ...world, "npcs.toml": (text) => scarce(peaceful(text)) });
  browser = await launchBrowser();
});
after(() => Promise.all([browser?.close(), server?.stop()]));

const enter = (t, name, options) => Hero.enter(t, browser, server.pageUrl, name, options);

test("u6 a giver and each goal are marked, and every step can be followed across zones", async (t) => {
  const hero = await enter(t, "Walker");
  const isMarked = async (sign) => {
    await hero.watchCanvases();
    for (const canvas of ["world", "minimap"]) await hero.draws(sign, canvas);
  };
  await isMarked("?");
  await hero.goal("Talk to Elder").click();
  await hero.region("Talk").waitFor();
  await isMarked("!");
  await hero.open("Quests");
  await hero.click("Go: Errands");
  await hero.click("Accept", hero.region("Talk").locator(".entry", { hasText: "Errands" }));
  await hero.goal(/Buy.*Shield/).click();
  await hero.click("Buy Wooden Shield");
  await hero.goal(/Use.*Potion/).click();
  await hero.goal(/Cast.*wave/i).click();
  // The lair is two portals away, and so is the town from there.
  await hero.goal(/lair/i).click();
  await hero.goal(/Sunleaf/).click();
  await hero.goal(/Craft.*potion/i).click();
  await hero.click("Craft Greater Potion");
  await hero.goal(/Errands.*Elder/).click();
  await hero.hears("Quest complete: Errands");
  hero.assertNoProblems();
});

test("a daily quest with an escort fails on its clock, is taken again, and ends on a choice", async (t) => {
  const hero = await enter(t, "Chooser");
  const [log, tracker] = [hero.region("Quests"), hero.region("Present quests")];
  await hero.open("Quests");
  await hero.sees("Daily", log.locator(".entry", { hasText: "The Fork" }));
  await hero.click("Accept: The Fork");
  await hero.sees(/Time left: (4\d|50):\d\d/, tracker);
  await hero.sees("Pilgrim · escort", hero.region("Companions"));
  assert.equal(await hero.button("Dismiss").count(), 0);
  await hero.click("Go right", tracker);
  await hero.hears("Quest failed: The Fork");

  await hero.click("Accept: The Fork");
  await hero.click("Go left", log);
  await hero.hears("You receive 7 coins");
  hero.assertNoProblems();
});

test("a dialogue is answered, and starts a quest", async (t) => {
  const hero = await enter(t, "Talker");
  await hero.visit("Talk: Trainer");
  await hero.click("What is the dummy for?");
  await hero.sees("never hits back", hero.region("Talk"));
  await hero.click("I see.");
  await hero.click("Teach me all you know.");
  await hero.open("Spells");
  await hero.button("Cast Frost Nova", hero.region("Spells")).waitFor();
  hero.assertNoProblems();
});

test("a currency buys and is traded, and an item shows its kind, rarity, level and maker", async (t) => {
  const hero = await enter(t, "Quarter");
  const tooltip = hero.page.getByRole("tooltip");
  await server.api("grant", { character: hero.name, key: "pay", template: WATCH_TOKEN, count: 9 });
  await hero.open("Bag");
  await hero.item("Watch Token × 9").waitFor();
  await hero.open("Crafting");
  await hero.click("Craft Iron Ingot");
  await hero.click("Craft Dagger");
  await hero.reads(hero.item("Dagger"), "Maker: Quarter");

  await hero.visit("Shop: Quartermaster");
  await hero.sees("6 Watch Token", hero.region("Vendor"));
  await hero.click("Buy Ember Blade");
  await hero.reads(hero.item("Ember Blade"), "Rare Sword");
  await hero.sees("Needs level 3", tooltip);

  const partner = await newPlayer(t, server.url);
  const { entityId } = await partner.waitUntil((mirror) => entityNamed(mirror, hero.name));
  await hero.visit(`Trade: ${partner.mirror.me.name}`);
  await partner.waitUntil(({ trade }) => trade?.state === "INVITED");
  await partner.call("C_TradeOpenReq", { entityId });
  await hero.region("Trade").waitFor();
  await hero.choose("Watch Token × 3", "Offer");
  await hero.answerQuantity(2);
  const offered = await partner.waitUntil(({ trade }) => trade.theirs.items[0]);
  assert.deepEqual([offered.templateId, offered.quantity], [WATCH_TOKEN, 2]);
  hero.assertNoProblems();
});

test("the world speaks the browser's language, until another is picked", async (t) => {
  const hero = await Hero.arrive(t, browser, server.pageUrl, { locale: "de-AT" });
  await hero.click("Quick start");
  await hero.sees("Stadt", hero.region("Map"));
  await hero.goal("Erste Schritte").waitFor();
  await hero.open("Help");
  await hero.page.getByLabel("Language").selectOption("English");
  await hero.goal("First Steps").waitFor();
  await hero.page.reload();
  await hero.button("Use Test Potion").waitFor();
  await hero.sees("Town", hero.region("Map"));
  hero.assertNoProblems();
});
