// The demo's 3D level and a fence, in the playable page and in the console.

import { after, before, test } from "node:test";
import { withFence } from "../../clients/js/test/support/fence.js";
import { newPlayer } from "../../clients/js/test/support/players.js";
import { Server } from "../../clients/js/test/support/server.js";
import { launchBrowser } from "./browser.js";
import { Operator } from "./console-operator.js";
import { Hero } from "./hero.js";
import { quickWorld, tameKeep } from "./quick-world.js";

/** In the tests' window, whose middle is half a metre north of the player's feet. */
const [PIXELS_A_METRE, MIDDLE] = [48, { x: 640, y: 360 }];
const FENCE_POST = "#94683e";

let server, browser;
before(async () => {
  [server, browser] = await Promise.all([
    Server.start({ ...quickWorld(), ...withFence, ...tameKeep }),
    launchBrowser(),
  ]);
});
after(() => Promise.all([browser?.close(), server?.stop()]));

test("clicks lead under the bridge, and up the tower onto its roof", async (t) => {
  const hero = await Hero.enter(t, browser, server.pageUrl, "Ann");
  await hero.watchCanvases();
  await hero.draws(FENCE_POST);

  let here;
  /** Waits until the page says so, and its camera has come to rest there. */
  async function standsAt([x, y, z]) {
    await hero.sees(new RegExp(`^${Math.floor(x)}, ${Math.floor(y)}, ${Math.round(z)} ·`));
    await hero.page.locator("body:not(.travelling)").waitFor();
    await hero.seesStillWorld();
    here = { x, y };
  }
  async function walkTo([x, y, z]) {
    const [across, down] = [x - here.x, y - here.y + 0.5].map((metres) => metres * PIXELS_A_METRE);
    await hero.page.mouse.click(MIDDLE.x + across, MIDDLE.y + down);
    await standsAt([x, y, z]);
  }

  await server.api("teleport", { character: "Ann", zone: "keep", at: [0.5, 0.5, 0] });
  await standsAt([0.5, 0.5, 0]);
  await walkTo([1.5, 4.5, -4]);
  // The same point as at first, where the bridge is now left out.
  await walkTo([0.5, 0.5, -4]);
  await walkTo([12.5, -1.5, 0]);
  await walkTo([14.5, 2.5, 3]);
  await walkTo([12.5, -1.5, 3.2]);
  hero.assertNoProblems();
});

test("the console teleports to a height, and shows the level one floor at a time", async (t) => {
  const client = await newPlayer(t, server.url);
  const { name } = client.mirror.me;
  const operator = await Operator.open(t, browser, `http://${server.addresses.admin}/`);
  await operator.find(name);
  await operator.perform("Teleport", { Zone: "keep", X: "0", Y: "0", Z: "-4" });
  await client.waitUntil((mirror) => mirror.positionOf(mirror.me).z < -3.5);
  const { zones } = await server.api("status");
  const { layer } = zones.findLast((it) => it.name === "keep" && it.players > 0);
  await operator.page.evaluate((hash) => (location.hash = hash), `#zone?name=keep&layer=${layer}`);

  const map = operator.region("Map");
  const ground = await map.locator("canvas").first().elementHandle();
  await operator.sees("0.0 m", map);
  const fromTheBridge = await ground.evaluate(
    (canvas) => new Promise((resolve) => requestAnimationFrame(() => resolve(canvas.toDataURL()))),
  );
  await map.getByRole("slider", { name: "Height" }).press("Home");
  await operator.page.waitForFunction(
    ([canvas, old]) => canvas.toDataURL() !== old,
    [ground, fromTheBridge],
  );
  const { x, y } = await operator.playerOnMap();
  await operator.page.mouse.move(x, y);
  await operator.sees(/player at -?0\.0, -?0\.0, -[34]\.\d/, map);
  operator.assertNoProblems();
});
