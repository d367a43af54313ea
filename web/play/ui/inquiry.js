// Replies that are asked for again when they may have changed.

import { button, make } from "./dom.js";
import { describe } from "./toasts.js";

/** @import { Game } from "../game.js" */
/** @import { Child } from "./dom.js" */

/** @template Reply */
export class Inquiry {
  /** Replaced by each answer. @type {{reply?: Reply, problem?: string}} */
  state = {};
  #round = 0;

  /**
   * @param {Game} game
   * @param {() => unknown[] | false} select What the reply depends on, or false while none is wanted.
   * @param {() => Promise<Reply>} ask
   */
  constructor(game, select, ask) {
    game.client.on("resumed", () => this.refresh());
    let [isAsking, isStale] = [false, false];
    game.watch(
      () => [this.#round, ...(select() || ["unwanted"])],
      async () => {
        isStale = true;
        if (!select()) this.state = {};
        // One request at a time, however fast the news comes.
        while (isStale && !isAsking && select()) {
          [isAsking, isStale] = [true, false];
          const state = await ask().then(
            (reply) => ({ reply }),
            (error) => ({ problem: describe(error) }),
          );
          isAsking = false;
          if (select()) this.state = state;
        }
      },
    );
  }

  get reply() {
    return this.state.reply;
  }

  refresh() {
    this.#round++;
  }

  /** The reply, or why there is none. @param {(reply: Reply) => Child[]} render */
  show(render) {
    const { reply, problem } = this.state;
    if (reply) return render(reply);
    if (!problem) return [note("Loading…")];
    const retry = button("Try again", () => this.refresh(), "small");
    return [make("div", "row", make("p", "bad grow", problem), retry)];
  }
}

/** @template Cursor */
export class Pages {
  /** Where each page after the first begins, up to the present one. @type {Cursor[]} */
  trail = [];

  get after() {
    return this.trail.at(-1);
  }

  rewind() {
    this.trail = [];
  }

  /** Nothing for a single page. @param {Cursor | undefined} next */
  controls(next) {
    const { trail } = this;
    if (trail.length === 0 && next === undefined) return false;
    const back = button("Previous", () => (this.trail = trail.slice(0, -1)));
    const on = button("Next", () => next !== undefined && (this.trail = [...trail, next]));
    [back.disabled, on.disabled] = [trail.length === 0, next === undefined];
    return make("div", "row even pager", back, make("span", "dim", `Page ${trail.length + 1}`), on);
  }
}

/** What stands in the place of a list. @param {Child[]} words */
export function note(...words) {
  return make("p", "dim note", ...words);
}

/** Nothing without rows. @type {(title: string, rows: HTMLElement[]) => HTMLElement[]} */
export function section(title, rows) {
  return rows.length > 0 ? [make("p", "divider", title), ...rows] : [];
}
