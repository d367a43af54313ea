// What an item has sold for on the market, day by day.

import { read } from "../../data/api.js";
import { barChart } from "../../ui/bars.js";
import { card, el } from "../../ui/dom.js";
import { formatCount, formatDay, formatFraction } from "../../ui/format.js";
import { tableOf } from "../../ui/list.js";
import { liveReading } from "./reading.js";

/** @import { MarketDay } from "../../data/society-types.js" */

const DAY_MS = 86_400_000;
const DAYS_CHARTED = 30;

/**
 * @param {string} template
 * @param {AbortSignal} signal
 */
export const priceHistory = (template, signal) =>
  liveReading(
    () => read("prices", { template }),
    ({ days }) => [
      days.length > 0
        ? el("div", "economy", priceCard(days), salesChart(days))
        : card("Prices", [], el("p", "dim", "It has not sold yet.")),
    ],
    signal,
  );

/** @param {MarketDay[]} days The latest first. */
function priceCard(days) {
  const rows = days.map(({ day, units, money, lowest, highest }) => [
    formatDay(day * DAY_MS),
    formatCount(units),
    ...[lowest, money / units, highest].map(formatFraction),
  ]);
  const list = tableOf(["Day", "Units", "Lowest", "Average", "Highest"], rows, "figures most-made");
  return card("Prices", [el("p", "dim", "For one unit. Days are in UTC.")], list);
}

/** Up to the last day on which it sold. @param {MarketDay[]} sales The latest first. */
function salesChart(sales) {
  const days = Array.from({ length: DAYS_CHARTED }, (_, at) => sales[0].day - at).reverse();
  const values = days.map((day) => sales.find((it) => it.day === day)?.units ?? 0);
  const starts = days.map((day) => day * DAY_MS);
  return barChart("Units sold", starts, [{ label: "units", colour: "gold", values }]);
}
