// The list of guilds, or the one that the address names.

import { Templates } from "../../data/templates.js";
import { el } from "../../ui/dom.js";
import { formatCount } from "../../ui/format.js";
import { guildLink } from "../../ui/links.js";
import { noteIfOff, societyPage } from "./frame.js";
import { ADMISSIONS, guildSheet } from "./guild.js";
import { holderCard } from "./holders.js";
import { nameSearch, queryOf } from "./search.js";

/** @import { View, Visit } from "../../router.js" */
/** @import { Search } from "./holders.js" */

/**
 * @param {Visit} visit
 * @returns {View}
 */
export function guildsView({ params, signal }) {
  const query = queryOf(params, "character", "name");
  const search = { query, templates: new Templates(), signal };
  return societyPage(
    "Guilds",
    noteIfOff("guilds", signal),
    el("div", "heading", nameSearch("guilds", query, { name: "Guild", character: "Member" })),
    Object.keys(query).length > 0 ? guildSheet(search) : guildList(search).element,
  );
}

/** @param {Search} search */
const guildList = (search) =>
  holderCard(search, {
    kind: "guild",
    title: "Guilds",
    none: "No guild has been founded.",
    headings: ["Name", "Leader", "Members", "Money", "Stacks", "Admission"],
    cellsOf: ({ money, items, terms: { name, members, admission } }, who) => {
      const leader = members.find(({ rank }) => rank === 0);
      const counts = [members.length, money, items.length].map(formatCount);
      return [guildLink(name), leader && who(leader.id), ...counts, ADMISSIONS[admission]];
    },
  });
