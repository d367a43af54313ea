// The demo's scripted dungeon, played in a real browser while its script is edited.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Server } from "../../clients/js/test/support/server.js";
import { launchBrowser } from "./browser.js";
import { Operator } from "./console-operator.js";
import { Hero } from "./hero.js";

const SCRIPT = "scripts/crypt.luau";

let server, browser;
before(async () => {
  // So that the hero lives, however long a slow machine takes over a reload.
  const sturdy = (text) => text.replace("health_regen = 1\n", "health_regen = 30\n");
  server = await Server.start({ "combat.toml": sturdy });
  browser = await launchBrowser();
});
after(() => Promise.all([browser?.close(), server?.stop()]));

test("the crypt is played through, across a reload in mid-fight", async (t) => {
  const hero = await Hero.enter(t, browser, server.pageUrl, "Ann");
  await hero.open("Bag");
  await hero.click("Short Sword");
  await hero.page.getByRole("menuitem", { name: "Equip" }).click();
  await hero.visit("Travel: Crypt");
  await hero.visit("Use: Lever");
  await hero.hears("Ann pulls the lever");
  // The middle of the map is just inside the hall.
  await hero.page.locator("#minimap").click();
  await hero.hears("wave 1 of 2");

  await server.edit(SCRIPT, (text) => text.replace("Rise, and stand", "Up, and stand"));
  await server.admin("reload");
  await hero.hears("wave 2 of 2");
  await hero.visit("Attack: Bone King");
  await hero.hears("Up, and stand by your king!");
  await server.edit(SCRIPT, (text) => `${text}\n-- An edit between two phases.\n`);
  await server.admin("reload");
  await hero.hears("I will not lie down again!");
  await hero.hears("World first: the Bone King has fallen to Ann.");
  await hero.hears("You receive 1 × Bone Crown");
  for (const once of [/wave 2 of 2/, /stand by your king/]) {
    assert.equal(await hero.region("Chat").getByText(once).count(), 1);
  }
  hero.assertNoProblems();
});

test("the console shows a script's cost and its error as text, and calls a command", async (t) => {
  const markup = `<img src=x onerror="alert(1)">`;
  await server.edit(
    "scripts/server/commands.luau",
    (text) => `server.on_call("fail", function(text) error(text) end)\n${text}`,
  );
  await server.admin("reload");
  await assert.rejects(server.admin("call", "fail", markup));

  const operator = await Operator.open(t, browser, `http://${server.addresses.admin}/`);
  await operator.goTo("Scripts");
  await operator.row("Scripts", SCRIPT).waitFor();
  await operator.sees("scripts/server/commands.luau:1", operator.region("Errors"));
  await operator.sees(markup, operator.region("Errors"));
  await operator.click("Call a command");
  await operator.dialog.getByLabel("Name").fill("first");
  await operator.click("Call", operator.dialog);
  await operator.sees(/^Ann$|Nobody has felled/);
  operator.assertNoProblems();
});
