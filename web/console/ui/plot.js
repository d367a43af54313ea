// The geometry of charts and sparklines: time runs from 0 to 100, and values from 100 up to 0.

import { HISTORY_MS } from "../data/samples.js";
import { svg } from "./dom.js";

/** A longer pause between samples is drawn as a gap. */
const GAP_MS = 5000;
/** A young history is stretched, so that a page just opened has something to show. */
const SHORTEST_SPAN_MS = 30_000;

/** @typedef {{at: number, low: number, high: number}} Point */
/** @typedef {{end: number, spanMs: number, top: number}} Scale */

/**
 * @param {{at: number}[]} samples
 * @param {number} top
 * @returns {Scale}
 */
export function scaleFor(samples, top) {
  const end = performance.now();
  const age = end - (samples[0]?.at ?? end);
  return { end, spanMs: Math.min(HISTORY_MS, Math.max(SHORTEST_SPAN_MS, age)), top };
}

/**
 * @param {Scale} scale
 * @param {number} at
 */
export const xOf = ({ end, spanMs }, at) => 100 - (100 * (end - at)) / spanMs;

/** A round number, no less than `value`, whose half is round too. @param {number} value */
export function roundUp(value) {
  const magnitude = 10 ** Math.floor(Math.log10(value));
  return magnitude * ([1, 2, 4, 6, 8].find((step) => step * magnitude >= value) ?? 10);
}

/** @param {Node[]} children */
export const surface = (...children) =>
  svg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
    ...children,
  );

/** A line with the area under it. @param {string} colour A class that sets `--colour`. */
export function band(colour) {
  const [area, line] = [svg("path", { class: "area" }), svg("path", { class: "line" })];
  return {
    element: svg("g", { class: colour }, area, line),
    /**
     * @param {Point[]} points
     * @param {Scale} scale
     */
    draw(points, scale) {
      /** @param {Point[]} run @param {"low" | "high"} edge */
      const trace = (run, edge) =>
        run.map((point) => {
          const y = 100 - (100 * point[edge]) / scale.top;
          return `${xOf(scale, point.at).toFixed(2)},${y.toFixed(2)}`;
        });
      const runs = unbrokenRuns(points);
      const outlines = runs.map((run) => [...trace(run, "high"), ...trace(run, "low").reverse()]);
      area.setAttribute("d", outlines.map((outline) => `M${outline.join(" ")}Z`).join(""));
      line.setAttribute("d", runs.map((run) => `M${trace(run, "high").join(" ")}`).join(""));
    },
  };
}

/** @param {string} colour */
export function sparkline(colour) {
  const shape = band(colour);
  const element = surface(shape.element);
  element.classList.add("sparkline");
  return {
    element,
    /**
     * @template {string} Key
     * @param {Record<Key | "at", number>[]} samples
     * @param {Key} key
     */
    draw(samples, key) {
      const points = samples.map((sample) => ({ at: sample.at, low: 0, high: sample[key] }));
      const peak = Math.max(0, ...points.map((point) => point.high || 0));
      shape.draw(points, scaleFor(samples, peak * 1.15 || 1));
    },
  };
}

/** @param {Point[]} points */
function unbrokenRuns(points) {
  /** @type {Point[][]} */
  const runs = [];
  let lastAt = -Infinity;
  for (const point of points) {
    const isKnown = Number.isFinite(point.high);
    if (isKnown && point.at - lastAt > GAP_MS) runs.push([]);
    if (isKnown) runs[runs.length - 1].push(point);
    lastAt = isKnown ? point.at : -Infinity;
  }
  return runs;
}
