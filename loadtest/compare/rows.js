// What is measured, and the goals. Rows are run and printed in this order, and those that share
// a run stand next to each other, so that both sides of every ratio run back to back.

import { BATTLE, COST, runsOf } from "./charts.js";
import { TICK_HZ, colyseus, floor, idle, inventory, replicon, zoneline } from "./runs.js";

/**
 * @typedef {import("./runs.js").Figures} Figures
 * @typedef {{ text: string, isMet: (value: number) => boolean }} Goal
 *
 * @typedef {object} Line A line of a table: one figure, or the ratio of two.
 * @property {string} measure
 * @property {(round: Figures[]) => number[]} figures From one round of the row's runs.
 * @property {string} [unit]
 * @property {Goal} [goal]
 *
 * @typedef {object} Row
 * @property {import("./runs.js").Run[]} runs
 * @property {Line[]} lines
 * @property {boolean} [isOnce] Whether one round is enough.
 * @property {boolean} [isChart] Whether its runs are points of a chart, each on its own.
 */

const CPU = "cpu_us_per_player_tick";
const BYTES = "bytes_per_player_second";
const CORES = 16;

/** @type {(limit: number, unit?: string) => Goal} */
const atMost = (limit, unit = "") => ({
  text: `${limit}${unit}`,
  isMet: (value) => value <= limit,
});
/** @type {Goal} */
const LESS = { text: "under 1", isMet: (ratio) => ratio < 1 };
/** @type {Goal} Bots walk at random, so no two runs send quite the same. */
const SAME = { text: "0.95 to 1.05", isMet: (ratio) => Math.abs(ratio - 1) <= 0.05 };
/** @type {Goal} A count of ticks can be one short. */
const FULL_RATE = { text: "20 Hz", isMet: (hz) => hz >= 19.9 };

/** @type {(measure: string, unit: string, figure: (...round: Figures[]) => number, limit?: number) => Line} */
const line = (measure, unit, figure, limit) => ({
  measure,
  unit,
  figures: (round) => [figure(...round)],
  goal: limit === undefined ? undefined : atMost(limit, unit),
});

/** @type {(measure: string, field: string, goal?: Goal) => Line} The first run against the second. */
const ratio = (measure, field, goal) => ({
  measure,
  figures: ([own, other]) => [own[field], other[field]],
  goal,
});

/** @param {string} what */
const replies = (what) => line(`${what}: reply p99`, " ms", (run) => run.reply_p99_ms, 50);

/** @param {string} what */
const ticks = (what) => ({
  ...line(`${what}: ticks`, " Hz", (run) => run.tick_hz),
  goal: FULL_RATE,
});

/** @type {(what: string, limit?: number) => Line} */
const kilobytes = (what, limit) =>
  line(`${what}: sent to a player each second`, " kB", (run) => run[BYTES] / 1000, limit);

/** @type {(backend: string, title: string) => Row} */
function inventoryRow(backend, title) {
  const what = `\`inventory\` 500 with \`--rate 5000\` on ${title}`;
  return {
    runs: [inventory(backend, 500, 5000)],
    lines: [
      replies(what),
      line("The same: operations done each second", "", (run) => run.operations_per_second),
      line("The same: turned away each second", "", (run) => run.turned_away / run.seconds),
    ],
  };
}

/** @type {(scenario: string, cpuLimit: number, bytesLimit?: number) => Row} */
function colyseusRow(scenario, cpuLimit, bytesLimit) {
  const what = `\`${scenario}\` 500 on WebSocket, against Colyseus`;
  const lines = [ratio(`${what}: CPU`, CPU, atMost(cpuLimit))];
  if (bytesLimit) lines.push(ratio("The same: bytes", BYTES, atMost(bytesLimit)));
  return { runs: [zoneline(scenario, 500, "--transport", "ws"), colyseus(scenario, 500)], lines };
}

/**
 * Amdahl's law, less what the threads add to the work.
 *
 * @param {Figures} threaded
 * @param {Figures} single
 */
function speedUp(threaded, single) {
  const serial = threaded.zone_thread_share;
  return single[CPU] / threaded[CPU] / (serial + (1 - serial) / CORES);
}

/** @type {Record<string, Row>} */
export const ROWS = {
  world: {
    runs: [zoneline("world", 2000), zoneline("world", 2000, "--threads", 2)],
    lines: [
      ticks("`world` 2,000"),
      replies("The same"),
      kilobytes("The same"),
      line("The same with `threads = 2`: reply p99", " ms", (_, run) => run.reply_p99_ms, 50),
    ],
  },
  "battle-1000": { runs: [zoneline("battle", 1000)], lines: [kilobytes("`battle` 1,000", 10)] },
  "battle-3000": {
    runs: [zoneline("battle", 3000)],
    lines: [ticks("`battle` 3,000"), replies("The same"), kilobytes("The same")],
  },
  "battle-released": {
    runs: [zoneline("battle", 2500, "--released")],
    lines: [ticks("`battle` 2,500 with released clients"), kilobytes("The same")],
  },
  threads: {
    runs: [zoneline("plain", 2000, "--threads", 4), zoneline("plain", 2000)],
    lines: [
      line(
        "`plain` 2,000 with `threads = 4`: the busiest thread's share of the CPU",
        "%",
        (run) => 100 * run.busiest_thread_share,
        30,
      ),
      line(
        "The same: the zone's own thread, which is the serial share",
        "%",
        (run) => 100 * run.zone_thread_share,
      ),
      line(
        `The same: speed on ${CORES} cores against one, an **estimate** by Amdahl's law`,
        " times",
        speedUp,
      ),
      ratio("`plain` 2,000 with `threads = 4`, against `threads = 0`: CPU", CPU, atMost(1.3)),
      ratio("The same: bytes", BYTES, SAME),
    ],
  },
  floor: {
    runs: [zoneline("plain", 2000), floor(2000)],
    lines: [ratio("`plain` 2,000 on TCP, against `socket_floor`: CPU", CPU, atMost(1.1))],
  },
  quic: {
    runs: [zoneline("plain", 1000, "--transport", "quic"), zoneline("plain", 1000)],
    lines: [
      replies("`plain` 1,000 on QUIC"),
      ratio("`plain` 1,000 on QUIC, against TCP: CPU", CPU, atMost(1.5)),
      ratio("The same: bytes", BYTES, atMost(3)),
    ],
  },
  replicon: {
    runs: [zoneline("plain", 1000), replicon(1000)],
    lines: [
      ratio("`plain` 1,000 on TCP, against bevy_replicon: CPU", CPU, LESS),
      {
        measure: "The same: bytes, scaled to 20 Hz",
        // A server that falls behind sends less each second, which is no merit.
        figures: (round) => round.map((run) => (run[BYTES] * TICK_HZ) / run.tick_hz),
        goal: LESS,
      },
      ratio("The same: ticks a second", "tick_hz"),
    ],
  },
  "colyseus-plain": colyseusRow("plain", 0.2),
  "colyseus-bytes": {
    runs: [zoneline("plain", 500, "--transport", "ws"), colyseus("plain", 500, true)],
    lines: [
      ratio(
        "`plain` 500 on WebSocket, against Colyseus with 16-bit positions: bytes",
        BYTES,
        atMost(0.1),
      ),
    ],
    // Bytes hardly depend on the machine's mood.
    isOnce: true,
  },
  "colyseus-crowd": colyseusRow("crowd", 0.5, 0.1),
  "colyseus-stick": colyseusRow("stick", 0.33, 0.33),
  "plain-3500": {
    runs: [{ ...zoneline("plain", 3500), stretch: 1.5 }, zoneline("plain", 300)],
    lines: [
      ticks("`plain` 3,500 with no `threads`"),
      replies("The same"),
      line(
        "Memory for each further player, without the kernel's socket buffers",
        " KiB",
        (many, few) => ((many.rss_mib - few.rss_mib) * 1024) / (many.bots - few.bots),
        24,
      ),
      ratio("`plain` 3,500 against `plain` 300: CPU", CPU, atMost(1.2)),
    ],
  },
  "inventory-sqlite": inventoryRow("sqlite", "SQLite"),
  "inventory-mariadb": inventoryRow("mariadb", "MariaDB"),
  "inventory-postgres": inventoryRow("postgres", "PostgreSQL"),
  crowd: { runs: [zoneline("crowd", 1500)], lines: [replies("`crowd` 1,500")], isOnce: true },
  travel: {
    runs: [zoneline("travel", 300)],
    lines: [
      line(
        "`travel` 300: p99 from asking for a transfer to the first update",
        " ms",
        (run) => run.handoff_p99_ms,
        55,
      ),
    ],
    isOnce: true,
  },
  idle: {
    runs: [idle(200)],
    lines: [line("200 empty zones: share of a core", "%", (run) => 100 * run.cpu_share, 1)],
    isOnce: true,
  },
  "chart-battle": { runs: runsOf(BATTLE), lines: [], isOnce: true, isChart: true },
  "chart-cost": { runs: runsOf(COST), lines: [], isOnce: true, isChart: true },
};
