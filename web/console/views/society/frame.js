// What the society's pages share: their tabs, and a note if the world has that part off.

import { read } from "../../data/api.js";
import { poll } from "../../data/poll.js";
import { el, setText } from "../../ui/dom.js";

/** @import { View } from "../../router.js" */
/** @import { Child } from "../../ui/dom.js" */

export const INTERVAL_MS = 5000;
const TABS = ["Letters", "Market", "Guilds", "Chests", "Leaderboards", "Webhook"];

/**
 * @param {string} title That of its tab.
 * @param {Child[]} children
 * @returns {View}
 */
export function societyPage(title, ...children) {
  const links = TABS.map((tab) =>
    el("a", { href: `#${tab.toLowerCase()}`, ariaCurrent: tab === title ? "page" : null }, tab),
  );
  const tabs = el("nav", { className: "tabs", ariaLabel: "Society" }, ...links);
  const heading = el("header", "heading", el("h1", {}, "Society"), tabs);
  return { title, element: el("div", "page society", heading, ...children) };
}

/**
 * @param {"mail" | "market" | "guilds"} part
 * @param {AbortSignal} signal
 */
export function noteIfOff(part, signal) {
  const note = el("p", "warn");
  const text = `This world has no [${part}], so players cannot use what is here.`;
  poll({
    load: () => read("society"),
    show: (society) => setText(note, society[part] ? "" : text),
    // The page's own readings tell of a failure.
    fail: () => {},
    everyMs: 6 * INTERVAL_MS,
    signal,
  });
  return note;
}
