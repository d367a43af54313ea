// The market's listings and orders, by item or by character.

import { Templates } from "../../data/templates.js";
import { el, fill, phrase } from "../../ui/dom.js";
import { formatCount, formatFraction, formatTime } from "../../ui/format.js";
import { addressOf } from "../../ui/links.js";
import { contentsOf } from "./contents.js";
import { noteIfOff, societyPage } from "./frame.js";
import { holderCard } from "./holders.js";
import { priceHistory } from "./prices.js";
import { nameSearch, queryOf } from "./search.js";

/** @import { Listing } from "../../data/society-types.js" */
/** @import { View, Visit } from "../../router.js" */
/** @import { Search, Who } from "./holders.js" */

/**
 * @param {Visit} visit
 * @returns {View}
 */
export function marketView({ params, signal }) {
  const query = queryOf(params, "character", "from", "template");
  const search = { query, templates: new Templates(), signal };
  const ways = { character: "Seller or buyer", from: "Leading bidder" };
  return societyPage(
    "Market",
    noteIfOff("market", signal),
    el("div", "heading", itemChoice(search), nameSearch("market", query, ways)),
    listingCard(search).element,
    !query.from && orderCard(search).element,
    query.template
      ? priceHistory(query.template, signal)
      : el("p", "dim", "Choose an item to see what it has sold for."),
  );
}

/** @param {string | number} template */
const itemAddress = (template) => addressOf("market", template ? { template: `${template}` } : {});

/** @param {Search} search */
function itemChoice({ query: { template: chosen = "" }, templates }) {
  const choice = el("select", { ariaLabel: "Item" });
  choice.onchange = () => (location.hash = itemAddress(choice.value));
  function show() {
    const labels = new Map([["", "All items"]]);
    for (const { id, name } of templates.all) labels.set(`${id}`, `${name} (${id})`);
    if (!labels.has(chosen)) labels.set(chosen, `Item ${chosen}`);
    fill(choice, ...[...labels].map(([value, label]) => el("option", { value }, label)));
    choice.value = chosen;
  }
  show();
  templates.load().then(show, show);
  return choice;
}

/** @param {Search} search */
const listingCard = (search) =>
  holderCard(search, {
    kind: "listing",
    title: "Listings",
    none: "Nothing is for sale.",
    headings: ["Item", "Seller", "Price", "Each", "Auction", "Ends"],
    cellsOf: (
      { items, terms: { seller, template, quantity, price, auction, expires_ms } },
      who,
    ) => [
      el("a", { href: itemAddress(template) }, contentsOf({ items }, search.templates)),
      who(seller),
      price > 0 && formatCount(price),
      price > 0 && formatFraction(price / quantity),
      auction && biddingOf(auction, who),
      el("time", {}, formatTime(expires_ms)),
    ],
  });

/**
 * @param {NonNullable<Listing["auction"]>} auction
 * @param {Who} who
 */
const biddingOf = ({ least_bid: least, lead }, who) =>
  lead ? phrase`${who(lead[0])} bids ${formatCount(lead[1])}` : `From ${formatCount(least)}`;

/** @param {Search} search */
const orderCard = (search) =>
  holderCard(search, {
    kind: "order",
    title: "Orders",
    none: "Nothing is wanted.",
    headings: ["Still wanted", "Buyer", "Money held", "Each", "Ends"],
    cellsOf: ({ money, terms: { buyer, template, quantity, unit_price, expires_ms } }, who) => [
      el(
        "a",
        { href: itemAddress(template) },
        contentsOf({ items: [{ template, quantity }] }, search.templates),
      ),
      who(buyer),
      formatCount(money),
      formatCount(unit_price),
      el("time", {}, formatTime(expires_ms)),
    ],
  });
