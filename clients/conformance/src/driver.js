// @ts-check
// A driver's process, and the lines that it speaks.

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { PATIENCE_MS } from "./until.js";

const MAX_EVENTS = 10_000;

/** @typedef {Record<string, string | number>} Line */

/**
 * @typedef {object} Sdk
 * @property {string} name
 * @property {"tcp" | "ws"} transport
 * @property {string[]} run The driver, and its arguments.
 * @property {string} [build] A line for the shell.
 * @property {string} [folder] Where both start.
 */

export class Driver {
  /** All that it has reported. @type {Line[]} */
  events = [];
  #child;
  #note;
  /** @type {Promise<number | null>} */
  #exit;
  /** @type {{resolve: (answer: Line) => void, reject: (error: Error) => void} | undefined} */
  #asker;
  /** @type {Error | undefined} */
  #failure;

  /**
   * @param {Sdk} sdk
   * @param {(line: string) => void} note Keeps the transcript.
   */
  constructor({ run: [program, ...words], folder }, note) {
    const child = (this.#child = spawn(program, words, { cwd: folder }));
    this.#note = note;
    this.#exit = new Promise((resolve) => child.once("close", resolve));
    child.on("error", (error) => this.#fail(`the driver does not start: ${error.message}`));
    child.on("close", (code, signal) => this.#fail(`the driver ended with ${code ?? signal}`));
    // Its end says more than the broken pipe does.
    child.stdin.on("error", () => {});
    createInterface(child.stdout).on("line", (line) => this.#hear(line));
    createInterface(child.stderr).on("line", (line) => note(`! ${line}`));
  }

  /**
   * @param {Line} command
   * @returns {Promise<Line>}
   */
  ask(command) {
    const line = JSON.stringify(command, (key, value) => (key ? String(value) : value));
    // Longer than the SDK's own timeout, which is the better report.
    const timer = setTimeout(() => this.#fail(`no answer to ${line}`), PATIENCE_MS * 1.5);
    return new Promise((resolve, reject) => {
      if (this.#failure) throw this.#failure;
      this.#asker = { resolve, reject };
      this.#note(`→ ${line}`);
      this.#child.stdin.write(`${line}\n`);
    }).finally(() => clearTimeout(timer));
  }

  /** Ends its input, after which it must exit with 0. */
  async finish() {
    if (this.#failure) throw this.#failure;
    this.#child.stdin.end();
    const timer = setTimeout(() => this.kill(), PATIENCE_MS);
    const code = await this.#exit;
    clearTimeout(timer);
    if (code !== 0) throw new Error("the driver did not exit with 0 at the end of its input");
  }

  kill() {
    this.#child.kill("SIGKILL");
  }

  /** @param {string} text */
  #hear(text) {
    this.#note(`← ${text}`);
    const line = parse(text);
    if (!line) return this.#fail(`the driver wrote what is no JSON object: ${text}`);
    if ("event" in line) {
      if (this.events.push(line) > MAX_EVENTS) this.#fail("the driver reports too many events");
    } else if (this.#asker) {
      this.#asker.resolve(line);
      this.#asker = undefined;
    } else {
      this.#fail(`the driver answered what nobody asked: ${text}`);
    }
  }

  /** @param {string} why */
  #fail(why) {
    this.#failure ??= new Error(why);
    this.#asker?.reject(this.#failure);
    this.kill();
  }
}

/**
 * @param {string} text
 * @returns {Line | undefined}
 */
function parse(text) {
  try {
    return text.startsWith("{") ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}
