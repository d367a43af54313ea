// What is for sale: buying, bidding and cancelling. Each request names the price that was shown.

import { button, coins, isolate, labelled, make } from "../dom.js";
import { field, numberIn, numberInput } from "../forms.js";
import { itemRow, itemSlot, lotOf } from "../items.js";
import { confirm } from "../popups.js";
import { timeUntil } from "../times.js";
import { toast } from "../toasts.js";
import { results } from "./search.js";

/** @import { Listing } from "/sdk/index.js" */
/** @import { Game } from "../../game.js" */
/** @import { Stall, Terms } from "./search.js" */

/** @type {(stall: Stall, terms: () => Terms) => HTMLElement} */
export function listingList(stall, terms) {
  return results(
    stall,
    terms,
    (search) => stall.game.client.call("C_MarketSearchReq", search),
    ({ listings }) => listings.flatMap((listing) => listingRows(stall, listing)),
  );
}

/** @type {(stall: Stall, listing: Listing) => HTMLElement[]} */
function listingRows({ game, showPrices }, listing) {
  const { item, seller, price, leastBid, bid, isOwnBid, expiresMs } = listing;
  if (!item) return [];
  const lot = lotOf(game, item);
  const bidding = isOwnBid ? "Your bid " : bid > 0 ? "Bid " : "Bids from ";
  const each = item.quantity > 1 && ` (${+(price / item.quantity).toFixed(2)} each)`;
  const detail = make(
    "div",
    "",
    make(
      "p",
      "cost",
      price > 0 && make("span", "dim", coins(price), each),
      leastBid > 0 && make("span", isOwnBid ? "good" : "dim", bidding, coins(bid || leastBid)),
    ),
    make("p", "dim", isolate(seller), ` · ${timeUntil(expiresMs)} left`),
  );
  /** @type {(verb: string, run: typeof buy) => HTMLElement} */
  const action = (verb, run) =>
    labelled(
      `${verb}: ${lot}`,
      button(verb, () => run(game, listing, lot), "small"),
    );
  const takesBids = leastBid > 0 && (price === 0 || leastBid < price);
  const actions =
    seller === game.mirror.me?.name
      ? [bid === 0 && action("Cancel", cancel)]
      : [takesBids && action("Bid", placeBid), price > 0 && action("Buy", buy)];
  const slot = itemSlot(game, item, () => [["Price history", () => showPrices(item.templateId)]]);
  return [itemRow(slot, lot, detail, ...actions)];
}

/** @type {(game: Game, listing: Listing, lot: string) => Promise<void>} */
async function buy(game, { listingId, price }, lot) {
  if (await confirm(make("span", "", `Buy ${lot} for `, coins(price), "?"), "Buy")) {
    game.operate("C_MarketBuyReq", { listingId, price });
  }
}

/** @type {typeof buy} */
async function placeBid(game, { listingId, leastBid, price }, lot) {
  const amount = numberInput({ min: `${leastBid}`, value: `${leastBid}`, required: true });
  if (price > 0) amount.max = String(price - 1);
  const hint = "The money is held. It comes back by mail if someone bids more.";
  if (
    !(await confirm(`Bid on ${lot}?`, "Bid", field("Your bid", amount), make("p", "dim", hint)))
  ) {
    return;
  }
  if (await game.operate("C_MarketBidReq", { listingId, amount: numberIn(amount) })) {
    toast("Your bid leads.", "good");
  }
}

/** @type {typeof buy} */
async function cancel(game, { listingId }, lot) {
  const loss = make("p", "dim", "The deposit is lost.");
  if (await confirm(`Take ${lot} off the market?`, "Take back", loss)) {
    game.operate("C_MarketCancelReq", { listingId });
  }
}
