// The playable page on a launch day: the queue, closed doors, names of any script, and reports.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { newPlayer } from "../../clients/js/test/support/players.js";
import { Server, withAccounts } from "../../clients/js/test/support/server.js";
import { launchBrowser } from "./browser.js";
import { Operator } from "./console-operator.js";
import { Hero } from "./hero.js";

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser?.close());

async function start(t, edits) {
  const server = await Server.start(edits);
  t.after(() => server.stop());
  return server;
}

const visit = (t, server) => Hero.arrive(t, browser, server.pageUrl);

test("a full world shows the place in line, which can be left, and then lets in", async (t) => {
  const server = await start(t, withAccounts("max_online = 1"));
  const first = await newPlayer(t, server.url);
  const [ann, bob] = [await visit(t, server), await visit(t, server)];
  await ann.click("Quick start");
  await ann.sees("number 1 of 1");
  await bob.click("Quick start");
  await bob.sees("number 2 of 2");
  const operator = await Operator.open(t, browser, `http://${server.addresses.admin}/`);
  await operator.sees(/^Login queue2$/);

  await ann.click("Leave the queue");
  await ann.button("Quick start").waitFor();
  await bob.sees("number 1 of 1");
  await first.close();
  await bob.skipReel();
  await bob.region("You").waitFor();
  for (const user of [ann, bob, operator]) user.assertNoProblems();
});

test("an old build is shown the operator's message as written", async (t) => {
  const message = "iOS players: update at https://example.invalid/get";
  const server = await start(
    t,
    withAccounts(`min_client_build = 2\nold_client_message = "${message}"`),
  );
  const hero = await visit(t, server);
  await hero.click("Quick start");
  await hero.page.getByText(message, { exact: true }).waitFor();
  hero.assertNoProblems();
});

test("a renamed guest outlasts maintenance, and goes on as the same hero", async (t) => {
  const server = await start(t);
  const hero = await visit(t, server);
  await hero.click("Quick start");
  await hero.skipReel();
  await hero.goal("Talk to Elder").waitFor();
  const character = await hero.region("You").getByRole("heading").textContent();
  await server.api("rename", { character, name: "Juniper" });
  await hero.sees("Juniper", hero.region("You"));

  const message = "Back at <b>noon</b>";
  await server.api("maintenance", { on: true, message, kick: true });
  await hero.sees(message);
  await hero.click("Back to the start");
  await hero.click("Continue as Juniper");
  await hero.sees(message, hero.page.getByRole("alert"));
  await server.api("maintenance", { on: false });
  await hero.click("Continue as Juniper");
  await hero.sees("Juniper", hero.region("You"));
  assert.equal((await server.api("account?name=Juniper")).characters.length, 1);
  hero.assertNoProblems();
});

test("names of any script play, whisper, invite and report", async (t) => {
  const server = await start(t);
  const enter = (name, account) => Hero.enter(t, browser, server.pageUrl, name, { account });
  const [li, lakshmi] = [await enter("李明", "liming"), await enter("लक्ष्मी", "lakshmi")];
  await li.say("/w लक्ष्मी hello");
  await lakshmi.sees("[Whisper] 李明: hello");
  await lakshmi.say("/w 李明\u3000buy gold");
  await li.sees("[Whisper] लक्ष्मी: buy gold");

  await li.click("लक्ष्मी", li.region("Chat"));
  await li.page.getByRole("menuitem", { name: "Report" }).click();
  await li.page.getByLabel("What happened").fill("sells gold");
  await li.click("Send report");
  await li.sees("You have reported लक्ष्मी.");

  await lakshmi.say("/report Nobody told on me");
  await lakshmi.click("Send report");
  await lakshmi.sees(/\w/, lakshmi.page.getByRole("dialog").getByRole("alert"));
  await lakshmi.page.getByLabel("Player to report").fill("李明");
  await lakshmi.click("Send report");
  await lakshmi.sees("You have reported 李明.");
  const { reports } = await server.api("reports?state=open");
  assert.deepEqual(
    reports.map(({ accused, text }) => `${accused} ${text}`),
    ["लक्ष्मी sells gold", "李明 told on me"],
  );

  await lakshmi.open("Nearby");
  await lakshmi.page.getByLabel("Name to invite").fill("李明");
  await lakshmi.click("Invite to party");
  await li.sees("लक्ष्मी invites you to a party.");

  // Unless the name is isolated, a name written right to left takes a number after it along.
  await server.api("rename", { character: "李明", name: "שלום" });
  await li.sees("שלום", li.region("You"));
  await li.say("/z 100 coins");
  const line = lakshmi.region("Chat").locator("p", { hasText: "100 coins" });
  const [name, text] = [line.getByText("שלום"), line.getByText("100 coins")];
  assert.ok((await name.boundingBox()).x < (await text.boundingBox()).x);
  for (const hero of [li, lakshmi]) hero.assertNoProblems();
});
