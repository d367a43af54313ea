// What the charts show.

import { colyseus, floor, replicon, zoneline } from "./runs.js";
import { svg } from "./svg.js";

/**
 * @typedef {import("./runs.js").Run} Run
 *
 * @typedef {object} Chart
 * @property {Record<string, Run[]>} series
 * @property {(import("./svg.js").Axis & { field: string, divisor?: number })[]} panels
 */

const FIGHTERS = [500, 1000, 2000, 3000];

/** @type {Chart} */
export const BATTLE = {
  series: {
    "Packed blows": FIGHTERS.map((bots) => zoneline("battle", bots)),
    "Released clients": FIGHTERS.map((bots) => zoneline("battle", bots, "--released")),
  },
  panels: [
    { title: "kB a second to a player (battle)", field: "bytes_per_player_second", divisor: 1000 },
    { title: "Reply p99, in ms", field: "reply_p99_ms", isLogarithmic: true, goal: 50 },
  ],
};

/** @type {Chart} */
export const COST = {
  series: {
    "Zoneline, TCP": [300, 1000, 2000, 3500].map((bots) => zoneline("plain", bots)),
    Colyseus: [250, 500].map((bots) => colyseus("plain", bots)),
    "Zoneline, WebSocket": [500, 2000].map((bots) => zoneline("plain", bots, "--transport", "ws")),
    bevy_replicon: [250, 500].map((bots) => replicon(bots)),
    "System calls alone": [300, 2000, 3500].map((bots) => floor(bots)),
  },
  panels: [
    {
      title: "Server CPU for each player and tick, in µs (plain)",
      field: "cpu_us_per_player_tick",
    },
  ],
};

/** @type {Record<string, Chart>} By the name of the file, and of the row after "chart-". */
export const CHARTS = { battle: BATTLE, cost: COST };

/** @param {Chart} chart */
export const runsOf = (chart) => Object.values(chart.series).flat();

/**
 * Leaves out the points whose runs failed.
 *
 * @param {Chart} chart
 * @param {import("./results.js").Results} results
 * @returns {string | undefined} Nothing, if a panel would be empty.
 */
export function draw(chart, results) {
  const panels = chart.panels.map((panel) => ({
    ...panel,
    lines: Object.values(chart.series).map((runs) =>
      runs
        .map((run) => [run.players, results.median(run.name, panel.field) / (panel.divisor ?? 1)])
        .filter(([, value]) => value > 0),
    ),
  }));
  if (panels.some(({ lines }) => lines.flat().length === 0)) return undefined;
  return svg(Object.keys(chart.series), panels);
}
