// The console's view of a large cluster in trouble. The page comes from a real server, and the
// cluster's answers from this file.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ADMIN_TOKEN, Server } from "../../clients/js/test/support/server.js";
import { launchBrowser } from "./browser.js";
import { Operator } from "./console-operator.js";

const ZONE_COUNT = 300;
const TICKS_PER_READING = 20;

function node(name, fields) {
  const load = { players: 10, connections: 10, database_queue: 0 };
  const build = { world: "5f3a9c0d", version: "1.0.0", endpoints: [`wss://${name}.invalid/ws`] };
  return { name, reachable: true, draining: false, ...load, ...build, ...fields };
}

/** A tick of `zone7` takes 60 ms, and of the others 4 ms. */
function status(reading) {
  const ticks = reading * TICKS_PER_READING;
  const zones = Array.from({ length: ZONE_COUNT }, (_, index) => {
    const phase = (ticks * (index === 7 ? 15 : 1)) / 1000;
    return {
      ...{ name: `zone${index}`, layer: 0, node: "north", running: true, stalled: index === 250 },
      ...{ players: 3, max_players: 100, tick_hz: 20, mailbox: 0, ticks },
      seconds: { requests: phase, simulation: phase, replication: phase, writes: phase },
      ...{ bytes_in: ticks, bytes_out: ticks },
    };
  });
  return {
    ...{ database_queue: 0, connections: 20, drained: [], zones },
    ...{ maintenance: null, login_queue: 0, open_reports: 0 },
    zone_names: zones.map(({ name }) => name),
    nodes: [
      node("north"),
      node("south", { world: "77e1b2aa" }),
      node("east", { draining: true }),
      node("west", { reachable: false }),
    ],
  };
}

test("trouble in a cluster comes first, and zones and nodes take commands", async (t) => {
  const server = await Server.start();
  t.after(() => server.stop());
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const url = `http://${server.addresses.admin}/`;
  const operator = await Operator.open(t, browser, url, { fragment: "" });
  const { page } = operator;

  let reading = 0;
  const [commands, mapQueries] = [[], new Set()];
  await page.route("**/api/**", (route) => {
    const { pathname, search } = new URL(route.request().url());
    if (pathname === "/api/me") return route.fallback();
    if (pathname === "/api/status") return route.fulfill({ json: status(++reading) });
    if (pathname === "/api/map") {
      mapQueries.add(search);
      const ground = {
        bounds: { left: 0, top: 0, width: 9, height: 9 },
        wall_runs: [],
        fences: [],
      };
      return route.fulfill({ json: { ...ground, portals: [], entity_count: 0, entities: [] } });
    }
    commands.push([pathname, route.request().postDataJSON()]);
    return route.fulfill({ json: { message: "done" } });
  });
  await page.goto(`${url}#token=${ADMIN_TOKEN}`);

  await operator.row("Nodes", "west", "Unreachable").waitFor();
  await operator.sees("different world files");
  await operator.row("Zones", "zone7", "Overloaded", "120%").waitFor();
  const zones = await operator.region("Zones").getByRole("link").allTextContents();
  assert.deepEqual(zones.slice(0, 4), ["zone7", "zone250", "zone0", "zone1"]);
  assert.equal(zones.length, 50);

  await operator.perform("Drain", {}, operator.row("Nodes", "south"));
  await operator.perform("Undrain", {}, operator.row("Nodes", "east"));
  await operator.follow("zone7");
  await operator.sees("60 ms, 120% of the 50 ms budget");
  await operator.sees(/^budget$/, operator.region("Tick time"));
  await operator.perform("Move");
  assert.deepEqual(commands, [
    ["/api/drain-node", { node: "south" }],
    ["/api/undrain-node", { node: "east" }],
    ["/api/move", { zone: "zone7", node: "south" }],
  ]);
  assert.deepEqual([...mapQueries], ["?zone=zone7&layer=0&node=north"]);
  operator.assertNoProblems();
});
