// Lists and tables that change in place, so that focus, selection and clicks outlast an update.

import { el } from "./dom.js";

/** @import { Child } from "./dom.js" */

/**
 * @template T
 * @typedef {{element: HTMLElement, update?: (item: T) => void}} Entry
 */

/**
 * @template T
 * @param {HTMLElement} parent
 * @param {(item: T) => string | number} keyOf
 * @param {(item: T) => Entry<T>} create
 * @returns {(items: T[]) => void} Shows these items.
 */
export function liveList(parent, keyOf, create) {
  /** @type {Map<string | number, Entry<T>>} */
  const entries = new Map();
  return (items) => {
    const wanted = new Map(items.map((item) => [keyOf(item), item]));
    for (const [key, entry] of entries) {
      if (wanted.has(key)) continue;
      entry.element.remove();
      entries.delete(key);
    }
    let next = parent.firstElementChild;
    for (const [key, item] of wanted) {
      const entry = entries.get(key) ?? create(item);
      entries.set(key, entry);
      entry.update?.(item);
      if (entry.element === next) next = next.nextElementSibling;
      else parent.insertBefore(entry.element, next);
    }
  };
}

/**
 * @param {Child[]} headings
 * @param {HTMLTableSectionElement} body
 * @param {string} className
 */
export function table(headings, body, className) {
  const head = el("tr", {}, ...headings.map((heading) => el("th", { scope: "col" }, heading)));
  return el("div", "scroller", el("table", className, el("thead", {}, head), body));
}

/** @param {Child[]} cells */
export const row = (...cells) => el("tr", {}, ...cells.map((cell) => el("td", {}, cell)));

/**
 * A table that does not change.
 * @param {Child[]} headings
 * @param {Child[][]} rows
 * @param {string} className
 */
export const tableOf = (headings, rows, className) =>
  table(headings, el("tbody", {}, ...rows.map((cells) => row(...cells))), className);
