// The runs so far, kept in a file.

import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/**
 * @typedef {object} Outcome
 * @property {string} name
 * @property {import("./runs.js").Figures} [figures] Absent if it failed.
 * @property {string} [failure]
 * @property {unknown} [report] What a failed run printed.
 */

/**
 * @param {number[]} values
 * @returns {number} NaN if there are none.
 */
export function median(values) {
  const [sorted, middle] = [values.toSorted((a, b) => a - b), (values.length - 1) / 2];
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

export class Results {
  #file;

  /**
   * By row and round. A round is saved whole, so that no ratio spans an interruption.
   *
   * @type {Record<string, Outcome[][]>}
   */
  rows = {};

  /**
   * @param {string} file
   * @param {number} [seconds] Of a run. The default is the file's, or else 10.
   */
  constructor(file, seconds) {
    this.#file = file;
    this.seconds = seconds ?? 10;
    if (!existsSync(file)) return;
    const saved = JSON.parse(readFileSync(file, "utf8"));
    if (!saved?.rows || !saved.seconds) throw new Error(`${file} is not a file of results`);
    if (seconds && seconds !== saved.seconds) {
      throw new Error(`${file} holds runs of ${saved.seconds} s, not of ${seconds} s`);
    }
    [this.rows, this.seconds] = [saved.rows, Number(saved.seconds)];
  }

  /**
   * @param {string} row
   * @param {number} round
   * @param {Outcome[]} outcomes
   */
  save(row, round, outcomes) {
    (this.rows[row] ??= [])[round] = outcomes;
    mkdirSync(dirname(this.#file), { recursive: true });
    writeFileSync(`${this.#file}.new`, JSON.stringify(this, null, 1));
    renameSync(`${this.#file}.new`, this.#file);
  }

  /** Each run once, however many rows shared it. */
  outcomes() {
    const all = Object.values(this.rows).flat(2);
    return [...new Map(all.map((outcome) => [JSON.stringify(outcome), outcome])).values()];
  }

  /**
   * @param {string} name Of a run.
   * @returns {import("./runs.js").Figures[]}
   */
  figures(name) {
    return this.outcomes().flatMap((run) =>
      run.name === name && run.figures ? [run.figures] : [],
    );
  }

  /**
   * @param {string} name Of a run.
   * @param {string} field
   */
  median(name, field) {
    const values = this.figures(name).map((figures) => figures[field]);
    return median(values.filter(Number.isFinite));
  }
}
