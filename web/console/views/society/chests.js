// The chests in which the game's rules keep items and money.

import { Templates } from "../../data/templates.js";
import { el, isolate } from "../../ui/dom.js";
import { contentsOf } from "./contents.js";
import { societyPage } from "./frame.js";
import { holderCard } from "./holders.js";
import { nameSearch, queryOf } from "./search.js";

/** @import { View, Visit } from "../../router.js" */

/**
 * @param {Visit} visit
 * @returns {View}
 */
export function chestsView({ params, signal }) {
  const [query, templates] = [queryOf(params, "name"), new Templates()];
  const chests = holderCard(
    { query, templates, signal },
    {
      kind: "chest",
      title: "Chests",
      none: query.name ? "No chest has this name." : "The rules keep nothing in a chest.",
      headings: ["Name", "Holds"],
      cellsOf: (chest) => [el("b", {}, isolate(chest.terms)), contentsOf(chest, templates)],
    },
  );
  const tools = el("div", "heading", nameSearch("chests", query, { name: "Chest" }));
  return societyPage("Chests", tools, chests.element);
}
