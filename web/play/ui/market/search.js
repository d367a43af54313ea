// Searching the market, a page at a time.

import { make } from "../dom.js";
import { field, form, numberIn, numberInput, offer, textInput } from "../forms.js";
import { Inquiry, note, Pages } from "../inquiry.js";
import { isShown, live } from "../tabs.js";

/** @import { C_MarketSearchReq } from "/sdk/index.js" */
/** @import { Game } from "../../game.js" */
/** @import { Options } from "../forms.js" */
/** @import { Panel } from "../panel.js" */
/** @typedef {Partial<C_MarketSearchReq>} Terms */
/** @typedef {{game: Game, panel: Panel, showPrices: (templateId: number) => void}} Stall */

/** `terms` gives another object after each search. @type {(game: Game) => {element: HTMLElement, terms: () => Terms}} */
export function searchForm(game) {
  const [name, kind] = [textInput({ maxLength: 50, placeholder: "Any" }), make("select", "")];
  const [least, most] = [0, 1].map(() => numberInput({ max: "1000000", placeholder: "Any" }));
  /** @type {Terms} */
  let terms = {};
  const search = () => {
    const levels = { minLevel: numberIn(least), maxLevel: numberIn(most) };
    terms = { name: name.value.trim(), kind: kind.value, ...levels };
  };
  game.watch(
    () => [game.catalog],
    () => {
      const kinds = [...new Set(game.catalog.templates.map((it) => it.kind))].filter(Boolean);
      /** @type {Options} */
      const options = kinds.sort().map((it) => [it, game.named(it)]);
      offer(kind, [["", "Any"], ...options]);
    },
  );
  const element = form(
    "stack compact",
    search,
    make("div", "row even", field("Name", name), field("Kind", kind)),
    make(
      "div",
      "row even ends",
      field("From level", least),
      field("To level", most),
      make("button", "primary", "Search"),
    ),
  );
  return { element, terms: () => terms };
}

/**
 * @template {{next: Uint8Array}} Page
 * @param {Stall} stall
 * @param {() => Terms} terms
 * @param {(search: Terms) => Promise<Page>} ask
 * @param {(page: Page) => HTMLElement[]} rowsOf
 */
export function results({ game, panel }, terms, ask, rowsOf) {
  /** @type {Pages<Uint8Array>} */
  const pages = new Pages();
  game.watch(
    () => [terms(), panel.isOpen],
    () => pages.rewind(),
  );
  // Each deal brings a bag, and so does each refusal.
  const found = new Inquiry(
    game,
    () => isShown(element) && [pages.trail, game.mirror.inventory],
    () => ask({ ...terms(), after: pages.after }),
  );
  /** @type {HTMLElement} */
  const element = live(
    panel,
    () => [found.state, game.catalog],
    () =>
      found.show((page) => {
        const [rows, next] = [rowsOf(page), page.next.length > 0 ? page.next : undefined];
        const nothing = next ? "Nothing on this page." : terms().own ? "None." : "Nothing found.";
        return [...rows, rows.length === 0 && note(nothing), pages.controls(next)];
      }),
  );
  return element;
}
