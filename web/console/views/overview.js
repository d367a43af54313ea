// The whole world at a glance.

import { el, setText } from "../ui/dom.js";
import { formatCount, formatTraffic } from "../ui/format.js";
import { sparkline } from "../ui/plot.js";
import { maintenanceSwitch } from "./maintenance.js";
import { nodeTable } from "./node-table.js";
import { zoneTable } from "./zone-table.js";

/** @import { WorldSample } from "../data/samples.js" */
/** @import { View, Visit } from "../router.js" */

/** @type {[string, keyof WorldSample, string, (value: number) => string][]} */
const TILES = [
  ["Players", "players", "sky", formatCount],
  ["Login queue", "loginQueue", "pink", formatCount],
  ["Connections", "connections", "violet", formatCount],
  ["Database queue", "databaseQueue", "coral", formatCount],
  ["Traffic in", "bytesIn", "green", formatTraffic],
  ["Traffic out", "bytesOut", "gold", formatTraffic],
];

/**
 * @param {Visit} visit
 * @returns {View}
 */
export function overviewView({ monitor, signal }) {
  const tiles = TILES.map(([label, key, colour, format]) => {
    const [value, trend] = [el("b"), sparkline(colour)];
    monitor.watch(signal, () => {
      setText(value, format(monitor.world.at(-1)?.[key] ?? NaN));
      trend.draw(monitor.world, key);
    });
    return el("li", "card", el("span", "dim", label), value, trend.element);
  });
  const maintenance = monitor.may("maintenance") && maintenanceSwitch(monitor, signal);
  const parts = [
    el("header", "heading", el("h1", "grow", "World"), maintenance),
    el("ul", "tiles", ...tiles),
    nodeTable(monitor, signal),
    zoneTable(monitor, signal),
  ];
  return { title: "World", element: el("div", "page", ...parts) };
}
