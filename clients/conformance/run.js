// @ts-check
// Runs the scenarios through the SDKs. docs/conformance.md is its manual.

import { exec } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after, before, describe, test } from "node:test";
import { parseArgs, promisify } from "node:util";
import { REPOSITORY } from "../js/test/support/server.js";
import { play } from "./src/play.js";
import { Worlds } from "./src/worlds.js";

/** @import { Sdk } from "./src/driver.js" */
/** @import { Scenario } from "./src/play.js" */

const USAGE = `usage: run.js [--only SCENARIO]... [--without cluster] [NAME...]
       run.js [--only SCENARIO]... [--without cluster] --transport tcp|ws -- DRIVER [ARGUMENT...]`;
const CLIENTS = join(REPOSITORY, "clients");
/** Scenarios mostly wait for ticks, and not for a core. */
const SCENARIOS_AT_ONCE = 6;

/** @param {string} path */
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

/** @returns {Sdk[]} */
function registeredSdks() {
  return readdirSync(CLIENTS).flatMap((name) => {
    const [folder, file] = [join(CLIENTS, name), join(CLIENTS, name, "conformance.json")];
    return existsSync(file)
      ? readJson(file).map((/** @type {Sdk} */ sdk) => ({ ...sdk, folder }))
      : [];
  });
}

/** @returns {Scenario[]} */
function allScenarios() {
  const folder = join(CLIENTS, "conformance/scenarios");
  const read = (/** @type {string} */ file) => readJson(join(folder, file));
  return readdirSync(folder).map((file) => ({ name: basename(file, ".json"), ...read(file) }));
}

/**
 * All, if there are no names.
 * @template {{name: string}} Named
 * @param {Named[]} all
 * @param {string[]} names
 */
function pick(all, names) {
  const known = all.map(({ name }) => name);
  const stray = names.find((name) => !known.includes(name));
  if (stray !== undefined) throw new Error(`${stray} is none of ${known.join(", ")}`);
  return all.filter(({ name }) => names.length === 0 || names.includes(name));
}

/** @returns {{sdks: Sdk[], scenarios: Scenario[]}} */
function readArguments() {
  const list = /** @type {const} */ ({ type: "string", multiple: true });
  const options = /** @type {const} */ ({
    transport: { type: "string" },
    only: list,
    without: list,
  });
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const { transport, only = [], without = [] } = values;
  const isMet = (/** @type {string} */ need) => !without.includes(need);
  const scenarios = pick(allScenarios(), only).filter(({ needs = [] }) => needs.every(isMet));
  if (scenarios.length === 0) throw new Error("no scenario is left");
  if (transport === undefined) return { sdks: pick(registeredSdks(), positionals), scenarios };
  if (transport !== "tcp" && transport !== "ws") throw new Error(`${transport} is no transport`);
  if (positionals.length === 0) throw new Error("name the driver");
  return { sdks: [{ name: positionals.join(" "), transport, run: positionals }], scenarios };
}

/** @type {Map<string, Promise<unknown>>} */
const builds = new Map();

/** @param {Sdk} sdk */
async function buildOnce({ build, folder }) {
  if (!build) return;
  const key = `${folder} ${build}`;
  if (!builds.has(key)) builds.set(key, promisify(exec)(build, { cwd: folder }));
  await builds.get(key);
}

/** @param {{sdks: Sdk[], scenarios: Scenario[]}} chosen */
function register({ sdks, scenarios }) {
  const worlds = new Worlds();
  after(() => worlds.stop());
  for (const sdk of sdks) {
    // Drivers are built while those before them play, and a failure is reported in its turn.
    const built = buildOnce(sdk);
    built.catch(() => {});
    describe(sdk.name, { concurrency: SCENARIOS_AT_ONCE }, () => {
      before(() => built);
      for (const scenario of scenarios) {
        const { name, about, needs = [] } = scenario;
        test(`${name}: ${about}`, async () => play(scenario, sdk, await worlds.meeting(needs)));
      }
    });
  }
}

try {
  register(readArguments());
} catch (error) {
  console.error(`${/** @type {Error} */ (error).message}\n${USAGE}`);
  process.exitCode = 2;
}
