// Runs the programs that an archive needs, the same way on each system.

import { execFileSync, spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const REPOSITORY = fileURLToPath(new URL("../../", import.meta.url));
export const IS_WINDOWS = process.platform === "win32";

/**
 * All that it prints goes to standard error, which leaves standard output to the archive's path.
 * @param {string} program
 * @param {string[]} words
 * @param {{cwd?: string, env?: Record<string, string>, shell?: boolean}} [options]
 */
export function run(program, words, { cwd = REPOSITORY, env, shell } = {}) {
  const options = { cwd, shell, env: { ...process.env, ...env } };
  const { error, status } = spawnSync(program, words, { ...options, stdio: ["ignore", 2, 2] });
  if (error) throw new Error(`cannot run ${program}: is it on PATH? (${error.message})`);
  if (status !== 0) throw new Error(`${program} ${words.join(" ")} failed`);
}

/** @type {(program: string, ...words: string[]) => string} */
export const outputOf = (program, ...words) =>
  execFileSync(program, words, { cwd: REPOSITORY, encoding: "utf8" }).trim();

/** @type {(program: string, ...words: string[]) => boolean} */
export const succeeds = (program, ...words) => spawnSync(program, words).status === 0;

/** On Windows, Git brings the shell. @type {(...paths: string[]) => void} */
export function runScript(...paths) {
  if (!IS_WINDOWS) return run("sh", paths);
  const shell = resolve(outputOf("git", "--exec-path"), "../../../bin/sh.exe");
  const words = paths.map((path) => path.replaceAll("\\", "/"));
  run(shell, words);
}
