// One run of Zoneline or of a baseline, boiled down to the figures that are compared.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const SECONDS = process.env.SECONDS_A_RUN ?? "15";
const TICK_HZ = 20;

/**
 * @param {string} program
 * @param {(string | number)[]} parameters
 * @param {import("node:child_process").ExecFileSyncOptions} [options]
 * @returns {Record<string, number>} What it printed last, which is JSON.
 */
function run(program, parameters, options) {
  const output = execFileSync(program, parameters.map(String), {
    stdio: ["ignore", "pipe", "inherit"],
    ...options,
  });
  const report = output.toString().trim().split("\n").at(-1) ?? "";
  console.error(report);
  return JSON.parse(report);
}

export class Runs {
  #scratch = mkdtempSync(join(tmpdir(), "zoneline-compare-"));

  /** @type {string[]} The runs in which the server thinned its updates, and so met no target. */
  relieved = [];

  /** Builds and installs the baselines, outside the project. */
  constructor() {
    execFileSync("cc", [
      "-O2",
      "-o",
      join(this.#scratch, "floor"),
      join(ROOT, "loadtest/baselines/socket_floor.c"),
    ]);
    cpSync(join(ROOT, "loadtest/baselines/colyseus"), this.#scratch, { recursive: true });
    execFileSync("npm", ["install", "--no-audit", "--no-fund"], { cwd: this.#scratch });
  }

  /**
   * Throws on a violation or a drop.
   *
   * @param {string} scenario
   * @param {number} bots
   */
  zoneline(scenario, bots, transport = "tcp") {
    const flags = ["--bots", bots, "--seconds", SECONDS, "--transport", transport, "--json"];
    const report = run(join(ROOT, "target/release/zoneline-loadtest"), [scenario, ...flags]);
    if (report.relieved_updates > 0) this.relieved.push(`${scenario} ${bots}`);
    return {
      cpu: report.cpu_us_per_player_tick,
      bytes: report.bytes_per_player_second,
      rss: report.rss_mib,
      tickHz: report.tick_hz,
      replyP99: report.reply_p99_ms,
      handoffP99: report.handoff_p99_ms,
    };
  }

  /**
   * @param {string} scenario
   * @param {number} bots
   * @param {Record<string, string>} [variables]
   */
  colyseus(scenario, bots, variables) {
    const options = { cwd: this.#scratch, env: { ...process.env, ...variables } };
    const report = run(process.execPath, ["run.mjs", scenario, bots], options);
    return { cpu: report.usPerPlayerTick, bytes: report.wireBytesPerPlayerS };
  }

  /**
   * Microseconds of CPU for each player and tick.
   *
   * @param {number} players
   * @param {number} bytesASecond
   */
  floor(players, bytesASecond) {
    const parameters = [players, Math.round(bytesASecond / TICK_HZ), SECONDS];
    // A shell, to lift the limit on open files.
    const script = 'ulimit -n "$(ulimit -Hn)" && exec "$0" "$@"';
    return run("sh", ["-c", script, join(this.#scratch, "floor"), ...parameters])
      .cpu_us_per_player_tick;
  }

  /**
   * The percentage of a core that a server with nobody in it takes.
   *
   * @param {number} zones
   */
  async idle(zones) {
    const tables = Array.from(
      { length: zones },
      (_, n) => `[[zone]]\nname = "z${n}"\nsize = [99, 99]\n`,
    );
    writeFileSync(join(this.#scratch, "world.toml"), tables.join(""));
    const ports = ["--listen", "--http", "--admin"].flatMap((flag) => [flag, "127.0.0.1:0"]);
    const server = spawn(
      join(ROOT, "target/release/zoneline"),
      ["--config", this.#scratch, ...ports],
      {
        stdio: ["ignore", "pipe", "ignore"],
      },
    );
    try {
      await once(server.stdout, "data");
      await sleep(1000);
      const tasks = `/proc/${server.pid}/task`;
      const spent = (/** @type {string} */ task) =>
        parseInt(readFileSync(`${tasks}/${task}/schedstat`, "utf8"));
      const spentNs = () => readdirSync(tasks).reduce((sum, task) => sum + spent(task), 0);
      const before = spentNs();
      await sleep(1000 * Number(SECONDS));
      return (spentNs() - before) / 1e7 / Number(SECONDS);
    } finally {
      server.kill("SIGKILL");
    }
  }

  close() {
    rmSync(this.#scratch, { recursive: true });
  }
}
