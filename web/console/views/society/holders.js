// A table of letters, offers, guilds or chests, a page at a time.

import { read } from "../../data/api.js";
import { poll } from "../../data/poll.js";
import { button, card, el, problemLine, setText } from "../../ui/dom.js";
import { characterLink } from "../../ui/links.js";
import { liveList, row, table } from "../../ui/list.js";
import { INTERVAL_MS } from "./frame.js";

/** @import { Holder, HolderPage, Terms } from "../../data/society-types.js" */
/** @import { Templates } from "../../data/templates.js" */
/** @import { Child } from "../../ui/dom.js" */

/** @typedef {(id: number) => HTMLElement} Who A link to a character. */
/** @typedef {{query: Record<string, string>, templates: Templates, signal: AbortSignal}} Search */

/**
 * @template {keyof Terms} Kind
 * @param {Kind} kind
 * @param {Record<string, string>} query
 * @param {Templates} templates Loaded along with them.
 */
export async function readHolders(kind, query, templates) {
  const [page] = await Promise.all([read("holders", { kind, ...query }), templates.load()]);
  return /** @type {HolderPage<Kind>} */ (page);
}

/** @param {Record<number, string>} names @returns {Who} */
export const whoIn = (names) => (id) => characterLink(names[id] ?? null);

/**
 * @template {keyof Terms} Kind
 * @param {Search} search
 * @param {object} plan
 * @param {Kind} plan.kind
 * @param {string} plan.title
 * @param {string} plan.none What to say in place of an empty table.
 * @param {string[]} plan.headings
 * @param {(holder: Holder<Kind>, who: Who) => Child[]} plan.cellsOf
 */
export function holderCard({ query, templates, signal }, { kind, title, none, headings, cellsOf }) {
  /** Where each page starts, up to the one that is shown. */
  let starts = ["0"];
  /** Up to the one that is wanted. */
  let wanted = starts;
  /** @type {HolderPage<Kind>} */
  let page = { holders: [], names: {}, next: null };

  /** @param {string[]} latest */
  const turnTo = (latest) => ((wanted = latest), refresh());
  const previous = button("Previous", () => turnTo(starts.slice(0, -1)), "small");
  const next = button("Next", () => turnTo([...starts, page.next ?? "0"]), "small");
  const [body, number, note, problem] = [
    el("tbody"),
    el("p", "dim"),
    el("p", "dim"),
    problemLine(),
  ];
  const [pager, list] = [
    el("div", "row", number, previous, next),
    table([...headings, "Id"], body, `holders ${kind}s`),
  ];
  pager.hidden = list.hidden = true;

  /** @type {(rows: HTMLElement[]) => void} A row that reads the same stays. */
  const showRows = liveList(
    body,
    (element) => [...element.children].map((cell) => cell.textContent).join("\t"),
    (element) => ({ element }),
  );
  const refresh = poll({
    load: () => readHolders(kind, { ...query, after: `${wanted.at(-1)}` }, templates),
    show: (latest) => {
      [page, starts] = [latest, wanted];
      showRows(page.holders.map((it) => row(...cellsOf(it, whoIn(page.names)), `${it.id}`)));
      list.hidden = page.holders.length === 0;
      previous.disabled = starts.length === 1;
      next.disabled = page.next === null;
      pager.hidden = previous.disabled && next.disabled;
      setText(number, `Page ${starts.length}`);
      setText(note, list.hidden ? none : "");
      setText(problem, "");
    },
    fail: (reason) => setText(problem, reason),
    everyMs: INTERVAL_MS,
    signal,
  });
  return { element: card(title, [pager], problem, note, list), refresh };
}
