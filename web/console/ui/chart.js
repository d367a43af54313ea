// A live chart, whose legend gives the latest values, or those under the pointer.

import { sum } from "../data/samples.js";
import { card, el, setText } from "./dom.js";
import { band, roundUp, scaleFor, surface, xOf } from "./plot.js";

/** @import { LayerSample } from "../data/samples.js" */

/** The share of a limit from which the scale includes it. Below that, it would flatten the data. */
const LIMIT_IN_SIGHT = 0.25;

/**
 * @typedef {object} ChartPlan
 * @property {string} title
 * @property {{key: keyof LayerSample, label: string, colour: string}[]} series
 * @property {(value: number) => string} format
 * @property {number} leastTop The scale reaches at least this far.
 * @property {boolean} [isStacked]
 * @property {string} [limitName]
 * @property {(sample: LayerSample, limit: number) => string} [summarise]
 */

/** @param {ChartPlan} plan */
export function chart({ title, series, format, leastTop, isStacked, limitName, summarise }) {
  const bands = series.map(({ colour }) => band(colour));
  const values = series.map(() => el("b"));
  const legend = series.map(({ label, colour }, index) =>
    el("li", `key ${colour}`, `${label} `, values[index]),
  );
  const [summary, topLabel, middleLabel, ageLabel] = [el("p"), el("span"), el("span"), el("span")];
  const [limitLine, cursor] = [el("div", "limit"), el("div", "cursor")];
  const plot = el("div", "plot", surface(...bands.map((each) => each.element)), limitLine, cursor);
  plot.classList.toggle("stacked", isStacked === true);
  const element = card(
    title,
    [summary],
    el("div", "axes", el("div", "scale", topLabel, middleLabel, el("span", {}, "0")), plot),
    el("footer", {}, el("ul", "legend", ...legend), ageLabel),
  );
  element.classList.add("chart");

  /** @type {LayerSample[]} */
  let samples = [];
  let [limit, scale] = [Infinity, scaleFor([], leastTop)];
  /** @type {number | undefined} */
  let pointerX;

  function showValues() {
    /** @param {LayerSample} sample */
    const distance = (sample) => Math.abs(xOf(scale, sample.at) - (pointerX ?? 100));
    const sample = samples.toSorted((a, b) => distance(a) - distance(b)).at(0);
    series.forEach(({ key }, index) => setText(values[index], format(sample?.[key] ?? NaN)));
    setText(summary, (sample && summarise?.(sample, limit)) ?? "");
    const pointed = pointerX === undefined ? undefined : sample;
    cursor.hidden = !pointed;
    if (pointed) cursor.style.left = `${xOf(scale, pointed.at)}%`;
    const seconds = Math.round((pointed ? scale.end - pointed.at : scale.spanMs) / 1000);
    setText(ageLabel, pointed ? `${seconds} s ago` : `last ${seconds} s`);
  }

  plot.addEventListener("pointermove", ({ clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    pointerX = (100 * (clientX - left)) / width;
    showValues();
  });
  plot.addEventListener("pointerleave", () => {
    pointerX = undefined;
    showValues();
  });

  /**
   * @param {LayerSample[]} latestSamples
   * @param {number} [latestLimit]
   */
  function draw(latestSamples, latestLimit = limit) {
    [samples, limit] = [latestSamples, latestLimit];
    const curves = series.map(({ key }, index) =>
      samples.map((sample) => {
        const below = isStacked ? series.slice(0, index) : [];
        const low = sum(below.map((other) => sample[other.key]));
        return { at: sample.at, low, high: low + sample[key] };
      }),
    );
    const peak = Math.max(0, ...curves.flat().map((point) => point.high || 0));
    const reach = Math.max(leastTop, peak, peak >= limit * LIMIT_IN_SIGHT ? limit : 0);
    scale = scaleFor(samples, roundUp(reach));
    bands.forEach((each, index) => each.draw(curves[index], scale));
    setText(topLabel, format(scale.top));
    setText(middleLabel, format(scale.top / 2));
    limitLine.hidden = limit > scale.top;
    limitLine.style.bottom = `${(100 * Math.min(limit, scale.top)) / scale.top}%`;
    setText(limitLine, limitName ?? "");
    showValues();
  }

  return { element, draw };
}
