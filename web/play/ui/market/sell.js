// A new listing, at a fixed price or as an auction.

import { coins, make } from "../dom.js";
import { field, form, numberIn, numberInput, offer } from "../forms.js";
import { goodsPicker } from "../goods.js";
import { itemRow, itemSlot, lotOf } from "../items.js";
import { tell } from "../log.js";
import { live } from "../tabs.js";
import { toast } from "../toasts.js";
import { hoursInput, share } from "./terms.js";

/** @import { InventoryItem } from "/sdk/index.js" */
/** @import { Game } from "../../game.js" */
/** @import { Panel } from "../panel.js" */

/** @type {(game: Game, panel: Panel) => HTMLElement} */
export function sellForm(game, panel) {
  /** @type {InventoryItem | undefined} */
  let lot;
  const manner = offer(make("select", ""), [
    ["fixed", "Fixed price"],
    ["auction", "Auction"],
  ]);
  const [price, firstBid] = [0, 1].map(() => numberInput({ min: "1", required: true }));
  const [hours, bidField] = [hoursInput(game), field("First bid", firstBid)];
  const adapt = () => {
    const isAuction = manner.value === "auction";
    bidField.hidden = firstBid.disabled = price.required = !isAuction;
    price.placeholder = isAuction ? "None" : "";
    if (!isAuction) firstBid.value = "";
  };
  manner.addEventListener("change", adapt);
  adapt();

  const sell = async () => {
    if (!lot) return toast("Choose what to sell from your goods.", "bad");
    const [{ itemInstanceId, quantity }, name] = [lot, lotOf(game, lot)];
    const asked = { price: numberIn(price), firstBid: numberIn(firstBid), hours: numberIn(hours) };
    if (!(await game.operate("C_MarketSellReq", { itemInstanceId, quantity, ...asked }))) return;
    tell(`${name} is on the market.`, "good");
    [lot, price.value, firstBid.value] = [undefined, "", ""];
  };
  const chosen = live(
    panel,
    () => [lot, game.catalog],
    () => [
      lot
        ? itemRow(itemSlot(game, lot), lotOf(game, lot), undefined)
        : make("p", "dropzone", "Choose one of your goods to sell"),
    ],
  );
  const charges = live(
    panel,
    () => [price.value, firstBid.value, game.catalog],
    () => {
      const { depositPercent = 0, taxPercent = 0 } = game.catalog.market ?? {};
      const asked = numberIn(price) || numberIn(firstBid);
      const [deposit, tax] = [share(asked, depositPercent), share(asked, taxPercent)];
      return [
        make("p", "", `Deposit (${depositPercent}%): `, coins(deposit), ", returned if it sells"),
        make("p", "", `Tax (${taxPercent}%): `, coins(tax), ", which leaves ", coins(asked - tax)),
      ];
    },
  );
  const element = form("stack", sell);
  element.append(
    goodsPicker(game, panel, element, "Sell", (item) => (lot = item)),
    chosen,
    make("div", "row even", field("Sell by", manner), field("Hours", hours)),
    make("div", "row even", bidField, field("Price for the lot", price)),
    charges,
    make("button", "primary", "Put on the market"),
  );
  return element;
}
