// The names of items.

import { read } from "./api.js";

/** @import { Template } from "./types.js" */

/** Read once for each view, since a reload may change them. */
export class Templates {
  /** @type {Template[]} */
  all = [];
  /** @type {Map<number, string>} */
  #names = new Map();
  /** @type {Promise<void> | undefined} */
  #loading;

  /** After a failure, the next call tries again. */
  load() {
    return (this.#loading ??= read("templates").then(
      ({ templates }) => {
        this.all = templates;
        this.#names = new Map(templates.map(({ id, name }) => [id, name]));
      },
      (error) => {
        this.#loading = undefined;
        throw error;
      },
    ));
  }

  /** @param {number} id */
  nameOf = (id) => this.#names.get(id) ?? `Item ${id}`;
}
