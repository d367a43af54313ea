// A real server process on loopback, in a folder of its own.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const REPOSITORY = fileURLToPath(new URL("../../../../", import.meta.url));
export const ADMIN_TOKEN = "a-token-for-tests-only";
export const run = promisify(execFile);

export const BINARY = resolve(REPOSITORY, process.env.ZONELINE_BIN ?? "target/debug/zoneline");
const ENVIRONMENT = { ...process.env, ZONELINE_ADMIN_TOKEN: ADMIN_TOKEN };
const START_TIMEOUT_MS = 60_000;
const LOG_LINES_KEPT = 50;

export class Server {
  /** `host:port` of each endpoint: `http`, `game` and `admin`. @type {Record<string, string>} */
  addresses = {};
  #folder;
  #flags;
  #process;
  #world = "world";

  /**
   * @param {Record<string, (text: string) => string>} [edits] To files of the demo world.
   * @param {string[]} [flags] Further ones.
   */
  static async start(edits = {}, flags = []) {
    if (!existsSync(BINARY)) {
      throw new Error(`${BINARY} is missing: run \`cargo build\`, or set ZONELINE_BIN`);
    }
    const server = new Server();
    server.#flags = flags;
    server.#folder = await mkdtemp(join(tmpdir(), "zoneline-"));
    try {
      await run(BINARY, ["init", "world"], { cwd: server.#folder });
      for (const [file, change] of Object.entries(edits)) await server.edit(file, change);
      await server.launch();
    } catch (error) {
      await server.stop();
      throw error;
    }
    return server;
  }

  /** Serves the world of this name in `folder`, which `stop` removes. */
  static async serve(folder, world, flags = []) {
    const server = new Server();
    [server.#folder, server.#world, server.#flags] = [folder, world, flags];
    await server.launch();
    return server;
  }

  get url() {
    return `ws://${this.addresses.http}/ws`;
  }

  get pageUrl() {
    return `http://${this.addresses.http}/`;
  }

  /** Changes a file of the world, or makes one from `""`. */
  async edit(file, change) {
    const path = join(this.#folder, this.#world, file);
    await writeFile(path, change(existsSync(path) ? await readFile(path, "utf8") : ""));
  }

  /** Starts the process, on new ports, and waits until it serves. */
  async launch() {
    const ports = ["--listen", "--http", "--admin"].flatMap((flag) => [flag, "127.0.0.1:0"]);
    const flags = [...ports, "--config", this.#world, "--log-format", "json", ...this.#flags];
    const options = { cwd: this.#folder, env: ENVIRONMENT, stdio: ["ignore", "ignore", "pipe"] };
    const child = (this.#process = spawn(BINARY, flags, options));
    const abandon = () => child.kill("SIGKILL");
    const deadline = setTimeout(abandon, START_TIMEOUT_MS);
    process.once("exit", abandon);
    child.once("exit", () => process.off("exit", abandon));
    let log = [];
    await new Promise((resolve, reject) => {
      child.once("error", reject);
      child.once("close", () => reject(new Error(`the server did not start:\n${log.join("\n")}`)));
      createInterface(child.stderr).on("line", (line) => {
        log = [...log, line].slice(-LOG_LINES_KEPT);
        const { message, endpoint, address } = line.startsWith("{") ? JSON.parse(line) : {};
        if (message === "listening") this.addresses[endpoint] = address;
        if (message?.startsWith("the world is running")) resolve();
      });
    }).finally(() => clearTimeout(deadline));
  }

  /** Runs `zoneline admin`. */
  admin(...words) {
    const flags = ["admin", "--admin", this.addresses.admin, ...words.map(String)];
    return run(BINARY, flags, { env: ENVIRONMENT });
  }

  /** Reads from the admin API, or with a body acts through it. */
  async api(path, body) {
    const response = await fetch(`http://${this.addresses.admin}/api/${path}`, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${ADMIN_TOKEN}` },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    return response.json();
  }

  /** Ends the process, and keeps its database for `launch`. */
  async halt(signal = "SIGKILL") {
    if (this.#process?.kill(signal)) await once(this.#process, "exit");
  }

  async stop() {
    await this.halt();
    await rm(this.#folder, { recursive: true, force: true });
  }
}

/** Edits for `Server.start` that add these lines to `[accounts]`. @param {string} lines */
export const withAccounts = (lines) => ({
  "world.toml": (text) => text.replace("[accounts]\n", `[accounts]\n${lines}\n`),
});
