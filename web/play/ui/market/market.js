// The market's window.

import { make } from "../dom.js";
import { Panel } from "../panel.js";
import { tabs } from "../tabs.js";
import { historyView } from "./history.js";
import { listingList } from "./listings.js";
import { orderForm, orderList } from "./orders.js";
import { searchForm } from "./search.js";
import { sellForm } from "./sell.js";

/** @import { Game } from "../../game.js" */

const OWN = { own: true };

/** @param {Game} game */
export function marketPanel(game) {
  const panel = new Panel(game, "Market", "dialog");
  const [forListings, forOrders] = [searchForm(game), searchForm(game)];
  const history = historyView(game, panel);
  const showPrices = (/** @type {number} */ templateId) => {
    history.choose(templateId);
    views.choose("Prices");
  };
  const stall = { game, panel, showPrices };
  const stack = (/** @type {HTMLElement[]} */ ...parts) => make("div", "stack", ...parts);
  const views = tabs(game, [
    ["Browse", stack(forListings.element, listingList(stall, forListings.terms))],
    ["Sell", sellForm(game, panel)],
    ["Orders", stack(forOrders.element, orderList(stall, forOrders.terms))],
    [
      "Mine",
      stack(
        make("p", "divider", "listings and bids"),
        listingList(stall, () => OWN),
        make("p", "divider", "orders"),
        orderList(stall, () => OWN),
        make("p", "divider", "new order"),
        orderForm(game, panel),
      ),
    ],
    ["Prices", history.element],
  ]);
  panel.body.append(views.element);
  game.watch(
    () => [game.catalog],
    () => game.catalog.market || panel.close(),
  );
  return panel;
}
