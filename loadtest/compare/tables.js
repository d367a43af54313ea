// The results, as Markdown for docs/performance.md.

import { median } from "./results.js";
import { ROWS } from "./rows.js";

/** @typedef {import("./results.js").Results} Results */

const RUN_COLUMNS = {
  Hz: "tick_hz",
  CPU: "cpu_us_per_player_tick",
  Bytes: "bytes_per_player_second",
  "Reply p99": "reply_p99_ms",
  "Bots' share of a core": "bots_cpu_share",
  "Relieved updates": "relieved_updates",
};

/** @param {number} value */
const short = (value) =>
  Number.isFinite(value) ? value.toLocaleString("en", { maximumSignificantDigits: 3 }) : "";

/** @type {(heads: string[], lines: string[][]) => string} */
function table(heads, lines) {
  const [top, ...rest] = [heads, ...lines].map((cells) => `| ${cells.join(" | ")} |`);
  return lines.length > 0 ? [top, `${"|---".repeat(heads.length)}|`, ...rest].join("\n") : "";
}

/**
 * The median and its range, and the goal.
 *
 * @param {import("./rows.js").Line} line
 * @param {number[]} values
 * @param {string[]} remarks
 */
function verdict({ unit = "", goal }, values, remarks) {
  if (values.length === 0) return ["not measured", goal?.text ?? ""];
  const [low, high] = [Math.min(...values), Math.max(...values)].map(short);
  const notes = [...(low === high ? [] : [`${low} to ${high}`]), ...remarks].join("; ");
  const isMissed = goal && !goal.isMet(median(values));
  return [
    `${short(median(values))}${unit}${notes && ` (${notes})`}`,
    `${goal?.text ?? ""}${isMissed ? ", **missed**" : ""}`,
  ];
}

/**
 * @param {Results} results
 * @param {number} rounds How many there should be. A figure from another number says so.
 */
function goalTables(results, rounds) {
  /** @type {string[][][]} */
  const [figures, ratios] = [[], []];
  for (const [name, row] of Object.entries(ROWS).filter(([name]) => results.rows[name])) {
    // A failed run has no figures, and so its round gives none to the lines that need it.
    const played = results.rows[name].map((round) => round.map((run) => run.figures ?? {}));
    const isRelieved = played.flat().some((run) => run.relieved_updates > 0);
    for (const line of row.lines) {
      const all = played.map(line.figures);
      const good = all.filter((sides) => sides.every(Number.isFinite));
      const remarks = isRelieved ? ["with relief"] : [];
      if (good.length !== rounds) remarks.push(`${good.length} round${good.length > 1 ? "s" : ""}`);
      const values = good.map(([own, other = 1]) => own / other);
      const cells = verdict(line, values, remarks);
      if (all[0].length === 1) {
        figures.push([line.measure, ...cells]);
      } else {
        const sides = [0, 1].map((side) => short(median(good.map((pair) => pair[side]))));
        ratios.push([line.measure, ...sides, ...cells]);
      }
    }
  }
  return [
    table(["Measure", "Zoneline, and its range", "Goal"], figures),
    table(["Measure", "Zoneline", "Baseline", "Ratio, and its range", "Goal"], ratios),
  ];
}

/**
 * @param {Results} results
 * @param {number} rounds
 */
export function tables(results, rounds) {
  const outcomes = results.outcomes();
  const names = new Set(outcomes.filter((run) => run.figures?.tick_hz).map((run) => run.name));
  const medians = [...names].map((name) => [
    `\`${name}\``,
    String(results.figures(name).length),
    ...Object.values(RUN_COLUMNS).map((field) => short(results.median(name, field))),
  ]);
  const failures = outcomes.filter((run) => run.failure);
  return [
    ...goalTables(results, rounds),
    "CPU is in µs for each player and tick, and bytes are those sent to a player each second.",
    table(["Run", "Times", ...Object.keys(RUN_COLUMNS)], medians),
    failures.map((run) => `- **Failed:** \`${run.name}\`: ${run.failure}`).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}
