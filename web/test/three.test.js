// The three.js example, in Chromium with WebGL in software.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { entityNamed, newPlayer } from "../../clients/js/test/support/players.js";
import { REPOSITORY, Server } from "../../clients/js/test/support/server.js";
import { openPage } from "./browser.js";
import { launchChromium } from "./chromium.js";
import { quickWorld, tameKeep } from "./quick-world.js";
import { fewFrames } from "./thrift.js";

const ROOF = 3.2;
/** The mesh lies a little above the floor, and a body follows it to within 0.25 m. */
const NEAR = 0.35;

/** The keep is shared, so that another player needs no party to be seen. */
function world() {
  const edits = { ...quickWorld(), ...tameKeep };
  const quick = edits["world.toml"];
  edits["world.toml"] = (text) => quick(text).replace(/(keep\.gltf.*?)instanced = true/s, "$1");
  return edits;
}

let server, browser;
before(async () => {
  server = await Server.start(world());
  browser = await launchChromium({ hasWebGl: true });
});
after(() => Promise.all([browser?.close(), server?.stop()]));

async function serveExample(t) {
  const stdio = ["ignore", "pipe", "inherit"];
  const child = spawn("node", ["examples/three/serve.js", "0"], { cwd: REPOSITORY, stdio });
  t.after(() => child.kill());
  const signal = AbortSignal.timeout(60_000);
  const [url] = await once(createInterface(child.stdout), "line", { signal });
  return url;
}

/** In the page: the pixel at which a point of the level is drawn. */
async function pixelOf([x, y, z]) {
  const [{ camera }, { toScene }] = [await import("/view.js"), await import("/axes.js")];
  const seen = toScene({ x, y, z }).project(camera);
  return [((1 + seen.x) * innerWidth) / 2, ((1 - seen.y) * innerHeight) / 2];
}

/** In the page: the colour in the middle of the screen, just above the player's feet. */
async function colourOfPlayer() {
  const { canvas, render } = await import("/view.js");
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  render();
  copy.drawImage(canvas, 0, 0);
  return [...copy.getImageData(canvas.width / 2, canvas.height * 0.47, 1, 1).data];
}

test("the example shows another player, and walks upstairs by a click and by keys", async (t) => {
  const url = `${await serveExample(t)}?server=${server.url}`;
  const options = {
    deviceScaleFactor: 0.25,
    scripts: [fewFrames],
    otherHost: server.addresses.http,
  };
  const { page, assertNoProblems } = await openPage(t, browser, url, options);
  await page.getByText(/^At .* height -?0\.\d$/).waitFor();
  const name = await page.getByText(/^Guest\d+$/).textContent();

  const other = await newPlayer(t, server.url);
  await server.api("teleport", { character: other.mirror.me.name, zone: "keep", at: [-10, 3, 0] });
  await page.getByText(other.mirror.me.name).waitFor();

  /** Both as the server tells the other player, and as the page draws it. */
  async function standsAt(goal) {
    await other.waitUntil((mirror) => {
      const guest = entityNamed(mirror, name);
      const { x, y, z } = guest ? mirror.positionOf(guest, other.serverTick) : {};
      return [x, y, z].every((metres, axis) => Math.abs(metres - goal[axis]) < NEAR);
    });
    const isDrawnAt = ([goal, near]) => {
      const shown = document.getElementById("status").textContent.match(/-?\d+\.\d/g) ?? [];
      return goal.every((metres, axis) => Math.abs(shown[axis] - metres) < near);
    };
    await page.waitForFunction(isDrawnAt, [goal, NEAR]);
  }
  async function walkTo(goal) {
    await page.mouse.click(...(await page.evaluate(pixelOf, goal)));
    await standsAt(goal);
  }
  async function teleport(at) {
    await server.api("teleport", { character: name, zone: "keep", at });
    await standsAt(at);
  }

  await teleport([-1, 0, 0]);
  await walkTo([2, 6, -4]);
  await teleport([6, 0, 0]);
  await walkTo([14, -2, ROOF]);
  const [red, green, blue] = await page.evaluate(colourOfPlayer);
  assert.ok(red > green && green > 1.5 * blue, `the player is yellow: ${[red, green, blue]}`);

  // The stairs rise to the east, and end at a wall.
  await teleport([10.1, 2.5, 0]);
  await page.keyboard.down("d");
  await standsAt([16.1, 2.5, ROOF]);
  await page.keyboard.up("d");

  await other.close();
  await page.getByText(/^Tester/).waitFor({ state: "detached" });
  assertNoProblems();
});
