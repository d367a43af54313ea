// Standing offers to buy: placing, filling and cancelling them.

import { button, coins, fill, isolate, labelled, make } from "../dom.js";
import { field, form, numberIn, numberInput } from "../forms.js";
import { goodsOf } from "../goods.js";
import { itemRow, itemSlot, lotOf } from "../items.js";
import { tell } from "../log.js";
import { confirm } from "../popups.js";
import { live } from "../tabs.js";
import { timeUntil } from "../times.js";
import { results } from "./search.js";
import { hoursInput, itemSelect, share } from "./terms.js";

/** @import { InventoryItem, Order } from "/sdk/index.js" */
/** @import { Game } from "../../game.js" */
/** @import { Panel } from "../panel.js" */
/** @import { Stall, Terms } from "./search.js" */

const MAX_UNITS = 10_000;

/** @type {(stall: Stall, terms: () => Terms) => HTMLElement} */
export function orderList(stall, terms) {
  return results(
    stall,
    terms,
    (search) => stall.game.client.call("C_MarketOrdersReq", { search }),
    ({ orders }) => orders.map((order) => orderRow(stall, order)),
  );
}

/** @type {(stall: Stall, order: Order) => HTMLElement} */
function orderRow({ game, showPrices }, order) {
  const { orderId, buyer, templateId, quantity, unitPrice, expiresMs } = order;
  const [lot, isOwn] = [lotOf(game, order), buyer === game.mirror.me?.name];
  // The plainest goes first, since an order pays nothing for an upgrade.
  const [stack] = goodsOf(game)
    .filter((item) => item.templateId === templateId)
    .filter((item) => item.durability >= game.templateOf(templateId).maxDurability)
    .sort((one, other) => one.upgradeLevel - other.upgradeLevel || other.quantity - one.quantity);
  const action = isOwn
    ? button("Cancel", () => game.operate("C_MarketCancelReq", { listingId: orderId }), "small")
    : button("Fill", () => fillOrder(game, order, stack), "small");
  action.disabled = !isOwn && !stack;
  const detail = make(
    "div",
    "",
    make("p", "dim", "Pays ", coins(unitPrice), " each"),
    make("p", "dim", isolate(buyer), ` · ${timeUntil(expiresMs)} left`),
  );
  const slot = itemSlot(game, { templateId, quantity }, () => [
    ["Price history", () => showPrices(templateId)],
  ]);
  return itemRow(slot, lot, detail, labelled(`${action.textContent} order: ${lot}`, action));
}

/** @type {(game: Game, order: Order, stack: InventoryItem) => Promise<void>} */
async function fillOrder(game, { orderId, unitPrice, quantity: wanted }, stack) {
  const most = String(Math.min(wanted, stack.quantity));
  const [count, gain] = [numberInput({ min: "1", max: most, value: most }), make("p", "")];
  const reckon = () => {
    const price = numberIn(count) * unitPrice;
    fill(gain, "After tax you get ", coins(price - share(price, game.catalog.market?.taxPercent)));
  };
  count.required = true;
  count.addEventListener("input", reckon);
  reckon();
  const question = `Sell ${lotOf(game, { ...stack, quantity: 1 })}?`;
  if (!(await confirm(question, "Sell", field("Quantity", count), gain))) return;
  const goods = { itemInstanceId: stack.itemInstanceId, quantity: numberIn(count) };
  game.operate("C_MarketFillReq", { orderId, unitPrice, ...goods });
}

/** @type {(game: Game, panel: Panel) => HTMLElement} */
export function orderForm(game, panel) {
  const [item, hours] = [itemSelect(game), hoursInput(game)];
  const count = numberInput({ min: "1", max: `${MAX_UNITS}`, required: true });
  const price = numberInput({ min: "1", required: true });
  const place = async () => {
    const wanted = { templateId: Number(item.value), quantity: numberIn(count) };
    const terms = { unitPrice: numberIn(price), hours: numberIn(hours) };
    if (!(await game.operate("C_MarketOrderReq", { ...wanted, ...terms }))) return;
    tell(`You have ordered ${lotOf(game, wanted)}. The goods come by mail.`, "good");
    count.value = price.value = "";
  };
  const held = live(
    panel,
    () => [count.value, price.value],
    () => ["Held until filled: ", coins(numberIn(count) * numberIn(price))],
    "grow",
  );
  return form(
    "stack",
    place,
    field("Item to order", item),
    make(
      "div",
      "row even",
      field("Units", count),
      field("Price each", price),
      field("Hours", hours),
    ),
    make("div", "row", held, make("button", "primary", "Place order")),
  );
}
