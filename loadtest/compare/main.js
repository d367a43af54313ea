// Reruns the comparisons of docs/performance.md, prints their table, and draws the chart.
//
//   cargo build --release && node loadtest/compare/main.js      (Node 22 or later, on Linux)
//
// Each figure is the median of three rounds, in each of which the two sides run back to back.

import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { chart } from "./chart.js";
import { Runs } from "./runs.js";

const ROUNDS = 3;
const CHART = fileURLToPath(new URL("../../docs/images/cost.svg", import.meta.url));

/** @param {number[]} values */
const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/**
 * @template T
 * @param {() => T} round
 */
const rounds = (round) => Array.from({ length: ROUNDS }, round);

/** @param {number} value */
const short = (value) => Number(value.toPrecision(3)).toLocaleString("en");

/**
 * @param {string} measure
 * @param {number[][]} pairs Zoneline's figure and the baseline's, for each round.
 */
function compare(measure, pairs) {
  const [own, other] = [0, 1].map((side) => short(median(pairs.map((pair) => pair[side]))));
  const ratios = pairs.map(([a, b]) => a / b);
  const range = `${short(Math.min(...ratios))} to ${short(Math.max(...ratios))}`;
  console.log(`| ${measure} | ${own} | ${other} | ${short(median(ratios))} (${range}) |`);
}

/**
 * @param {string} measure
 * @param {number[]} values
 */
function state(measure, values) {
  console.log(
    `| ${measure} | ${short(median(values))} | | rounds: ${values.map(short).join("; ")} |`,
  );
}

const runs = new Runs();
try {
  console.log("| Measure | Zoneline | Baseline | Ratio |\n|---|---|---|---|");
  /** @type {Record<string, [number, number][]>} */
  const lines = {
    Colyseus: [],
    "Zoneline, WebSocket": [],
    "Zoneline, TCP": [],
    "System calls alone": [],
  };

  const overTcp = rounds(() => {
    const own = runs.zoneline("plain", 2000);
    return [own.cpu, runs.floor(2000, own.bytes)];
  });
  compare("CPU, `plain` 2,000 on TCP, against `socket_floor`", overTcp);

  for (const scenario of ["plain", "stick", "crowd"]) {
    const pairs = rounds(() => [runs.zoneline(scenario, 500, "ws"), runs.colyseus(scenario, 500)]);
    const cpu = pairs.map((pair) => pair.map((run) => run.cpu));
    compare(`CPU, \`${scenario}\` 500 on WebSocket, against Colyseus`, cpu);
    if (scenario === "plain") {
      lines["Zoneline, WebSocket"].push([500, median(cpu.map((pair) => pair[0]))]);
      lines.Colyseus.push([500, median(cpu.map((pair) => pair[1]))]);
      // Bytes do not depend on the machine's mood, so one run serves every round.
      const quantized = runs.colyseus(scenario, 500, { QUANT: "1" });
      pairs.forEach((pair) => (pair[1] = quantized));
    }
    const bytes = pairs.map((pair) => pair.map((run) => run.bytes));
    const baseline = scenario === "plain" ? "Colyseus with 16-bit positions" : "Colyseus";
    compare(`Bytes a second, \`${scenario}\` 500 on WebSocket, against ${baseline}`, bytes);
  }

  const growth = rounds(() => [3000, 300].map((bots) => runs.zoneline("plain", bots)));
  const growthCpu = growth.map((pair) => pair.map((run) => run.cpu));
  compare("CPU, `plain` 3,000 against `plain` 300", growthCpu);
  state(
    "KiB for each further player",
    growth.map(([many, few]) => ((many.rss - few.rss) * 1024) / 2700),
  );

  state(
    "Reply p99 in ms, `plain` 3,000",
    growth.map(([many]) => many.replyP99),
  );

  for (const [scenario, bots] of /** @type {const} */ ([
    ["plain", 3500],
    ["crowd", 1500],
  ])) {
    const full = rounds(() => runs.zoneline(scenario, bots));
    state(
      `Ticks a second, \`${scenario}\` ${short(bots)}`,
      full.map((run) => run.tickHz),
    );
    state(
      `Reply p99 in ms, \`${scenario}\` ${short(bots)}`,
      full.map((run) => run.replyP99),
    );
  }
  state(
    "Handoff p99 in ms, `travel` 300",
    rounds(() => runs.zoneline("travel", 300).handoffP99),
  );
  state("Percent of a core, 200 empty zones", [await runs.idle(200)]);

  const medianOf = (/** @type {number[][]} */ pairs, /** @type {number} */ side) =>
    median(pairs.map((pair) => pair[side]));
  lines["Zoneline, TCP"].push(
    [300, medianOf(growthCpu, 1)],
    [2000, medianOf(overTcp, 0)],
    [3000, medianOf(growthCpu, 0)],
  );
  lines["System calls alone"].push([2000, medianOf(overTcp, 1)]);
  // The other points of the chart are single runs.
  for (const bots of [300, 3000]) lines["System calls alone"].push([bots, runs.floor(bots, 570)]);
  lines["Zoneline, WebSocket"].push([2000, runs.zoneline("plain", 2000, "ws").cpu]);
  for (const bots of [250, 750]) lines.Colyseus.push([bots, runs.colyseus("plain", bots).cpu]);
  console.log(`\nRuns with relief: ${runs.relieved.join(", ") || "none"}`);
  writeFileSync(CHART, chart(lines));
} finally {
  runs.close();
}
