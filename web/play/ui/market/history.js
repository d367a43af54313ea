// What an item has sold for, day by day.

import { make, table } from "../dom.js";
import { field } from "../forms.js";
import { Inquiry, note } from "../inquiry.js";
import { isShown, live } from "../tabs.js";
import { itemSelect } from "./terms.js";

/** @import { MarketDay } from "/sdk/index.js" */
/** @import { Game } from "../../game.js" */
/** @import { Panel } from "../panel.js" */

const DAY_MS = 86_400_000;
const HEADINGS = ["Day (UTC)", "Sold", "Lowest", "Average", "Highest"];

/** @type {(game: Game, panel: Panel) => {element: HTMLElement, choose: (templateId: number) => void}} */
export function historyView(game, panel) {
  const item = itemSelect(game);
  const history = new Inquiry(
    game,
    () => isShown(item) && [item.value],
    () => game.client.call("C_MarketHistoryReq", { templateId: Number(item.value) }),
  );
  const list = live(
    panel,
    () => [history.state],
    () =>
      history.show(({ days }) => [
        days.length > 0 ? table(HEADINGS, days.map(cellsOf)) : note("None has been sold."),
      ]),
  );
  return {
    element: make("div", "stack", field("Prices for one", item), list),
    choose: (templateId) => void (item.value = String(templateId)),
  };
}

/** @param {MarketDay} day */
function cellsOf({ day, units, money, lowest, highest }) {
  const date = new Date(day * DAY_MS);
  return [
    date.toLocaleDateString("en", { month: "short", day: "numeric", timeZone: "UTC" }),
    ...[units, lowest, money / units, highest].map((figure) =>
      figure.toLocaleString("en", { maximumFractionDigits: 2 }),
    ),
  ];
}
