// What can be run: Zoneline's bots and the baselines. Each gives a report in the bots' terms.

import { once } from "node:events";
import { mkdtempSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SCRATCH, reportOf, start, withDatabase } from "./processes.js";

/**
 * @typedef {Record<string, number>} Figures
 * @typedef {import("./programs.js").Programs} Programs
 *
 * @typedef {object} Setting
 * @property {Programs} programs
 * @property {number} seconds
 * @property {Figures} [previous] Those of the run before it in its row.
 *
 * @typedef {object} Run
 * @property {string} name Runs of one name are the same, and rows share them.
 * @property {keyof Programs} program
 * @property {number} players
 * @property {number} overhead About how many seconds it takes besides those measured.
 * @property {number} [stretch] How many times as long as other runs it is measured.
 * @property {(setting: Setting) => Promise<Figures>} measure Throws if the run does not count.
 */

export const TICK_HZ = 20;
/** What `plain` sends, for a floor that follows no run of it. */
const PLAIN_BYTES_A_SECOND = 570;

/**
 * @param {string} scenario
 * @param {number} players
 * @param {(string | number)[]} flags
 * @returns {Run}
 */
export function zoneline(scenario, players, ...flags) {
  const words = [scenario, "--bots", players, ...flags];
  return {
    name: words.join(" "),
    program: "loadtest",
    players,
    overhead: 4 + players / 1000,
    measure: ({ programs, seconds }) =>
      reportOf([programs.loadtest, ...words, "--seconds", seconds, "--json"], seconds),
  };
}

/**
 * `inventory` at a fixed rate, on a new database.
 *
 * @param {string} backend
 * @param {number} players
 * @param {number} rate
 * @returns {Run}
 */
export function inventory(backend, players, rate) {
  const run = zoneline("inventory", players, "--rate", rate);
  if (backend === "sqlite") return run;
  return {
    ...run,
    name: `${run.name}, on ${backend}`,
    overhead: run.overhead + 6,
    measure: (setting) =>
      withDatabase(backend, (url) =>
        zoneline("inventory", players, "--rate", rate, "--database", url).measure(setting),
      ),
  };
}

/**
 * @param {number} players
 * @returns {Run}
 */
export function floor(players) {
  return {
    name: `socket_floor ${players}`,
    program: "floor",
    players,
    overhead: 1.5,
    measure({ programs, seconds, previous }) {
      const bytes = (previous?.bytes_per_player_second ?? PLAIN_BYTES_A_SECOND) / TICK_HZ;
      const withAllFiles = ["sh", "-c", 'ulimit -n "$(ulimit -Hn)" && exec "$0" "$@"'];
      const command = [programs.floor, players, Math.round(bytes), seconds];
      return reportOf([...withAllFiles, ...command], seconds);
    },
  };
}

/**
 * @param {string} scenario
 * @param {number} players
 * @returns {Run}
 */
export function colyseus(scenario, players, isQuantised = false) {
  return {
    name: `colyseus ${scenario} ${players}${isQuantised ? ", 16-bit positions" : ""}`,
    program: "colyseus",
    players,
    overhead: 7,
    async measure({ programs, seconds }) {
      const command = [process.execPath, programs.colyseus, scenario, players, seconds];
      const report = await reportOf(command, seconds, { QUANT: isQuantised ? "1" : "" });
      if (report.clients !== players) throw new Error(`only ${report.clients} bots stayed`);
      return {
        ...report,
        tick_hz: report.hz,
        cpu_us_per_player_tick: report.usPerPlayerTick,
        bytes_per_player_second: report.wireBytesPerPlayerS,
        bots_cpu_share: report.botCpuMsPerS / 1000,
      };
    },
  };
}

/**
 * @param {number} players
 * @returns {Run}
 */
export function replicon(players) {
  return {
    name: `replicon ${players}`,
    program: "replicon",
    players,
    overhead: 8,
    measure: ({ programs, seconds }) => reportOf([programs.replicon, players, seconds], seconds),
  };
}

/**
 * A server with nobody in it.
 *
 * @param {number} zones
 * @returns {Run}
 */
export function idle(zones) {
  return {
    name: `${zones} empty zones`,
    program: "loadtest",
    players: 0,
    overhead: 2,
    async measure({ programs, seconds }) {
      const world = mkdtempSync(join(SCRATCH, "idle-"));
      const tables = Array.from(
        { length: zones },
        (_, n) => `[[zone]]\nname = "z${n}"\nsize = [99, 99]\n`,
      );
      writeFileSync(join(world, "world.toml"), tables.join(""));
      const ports = ["--listen", "--http", "--admin"].flatMap((flag) => [flag, "127.0.0.1:0"]);
      const server = start(
        [programs.loadtest, "--as-server", "--config", world, ...ports],
        seconds,
      );
      try {
        const hasStarted = once(server.child.stdout, "data").then(() => true);
        if ((await Promise.race([hasStarted, server.ended])) !== true) {
          throw new Error(server.complaint());
        }
        await sleep(1000);
        const tasks = `/proc/${server.child.pid}/task`;
        const spent = (/** @type {string} */ task) =>
          parseInt(readFileSync(`${tasks}/${task}/schedstat`, "utf8"));
        const spentNs = () => readdirSync(tasks).reduce((sum, task) => sum + spent(task), 0);
        const before = spentNs();
        await sleep(1000 * seconds);
        return { cpu_share: (spentNs() - before) / 1e9 / seconds };
      } finally {
        server.stop();
      }
    },
  };
}
