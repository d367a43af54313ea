// Builds and installs the programs that are measured, under target/.

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** @typedef {Record<"loadtest" | "replicon" | "floor" | "colyseus", string>} Programs */

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const WORK = join(ROOT, "target/compare");
const BASELINES = join(ROOT, "loadtest/baselines");

/**
 * @param {string} folder
 * @param {string} program
 * @param {string[]} words
 */
function make(folder, program, ...words) {
  // Standard output is for the tables alone.
  execFileSync(program, words, { cwd: folder, stdio: ["ignore", 2, 2] });
}

/**
 * @param {string} folder
 * @param {string} target
 * @param {string} name
 */
function cargo(folder, target, name) {
  const flags = ["--release", "--locked", "--all-features", "--target-dir", target];
  make(folder, "cargo", "build", "--package", name, ...flags);
  return join(target, "release", name);
}

/** @type {Record<keyof Programs, () => string>} Each returns the path of what it made. */
export const BUILDS = {
  loadtest: () => cargo(ROOT, join(ROOT, "target"), "zoneline-loadtest"),
  replicon: () => cargo(join(BASELINES, "replicon"), join(WORK, "replicon"), "replicon-baseline"),
  floor() {
    mkdirSync(WORK, { recursive: true });
    make(WORK, "cc", "-O2", "-o", "socket_floor", join(BASELINES, "socket_floor.c"));
    return join(WORK, "socket_floor");
  },
  colyseus() {
    if (parseInt(process.versions.node) < 22) throw new Error("Colyseus needs Node 22 or later");
    const folder = join(WORK, "colyseus");
    cpSync(join(BASELINES, "colyseus"), folder, { recursive: true });
    make(folder, "npm", "install", "--no-audit", "--no-fund", "--prefer-offline");
    return join(folder, "run.mjs");
  },
};
