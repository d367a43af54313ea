// The charts and tables of one reading of the economy.

import { DAYS_COMPARED, sourcesOf, SURGE, surprisesIn } from "../data/flows.js";
import { sum } from "../data/samples.js";
import { barChart, smallBars } from "../ui/bars.js";
import { badge, card, el, isolate } from "../ui/dom.js";
import { formatChange, formatCount, formatDay } from "../ui/format.js";
import { row, table } from "../ui/list.js";

/** @import { Source, Surprise } from "../data/flows.js" */
/** @import { Economy } from "../data/types.js" */

const COLOURS = ["sky", "gold", "green", "violet", "pink", "blue", "orange", "teal"];
/** Of the reasons for which no colour is left. */
const REST = "grey";
const RULE = `A reason that made ${SURGE} times as much as on any of the ${DAYS_COMPARED} days before`;

/** @param {Economy} economy */
export function flowCards(economy) {
  const { days } = economy;
  const sources = sourcesOf(economy).sort((a, b) => peakOf(b) - peakOf(a));
  if (sources.length === 0) {
    return [el("p", "placeholder", "None was made or destroyed in these days.")];
  }
  const surprises = surprisesIn(sources);
  // The latest surprises get colours first, however small they are.
  const urgent = surprises.slice(0, COLOURS.length / 2);
  const coloured = [...new Set([...urgent, ...sources].map(({ reason }) => reason))];
  const named = sources.filter(({ reason }) => coloured.indexOf(reason) < COLOURS.length);
  const rest = sources.filter((source) => !named.includes(source));
  const colourOf = (/** @type {Source} */ source) => COLOURS[named.indexOf(source)] ?? REST;

  /** @param {"made" | "destroyed"} side */
  const seriesOf = (side) =>
    [
      ...named.map((it) => ({ label: it.reason, colour: colourOf(it), values: it[side] })),
      {
        label: "all others",
        colour: REST,
        values: days.map((_, day) => sum(rest.map((source) => source[side][day]))),
      },
    ].filter(({ values }) => values.some(Boolean));

  return [
    barChart("Made", days, seriesOf("made"), new Set(surprises.map(({ day }) => day))),
    barChart("Destroyed", days, seriesOf("destroyed")),
    surpriseCard(days, surprises),
    reasonCard(sources, colourOf),
    dayCard(days, sources),
  ];
}

/** @param {Source} source */
const peakOf = ({ made, destroyed }) => Math.max(...made, ...destroyed);

/**
 * @param {number[]} days
 * @param {Surprise[]} surprises
 */
function surpriseCard(days, surprises) {
  const rows = surprises.map(({ reason, day, made, before }) =>
    row(
      formatDay(days[day]),
      el("b", {}, isolate(reason)),
      badge(before === 0 ? ["New", "bad"] : [`× ${formatCount(made / before)}`, "warn"]),
      formatCount(made),
      formatCount(before),
    ),
  );
  const headings = ["Day", "Reason", "", "Made", "Most before"];
  const list = table(headings, el("tbody", {}, ...rows), "figures surprises");
  const content = rows.length > 0 ? list : el("p", {}, "Nothing stands out.");
  return card("Stands out", [el("p", "dim", RULE)], content);
}

/**
 * @param {Source[]} sources
 * @param {(source: Source) => string} colourOf
 */
function reasonCard(sources, colourOf) {
  const rows = sources.map((source) => {
    const { reason, made, destroyed } = source;
    const colour = colourOf(source);
    return row(
      el("span", `key ${colour}`, isolate(reason)),
      smallBars({ label: reason, colour, values: made }),
      ...amountCells(sum(made), sum(destroyed)),
    );
  });
  const headings = ["Reason", "Made each day", "Made", "Destroyed", "Net"];
  return card("By reason", [], table(headings, el("tbody", {}, ...rows), "figures"));
}

/**
 * @param {number[]} days
 * @param {Source[]} sources
 */
function dayCard(days, sources) {
  const rows = days.map((start, day) =>
    sources
      .filter(({ made, destroyed }) => made[day] > 0 || destroyed[day] > 0)
      .map(({ reason, made, destroyed }) =>
        row(formatDay(start), isolate(reason), ...amountCells(made[day], destroyed[day])),
      ),
  );
  const body = el("tbody");
  for (const ofOneDay of rows.reverse()) body.append(...ofOneDay);
  const headings = ["Day", "Reason", "Made", "Destroyed", "Net"];
  return card("By day", [], table(headings, body, "figures"));
}

/** @param {number} made @param {number} destroyed */
const amountCells = (made, destroyed) => [
  formatCount(made),
  formatCount(destroyed),
  formatChange(made - destroyed),
];
