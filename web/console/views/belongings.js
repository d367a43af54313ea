// A character's items, and the ledger of how they came and went.

import { card, el, fill, searchBox, setText } from "../ui/dom.js";
import { formatCount, formatTime, plural } from "../ui/format.js";
import { liveList, row, table } from "../ui/list.js";

/** @import { Character, Item, LedgerEntry } from "../data/types.js" */

/** By the protocol's `EquipmentSlot`. */
const WORN_ON = ["", "main hand", "off hand", "head", "body", "legs", "feet", "neck", "finger"];
/** The server gives no more than these. */
const MAX_ENTRIES = 200;

/** @param {(template: number) => string} nameOf */
export function holdings(nameOf) {
  const element = el("div", "stack");

  /** @param {Item} item */
  function itemRow({ id, template, container, slot, quantity, durability, bound, upgrade_level }) {
    const name = upgrade_level > 0 ? `${nameOf(template)} +${upgrade_level}` : nameOf(template);
    const notes = [durability && `durability ${durability}`, bound && "bound"].filter(Boolean);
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
    );
  }

  return { element, show };
}

/** @param {(template: number) => string} nameOf */
export function ledger(nameOf) {
  /** @type {LedgerEntry[]} */
  let entries = [];
  const [body, summary] = [el("tbody"), el("p", "dim")];
  const filter = searchBox("Filter the ledger", () => show(entries));

  /** @param {LedgerEntry} entry */
  const cellsOf = ({ created_at, template_id, delta, kind, reason, item_instance_id }) => [
    formatTime(created_at),
    template_id === 0 ? "Money" : nameOf(template_id),
    `${delta > 0 ? "+" : ""}${formatCount(delta)}`,
    reason,
    kind,
    template_id === 0 ? "" : String(item_instance_id),
  ];
  const showEntries = liveList(
    body,
    (/** @type {LedgerEntry} */ entry) => entry.entry_id,
    (entry) => {
      const [time, what, change, ...rest] = cellsOf(entry);
      const amount = el("b", entry.delta > 0 ? "good" : "bad", change);
      return { element: row(time, what, amount, ...rest) };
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

  const headings = ["Time", "What", "Change", "Reason", "Kind", "Stack id"];
  return { element: card("Ledger", [summary, filter], table(headings, body, "ledger")), show };
}
