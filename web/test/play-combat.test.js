// The page draws each mechanic of combat, and lets a player use it.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { entityNamed, newPlayer } from "../../clients/js/test/support/players.js";
import { Server } from "../../clients/js/test/support/server.js";
import { launchBrowser } from "./browser.js";
import { Hero, PHONE } from "./hero.js";
import { quickWorld } from "./quick-world.js";

/** All that is drawn lasts for minutes, so that a slow machine sees it. */
const SPELLS = {
  long_meteor: "ground = true\nrange = 8\nradius = 2\ncast_seconds = 600\ndamage = 1",
  wide_sweep: "cone = 90\nrange = 12\ndamage = 7\ncooldown_seconds = 600",
  long_drain: "range = 20\ndamage = 1\nchannel = { every_seconds = 100, seconds = 600 }",
  slow_bolt: "range = 20\ndamage = 1\nprojectile_speed = 0.02",
  hex: `range = 20\nstun_seconds = 600\nroot_seconds = 600\nsilence_seconds = 600
over_time = { damage = 1, every_seconds = 100, seconds = 600 }`,
  crack: "range = 20\nbuff = { armour = -1 }\nbuff_seconds = 600\nmax_stacks = 5",
  big_ward: "shield = { amount = 500, seconds = 600 }",
  call_pup: 'pet = "Pup"',
  wild_ride: 'mount = { name = "Pony", speed = 10 }',
};
const BOSS_SPELL = "[spell.doom_ray]\nline = 2\nrange = 20\ncast_seconds = 600\ndamage = 1";
const NPCS = `
[npc.Pup]
stats = { health = 5000 }
weapons = [{ attack = 3 }]
speed = 15

[npc.Post]
hostile = true
stats = { health = 5000 }

[npc.Statue]
hostile = true
stats = { health = 5000 }
weapons = [{ attack = 1, range = 0.5 }]
speed = 0
ai = "boss"

# An enemy by its faction alone.
[npc.Warlock]
faction = "outlaws"
stats = { health = 5000 }
spells = [{ spell = "doom_ray" }]
sight = 20
ai = "boss"
`;
const meeting = (npc) =>
  `title "Meet the ${npc}" then spawn_oku ship 1 ${npc} near_user 3 0 insys town then kill_spawned`;

const FIRE_BOMB = 1003;
const [AIM, DANGER] = ["rgba(124, 224, 255, 0.2)", "rgba(255, 60, 50, 0.2)"];
const [METEOR, PROJECTILE, SADDLE] = ["rgba(255, 120, 50, 0.2)", "#fffdf0", "#b8403c"];

let server, browser;
before(async () => {
  const spells = Object.entries(SPELLS).map(
    ([name, keys]) => `[spell.${name}]\nlevel = 1\n${keys}`,
  );
  server = await Server.start(
    quickWorld({
      "combat.toml": [...spells, BOSS_SPELL].join("\n\n"),
      "npcs.toml": NPCS,
      "quests/post.xmq": meeting("Post"),
      "quests/statue.xmq": meeting("Statue"),
      "quests/warlock.xmq": meeting("Warlock"),
    }),
  );
  browser = await launchBrowser();
});
after(() => Promise.all([browser?.close(), server?.stop()]));

/** A hero with this NPC three tiles to the east, as its nearest enemy. */
async function enterFacing(t, name, npc, options) {
  const hero = await Hero.enter(t, browser, server.pageUrl, name, options);
  await hero.watchCanvases();
  await hero.open("Quests");
  await hero.click(`Accept: Meet the ${npc}`);
  await hero.draws(npc);
  await hero.page.keyboard.press("Escape");
  return hero;
}

const cast = (hero, spell) =>
  hero.click(`Cast ${spell}`, hero.page.getByRole("navigation", { name: "Actions" }));
const effect = (hero, frame, name) => hero.region(frame).getByRole("img", { name }).waitFor();

test("spells are aimed with the mouse, and show casts, cooldowns, projectiles and effects", async (t) => {
  const hero = await enterFacing(t, "Mage", "Post");
  const { page } = hero;
  await cast(hero, "Wide Sweep");
  await hero.draws(AIM);
  await page.mouse.click(780, 382);
  await hero.draws("7");
  await hero.sees(/^(9:\d\d|10:00)$/, hero.button("Cast Wide Sweep"));

  await cast(hero, "Slow Bolt");
  await hero.draws(PROJECTILE);
  await cast(hero, "Hex");
  for (const kind of ["Stunned", "Rooted", "Silenced", "Damage over time"]) {
    await effect(hero, "Target", `Hex: ${kind}`);
  }
  await cast(hero, "Crack");
  await effect(hero, "Target", "Crack: Weakened");
  await cast(hero, "Crack");
  await effect(hero, "Target", "Crack × 2: Weakened");
  await cast(hero, "Big Ward");
  await effect(hero, "You", "Big Ward: Absorbs 500 more");
  await hero.sees(/^(9:\d\d|10:00)$/, hero.region("You"));

  await cast(hero, "Long Drain");
  await hero.sees("Long Drain", hero.region("Your cast").locator(".channel"));
  await page.keyboard.press("a");
  await hero.hears("Long Drain was interrupted");
  hero.assertNoProblems();
});

test("an enemy faction's cast has a bar and a telegraph, and a finger aims a spell and an item", async (t) => {
  const hero = await enterFacing(t, "Scout", "Warlock", PHONE);
  await hero.draws("Doom Ray");
  await hero.draws(DANGER);
  await cast(hero, "Crack");
  await hero.sees("Doom Ray", hero.region("Target"));
  await hero.sees("Outlaws", hero.region("Target"));
  await cast(hero, "Hex");
  await hero.draws("Interrupted");

  await server.api("grant", { character: hero.name, key: "bombs", template: FIRE_BOMB, count: 2 });
  await hero.button("Bag").tap();
  await hero.item("Fire Bomb × 2").tap();
  await hero.page.getByRole("menuitem", { name: "Use" }).tap();
  await hero.sees("Choose where to aim Fire Bomb");
  await hero.page.touchscreen.tap(280, 400);
  await hero.button("Bag").tap();
  await hero.item("Fire Bomb").waitFor();

  await hero.button("Spells").tap();
  await hero.button("Cast Long Meteor", hero.region("Spells")).tap();
  await hero.sees("Choose where to aim Long Meteor");
  await hero.page.touchscreen.tap(280, 400);
  await hero.sees("Long Meteor", hero.region("Your cast"));
  await hero.draws(METEOR);
  hero.assertNoProblems();
});

test("a hit that could never be returned is shown as evaded", async (t) => {
  const hero = await enterFacing(t, "Sniper", "Statue");
  await cast(hero, "Wide Sweep");
  // The key again aims at the nearest enemy, for a player without a pointer.
  await hero.page.keyboard.press(
    await hero.button("Cast Wide Sweep").getAttribute("aria-keyshortcuts"),
  );
  await hero.draws("Evaded");
  hero.assertNoProblems();
});

test("a pet takes orders, and a mount is ridden", async (t) => {
  const hero = await enterFacing(t, "Rider", "Post");
  const witness = await newPlayer(t, server.url);
  const companions = hero.region("Companions");
  await hero.open("Spells");
  await hero.click("Cast Wild Ride", hero.region("Spells"));
  await hero.draws(SADDLE);
  await witness.waitUntil((mirror) => entityNamed(mirror, "Rider")?.status?.mount === "Pony");
  await hero.click("Dismount");
  await hero.button("Dismount").waitFor({ state: "hidden" });

  await hero.click("Cast Call Pup", hero.region("Spells"));
  await hero.click("Attack", companions);
  await hero.sees(/^4\d{3} \/ 5000$/, hero.region("Target"));
  await hero.watchToasts();
  await hero.click("Heel", companions);
  await hero.wasTold("keeps out of fights");
  await hero.click("Assist", companions);
  await hero.wasTold("joins your fights");
  await hero.click("Dismiss", companions);
  await companions.waitFor({ state: "hidden" });
  assert.equal(await hero.button("Dismiss").count(), 0);
  hero.assertNoProblems();
});
