// A stacked bar for each day, whose legend gives the totals, or the day under the pointer.

import { sum } from "../data/samples.js";
import { card, el, isolate, setText, svg } from "./dom.js";
import { formatCompact, formatCount, formatDay } from "./format.js";
import { roundUp, surface } from "./plot.js";

/** @typedef {{label: string, colour: string, values: number[]}} Series */

/** The share of a day's width that its bar fills. */
const BAR_WIDTH = 0.8;

/**
 * @param {string} title
 * @param {number[]} days
 * @param {Series[]} series
 * @param {Set<number>} [marked] Indexes of the days to point out.
 */
export function barChart(title, days, series, marked = new Set()) {
  const totals = days.map((_, day) => sum(series.map(({ values }) => values[day])));
  const top = roundUp(Math.max(2, ...totals));
  const middleOf = (/** @type {number} */ day) => `${(100 * (day + 0.5)) / days.length}%`;
  const marks = [...marked].map((day) => {
    const mark = el("span", { className: "mark", role: "img" }, "▼");
    mark.ariaLabel = `${formatDay(days[day])} stands out`;
    Object.assign(mark.style, { left: middleOf(day), bottom: `${(100 * totals[day]) / top}%` });
    return mark;
  });
  const [summary, cursor, amounts] = [el("p"), el("div", "cursor"), series.map(() => el("b"))];
  const plot = el("div", "plot", surface(...stacks(series, top)), ...marks, cursor);

  /** @param {number} [day] */
  function showValues(day) {
    const pick = (/** @type {number[]} */ values) =>
      formatCount(day === undefined ? sum(values) : values[day]);
    series.forEach(({ values }, index) => setText(amounts[index], pick(values)));
    const when = day === undefined ? `in ${days.length} days` : `on ${formatDay(days[day])}`;
    setText(summary, `${pick(totals)} ${when}`);
    cursor.hidden = day === undefined;
    cursor.style.left = middleOf(day ?? 0);
  }
  plot.onpointermove = plot.onpointerdown = ({ clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    const day = Math.floor((days.length * (clientX - left)) / width);
    showValues(Math.max(0, Math.min(days.length - 1, day)));
  };
  // A finger leaves as soon as it is lifted.
  plot.onpointerleave = ({ pointerType }) => pointerType === "touch" || showValues();
  showValues();

  const scale = [top, top / 2, 0].map((value) => el("span", {}, formatCompact(value)));
  const ends = [days[0], days[days.length - 1]].map((day) => el("span", {}, formatDay(day)));
  const legend = series.map(({ label, colour }, index) =>
    el("li", `key ${colour}`, isolate(label), " ", amounts[index]),
  );
  const element = card(
    title,
    [summary],
    el("div", "axes", el("div", "scale", ...scale), plot),
    el("footer", {}, ...ends),
    el("ul", "legend", ...legend),
  );
  element.classList.add("chart", "daily");
  return element;
}

/** One series, on a scale of its own. @param {Series} series */
export function smallBars(series) {
  const element = surface(...stacks([series], Math.max(1, ...series.values)));
  element.classList.add("sparkline");
  return element;
}

/**
 * @param {Series[]} series
 * @param {number} top
 */
function stacks(series, top) {
  return series.map(({ colour, values }, index) => {
    const step = 100 / values.length;
    const bars = values.map((value, day) => {
      const below = sum(series.slice(0, index).map((other) => other.values[day]));
      const [x, y] = [step * (day + (1 - BAR_WIDTH) / 2), 100 - (100 * below) / top];
      const height = (100 * value) / top;
      return value > 0 ? `M${x},${y}v${-height}h${step * BAR_WIDTH}v${height}Z` : "";
    });
    return svg("path", { class: `bars ${colour}`, d: bars.join("") });
  });
}
