// Child processes, none of which outlives its run.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { ROOT } from "./programs.js";

/** How long a run may take to start and to end. */
const GRACE_SECONDS = 120;
const KEPT_CHARACTERS = 65536;

/** Where the runs keep their files. */
export const SCRATCH = mkdtempSync(join(tmpdir(), "zoneline-compare-"));

/** @type {Set<() => void>} */
const stops = new Set();
process.on("exit", () => {
  stops.forEach((stop) => stop());
  rmSync(SCRATCH, { recursive: true, force: true, maxRetries: 3 });
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(130));

/**
 * Starts a program in a process group of its own, so that its server stops with it.
 *
 * @param {(string | number)[]} command
 * @param {number} seconds How long it is to measure.
 * @param {Record<string, string>} [variables]
 */
export function start(command, seconds, variables) {
  const [program, ...words] = command.map(String);
  // A backtrace would push the reason for a failure out of the report.
  const env = { ...process.env, TMPDIR: SCRATCH, RUST_BACKTRACE: "0", ...variables };
  const child = spawn(program, words, { cwd: SCRATCH, env, detached: true });
  let [output, errors] = ["", ""];
  child.stdout.on("data", (text) => (output = (output + text).slice(-KEPT_CHARACTERS)));
  child.stderr.on("data", (text) => (errors = (errors + text).slice(-KEPT_CHARACTERS)));

  const stop = () => {
    clearTimeout(deadline);
    try {
      if (stops.delete(stop) && child.pid) process.kill(-child.pid, "SIGKILL");
    } catch {
      // The whole group has ended already.
    }
  };
  const giveUp = () => {
    errors = "it did not end in time";
    stop();
  };
  const deadline = setTimeout(giveUp, 1000 * (seconds + GRACE_SECONDS));
  stops.add(stop);
  child.on("exit", stop);
  return {
    child,
    stop,
    /** @type {Promise<number | null>} Its exit code. */
    ended: once(child, "close").then(([code]) => code),
    lastLine: () => output.trim().split("\n").at(-1) ?? "",
    complaint: () => errors.trim().replace(/\s+/g, " ").slice(-400) || "it gave no reason",
  };
}

/**
 * Runs a program to its end, and throws if it fails.
 *
 * @param {Parameters<typeof start>} parameters
 * @returns {Promise<Record<string, number>>} What it printed last, which is JSON.
 */
export async function reportOf(...parameters) {
  const { ended, lastLine, complaint } = start(...parameters);
  const code = await ended;
  if (!lastLine().startsWith("{")) throw new Error(complaint());
  const report = JSON.parse(lastLine());
  if (code === 0) return report;
  const faults = `${report.bots_dropped} dropped and ${report.violations} violations`;
  throw new Error(report.error ?? `${faults}: ${report.findings?.[0]}`, { cause: report });
}

/**
 * Lends a new database server, whose commits are durable. It is stopped afterwards, so that its
 * housekeeping disturbs no other run.
 *
 * @template T
 * @param {string} backend
 * @param {(url: string) => Promise<T>} use
 */
export async function withDatabase(backend, use) {
  const port = await freePort();
  // The script cleans up when its input ends, as that does if this process is interrupted.
  const script = spawn(join(ROOT, "tests/support/private-database.sh"), [backend, String(port)], {
    stdio: ["pipe", "pipe", "inherit"],
    detached: true,
  });
  const ended = once(script, "exit");
  // A script that has failed reads nothing, which is reported below.
  script.stdin.on("error", () => {}).write("bench\n");
  try {
    for await (const line of createInterface(script.stdout)) {
      if (line === "bench") return await use(`${backend}://zoneline@127.0.0.1:${port}/bench`);
    }
    throw new Error(`${backend} did not start`);
  } finally {
    script.stdin.end();
    await ended;
  }
}

async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (listener.address());
  await once(listener.close(), "close");
  return port;
}
