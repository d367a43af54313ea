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
export async function startPostgres() {
  const port = await freePort();
  const script = join(REPOSITORY, "tests/support/private-database.sh");
  const child = spawn("sh", [script, "postgres", port], { stdio: ["pipe", "pipe", "inherit"] });
  const exit = once(child, "exit");
  child.stdin.write("world\n");
  await lineOf(child, child.stdout, /^world$/);
  const url = `postgres://zoneline@127.0.0.1:${port}/world`;
  return { url, stop: () => (child.stdin.end(), exit) };
}

/** @returns {Promise<Service>} */
export async function startNats() {
  const [port, folder] = [await freePort(), await mkdtemp(join(tmpdir(), "zoneline-nats-"))];
  const flags = ["--jetstream", "--addr", "127.0.0.1", "--port", port, "--store_dir", folder];
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const child = spawn("nats-server", flags, { env, stdio: ["ignore", "ignore", "pipe"] });
  await lineOf(child, child.stderr, /Server is ready/);
  async function stop() {
    if (child.kill("SIGKILL")) await once(child, "exit");
    await rm(folder, { recursive: true, force: true });
  }
  return { url: `nats://127.0.0.1:${port}`, stop };
}

async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return String(port);
}

function lineOf(child, stream, pattern) {
  return new Promise((resolve, reject) => {
    child.once("error", reject);
    child.once("exit", () => reject(new Error(`${child.spawnargs.join(" ")} did not start`)));
    createInterface(stream).on("line", (line) => pattern.test(line) && resolve());
  });
}
