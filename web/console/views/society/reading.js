// A part of a page that is drawn anew when its reading changes.

import { poll } from "../../data/poll.js";
import { el, fill, problemLine, setText } from "../../ui/dom.js";
import { INTERVAL_MS } from "./frame.js";

/** @import { Child } from "../../ui/dom.js" */

/**
 * @template T
 * @param {() => Promise<T>} load
 * @param {(reading: T) => Child[]} draw
 * @param {AbortSignal} signal
 */
export function liveReading(load, draw, signal) {
  const [problem, content] = [problemLine(), el("div", "stack")];
  let shown = "";
  poll({
    load,
    show: (reading) => {
      setText(problem, "");
      if (JSON.stringify(reading) === shown) return;
      shown = JSON.stringify(reading);
      fill(content, ...draw(reading));
    },
    fail: (reason) => setText(problem, reason),
    everyMs: INTERVAL_MS,
    signal,
  });
  return el("div", "stack", problem, content);
}
