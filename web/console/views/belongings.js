// A character's items, and the ledger of how they came and went.

import { card, el, fill, searchBox, setText } from "../ui/dom.js";
import { formatChange, formatCount, formatTime, plural } from "../ui/format.js";
import { characterLink } from "../ui/links.js";
import { liveList, row, table } from "../ui/list.js";

/** @import { Character, Item, LedgerEntry } from "../data/types.js" */
/** @import { Child } from "../ui/dom.js" */

/** By the protocol's `EquipmentSlot`. */
const WORN_ON = ["", "main hand", "off hand", "head", "body", "legs", "feet", "neck", "finger"];
/** The server gives no more than these. */
const MAX_ENTRIES = 200;

/** @param {(template: number) => string} nameOf */
export function holdings(nameOf) {
  const element = el("div", "stack");

  /** @param {Item} item */
  function itemRow(item) {
    const { id, template, container, slot, quantity, bound, upgrade_level } = item;
    const name = upgrade_level > 0 ? `${nameOf(template)} +${upgrade_level}` : nameOf(template);
    const wear =
      item.max_durability > 0 && `durability ${item.durability} of ${item.max_durability}`;
    const text = Object.entries(item.text).map(([key, words]) => `${key}: ${words}`);
    const notes = [wear, bound && "bound", ...text].filter(Boolean);
    return row(
      (container === "equipment" && WORN_ON[slot]) || String(slot),
      el("span", { title: `Template ${template}` }, name, el("small", "dim", notes.join(", "))),
      formatCount(quantity),
      String(id),
    );
  }

  /** @param {Character} character */
  function show({ items, capacity }) {
    /** @param {string} title @param {Item["container"]} container */
    const section = (title, container) => {
      const held = items.filter((item) => item.container === container);
      const body = el("tbody", {}, ...held.sort((a, b) => a.slot - b.slot).map(itemRow));
      const count = held.length > 0 ? plural(held.length, "stack") : "empty";
      const summary = container === "bag" ? `${held.length} of ${capacity} slots` : count;
      const list = held.length > 0 && table(["Slot", "Item", "Count", "Stack id"], body, "items");
      return card(title, [el("p", "dim", summary)], list);
    };
    fill(
      element,
      section("Bag", "bag"),
      section("Equipment", "equipment"),
      section("Bank", "bank"),
      items.some((item) => item.container === "purse") && section("Purse", "purse"),
    );
  }

  return { element, show };
}

/**
 * @param {(template: number) => string} nameOf
 * @param {(entry: LedgerEntry) => Child} remedyFor
 */
export function ledger(nameOf, remedyFor) {
  /** @type {LedgerEntry[]} */
  let entries = [];
  const [body, summary] = [el("tbody"), el("p", "dim")];
  const filter = searchBox("Filter the ledger", () => show(entries));

  /** @param {LedgerEntry} entry */
  const cellsOf = (entry) => [
    formatTime(entry.created_at),
    entry.template_id === 0 ? "Money" : nameOf(entry.template_id),
    formatChange(entry.delta),
    entry.reason,
    counterpartOf(entry),
    entry.kind,
    entry.template_id === 0 ? "" : String(entry.item_instance_id),
  ];
  const showEntries = liveList(
    body,
    (/** @type {LedgerEntry} */ entry) => `${entry.entry_id}:${entry.counterpart}`,
    (entry) => {
      const [time, what, change, reason, other, ...rest] = cellsOf(entry);
      const amount = el("b", entry.delta > 0 ? "good" : "bad", change);
      const cause = el("div", "row", reason, remedyFor(entry));
      const unnamed = (entry.counterpart_id ?? 0) < 0 ? el("small", "holder", other) : other;
      const counterpart = entry.counterpart ? characterLink(entry.counterpart) : unnamed;
      return { element: row(time, what, amount, cause, counterpart, ...rest) };
    },
  );

  /** @param {LedgerEntry[]} latest */
  function show(latest) {
    entries = latest;
    const wanted = filter.value.trim().toLowerCase();
    const fits = entries.filter((it) => cellsOf(it).join(" ").toLowerCase().includes(wanted));
    showEntries(fits.reverse());
    const count = plural(entries.length, "row");
    const total = entries.length >= MAX_ENTRIES ? `the latest ${count}` : count;
    setText(summary, wanted ? `${fits.length} of ${total}` : total);
  }

  const headings = ["Time", "What", "Change", "Reason", "With", "Kind", "Stack id"];
  return { element: card("Ledger", [summary, filter], table(headings, body, "ledger")), show };
}

/** @param {LedgerEntry} entry */
function counterpartOf({ counterpart_id: id, counterpart }) {
  if (id === null) return "";
  if (id < 0) return `letter, offer, vault or chest ${-1 - id}`;
  return id === 0 ? "the ground" : (counterpart ?? `deleted character ${id}`);
}
