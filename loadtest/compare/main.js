// Reruns the comparisons of docs/performance.md, prints their tables, and draws the charts.

import { accessSync, constants, mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { CHARTS, draw, runsOf } from "./charts.js";
import { BUILDS, ROOT, WORK } from "./programs.js";
import { Results } from "./results.js";
import { ROWS } from "./rows.js";
import { tables } from "./tables.js";

const USAGE = `Usage: node loadtest/compare/main.js [OPTIONS]      (Node 22 or later, on Linux)

  --only ROW,...    Run only these rows. "inventory" means all that begin with "inventory-"
  --rounds N        Alternating rounds, of which each figure is the median [3]
  --seconds S       How long a run is measured, and plain-3500 half as long again [10]
  --results FILE    Keep the runs here, and skip those that it holds [a new one in target/compare]
  --again           Forget what the file holds of the chosen rows
  --report          Run nothing: print and draw what the file holds
  --charts DIR      Where to draw [docs/images]
  --loadtest PATH   Use this zoneline-loadtest, built with all features, instead of building it
  --replicon PATH   Use this replicon-baseline instead of building it

Rows: ${Object.keys(ROWS).join(", ")}`;

/**
 * @typedef {import("./runs.js").Run} Run
 * @typedef {import("./results.js").Outcome} Outcome
 * @typedef {import("./programs.js").Programs} Programs
 * @typedef {[string, Run[]][]} Round The rows that are still to be run in it.
 */

async function main() {
  const [text, flag] = /** @type {const} */ ([{ type: "string" }, { type: "boolean" }]);
  const { values: options } = parseArgs({
    options: {
      ...{ only: text, rounds: text, seconds: text, results: text, charts: text },
      ...{ loadtest: text, replicon: text, again: flag, report: flag, help: flag },
    },
  });
  if (options.help) return console.log(USAGE);
  const rounds = count("--rounds", options.rounds, 99) ?? 3;
  const file = options.results ?? join(WORK, `${new Date().toISOString().slice(0, 19)}.json`);
  const results = new Results(file, count("--seconds", options.seconds, 400));
  const rows = options.only?.split(",").flatMap(rowsCalled) ?? Object.keys(ROWS);

  if (!options.report) {
    if (options.again) rows.forEach((row) => delete results.rows[row]);
    const plan = Array.from({ length: rounds }, (_, round) => planRound(round, rows, results));
    const runs = plan.flatMap(distinctRuns);
    console.error(`${runs.length} runs, in about ${minutes(runs, results)}, kept in ${file}`);
    await measure(plan, results, prepare(runs, options));
  }
  if (results.outcomes().length === 0) throw new Error(`${file} holds no runs`);

  console.log(tables(results, rounds));
  const folder = options.charts ?? join(ROOT, "docs/images");
  for (const [name, chart] of Object.entries(CHARTS)) {
    const picture = results.rows[`chart-${name}`] && draw(chart, results);
    if (!picture) continue;
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${name}.svg`), picture);
    console.error(`Drew ${join(folder, `${name}.svg`)}`);
    for (const run of runsOf(chart).filter((run) => results.figures(run.name).length === 0)) {
      console.error(`  without ${run.name}`);
    }
  }
  if (results.outcomes().some((run) => run.failure)) process.exitCode = 1;
}

/** @type {(flag: string, text: string | undefined, most: number) => number | undefined} */
function count(flag, text, most) {
  if (text === undefined) return undefined;
  if (/^[1-9]\d*$/.test(text) && Number(text) <= most) return Number(text);
  throw new Error(`${flag} takes a whole number from 1 to ${most}`);
}

/** @param {string} word */
function rowsCalled(word) {
  const rows = Object.keys(ROWS).filter((row) => `${row}-`.startsWith(`${word}-`));
  if (rows.length === 0) throw new Error(`there is no row "${word}": --help lists them`);
  return rows;
}

/**
 * A round that holds a failed run is run again.
 *
 * @type {(round: number, chosen: string[], results: Results) => Round}
 */
function planRound(round, chosen, results) {
  return Object.entries(ROWS)
    .filter(([name, row]) => chosen.includes(name) && !(row.isOnce && round > 0))
    .flatMap(([name, { runs, isChart }]) => {
      // A chart compares no pairs, so any earlier run serves as its point.
      if (isChart) return [[name, runs.filter((run) => results.figures(run.name).length === 0)]];
      return results.rows[name]?.[round]?.every((run) => run.figures) ? [] : [[name, runs]];
    });
}

/** @param {Round} round */
function distinctRuns(round) {
  const runs = round.flatMap(([, runs]) => runs);
  return runs.filter((run, index) => index === runs.findIndex(({ name }) => name === run.name));
}

/** @type {(run: Run, results: Results) => number} */
const secondsOf = (run, results) => Math.ceil(results.seconds * (run.stretch ?? 1));

/** @type {(runs: Run[], results: Results) => string} */
function minutes(runs, results) {
  const seconds = runs.reduce((sum, run) => sum + run.overhead + secondsOf(run, results), 0);
  return `${Math.ceil(seconds / 60)} min`;
}

/**
 * Builds all that the runs need before any starts, so that no build disturbs one.
 *
 * @param {Run[]} runs
 * @param {Partial<Programs>} given
 */
function prepare(runs, given) {
  const programs = /** @type {Programs} */ ({});
  for (const name of new Set(runs.map((run) => run.program))) {
    programs[name] = resolve(given[name] ?? BUILDS[name]());
    if (given[name]) accessSync(programs[name], constants.X_OK);
  }
  return programs;
}

/** @type {(plan: Round[], results: Results, programs: Programs) => Promise<void>} */
async function measure(plan, results, programs) {
  const left = plan.flatMap(distinctRuns);
  for (const [round, rows] of plan.entries()) {
    /** @type {Map<string, Outcome>} */
    const shared = new Map();
    for (const [row, runs] of rows) {
      const { isChart } = ROWS[row];
      const outcomes = (isChart && results.rows[row]?.[0].filter((run) => run.figures)) || [];
      for (const run of runs) {
        let outcome = shared.get(run.name);
        if (!outcome) {
          console.error(`Round ${round + 1}, ${minutes(left, results)} left: ${run.name}`);
          const previous = isChart ? undefined : outcomes.at(-1)?.figures;
          outcome = await attempt(run, { programs, previous, seconds: secondsOf(run, results) });
          shared.set(run.name, outcome);
          left.shift();
        }
        outcomes.push(outcome);
        if (isChart) results.save(row, round, outcomes);
      }
      results.save(row, round, outcomes);
    }
  }
}

/** @type {(run: Run, setting: import("./runs.js").Setting) => Promise<Outcome>} */
async function attempt({ name, measure }, setting) {
  try {
    return { name, figures: await measure(setting) };
  } catch (error) {
    const { message, cause } = /** @type {Error} */ (error);
    console.error(`  failed: ${message}`);
    return { name, failure: message, report: cause };
  }
}

await main().catch((error) => {
  console.error(`error: ${error.message}`);
  process.exitCode = 2;
});
