// A private PostgreSQL and a private NATS on loopback, from Debian's packages.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { REPOSITORY } from "../../../clients/js/test/support/server.js";

/** @typedef {{url: string, stop: () => Promise<unknown>}} Service */

/** @returns {Promise<Service>} */
export async function startPostgres(database = "world") {
  const port = await freePort();
  const script = join(REPOSITORY, "tests/support/private-database.sh");
  const child = spawn("sh", [script, "postgres", port], { stdio: ["pipe", "pipe", "inherit"] });
  const exit = once(child, "exit");
  child.stdin.write(`${database}\n`);
  await lineOf(child, child.stdout, new RegExp(`^${database}$`));
  const url = `postgres://zoneline@127.0.0.1:${port}/${database}`;
  return { url, stop: () => (child.stdin.end(), exit) };
}

/** @returns {Promise<Service>} */
export async function startNats() {
  const [port, folder] = [await freePort(), await mkdtemp(join(tmpdir(), "zoneline-nats-"))];
  const flags = ["--jetstream", "--addr", "127.0.0.1", "--port", port, "--store_dir", folder];
  const kill = await startProgram("nats-server", flags, /Server is ready/);
  const stop = () => kill().then(() => rm(folder, { recursive: true, force: true }));
  return { url: `nats://127.0.0.1:${port}`, stop };
}

/** Waits until the program logs a line that matches `ready`, and returns what kills it. */
export async function startProgram(program, words, ready, { cwd, env } = {}) {
  const options = { cwd, env: { PATH: `${process.env.PATH}:/usr/sbin`, ...env } };
  const child = spawn(program, words, { ...options, stdio: ["ignore", "ignore", "pipe"] });
  await lineOf(child, child.stderr, ready);
  return async () => child.kill("SIGKILL") && once(child, "exit");
}

export async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return String(port);
}

function lineOf(child, stream, pattern) {
  return new Promise((resolve, reject) => {
    child.once("error", reject);
    let last = "";
    child.once("close", () => reject(new Error(`${child.spawnfile} did not start: ${last}`)));
    createInterface(stream).on("line", (line) => pattern.test((last = line)) && resolve());
  });
}
