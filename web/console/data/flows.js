// Sorts what was made and destroyed by its reason, and finds the days that stand out.

/** @import { Economy } from "./types.js" */

/** A day is compared with so many before it. */
export const DAYS_COMPARED = 7;
/** How many times the best of those days is a surge. */
export const SURGE = 3;

/**
 * @typedef {object} Source
 * @property {string} reason
 * @property {number[]} made On each day.
 * @property {number[]} destroyed
 */

/**
 * @typedef {object} Surprise
 * @property {string} reason
 * @property {number} day An index of the days.
 * @property {number} made
 * @property {number} before The most on one of the days compared. 0 for a new source.
 */

/**
 * @param {Economy} economy
 * @returns {Source[]}
 */
export function sourcesOf({ days, flows }) {
  /** @type {Map<string, Source>} */
  const sources = new Map();
  const zeros = () => days.map(() => 0);
  for (const { day, reason, made, destroyed } of flows) {
    const source = sources.get(reason) ?? { reason, made: zeros(), destroyed: zeros() };
    sources.set(reason, source);
    source.made[days.indexOf(day)] += made;
    source.destroyed[days.indexOf(day)] += destroyed;
  }
  return [...sources.values()];
}

/**
 * Each source is measured against itself, so that a small one is not lost among large ones.
 * @param {Source[]} sources
 * @returns {Surprise[]} The latest first.
 */
export function surprisesIn(sources) {
  const surprises = sources.flatMap(({ reason, made: amounts }) =>
    amounts.flatMap((made, day) => {
      if (made === 0 || day < DAYS_COMPARED) return [];
      const before = Math.max(...amounts.slice(day - DAYS_COMPARED, day));
      return made >= SURGE * before ? [{ reason, day, made, before }] : [];
    }),
  );
  return surprises.sort((a, b) => b.day - a.day || b.made - a.made);
}
