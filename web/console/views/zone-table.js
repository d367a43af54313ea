// Every zone and layer, to filter and sort.

import { budgetMs, layerState } from "../data/health.js";
import { layerKey } from "../data/samples.js";
import { button, card, el, searchBox, setBadge, setText } from "../ui/dom.js";
import * as format from "../ui/format.js";
import { zoneAddress } from "../ui/links.js";
import { liveList, row, table } from "../ui/list.js";
import { sparkline } from "../ui/plot.js";

/** @import { Monitor } from "../data/monitor.js" */
/** @import { LayerSample } from "../data/samples.js" */
/** @import { Layer } from "../data/types.js" */
/** @import { Badge } from "../ui/dom.js" */

/**
 * @typedef {object} Line
 * @property {string} name
 * @property {Layer | undefined} layer A zone with no open layer has a line too.
 * @property {LayerSample[]} samples
 * @property {Badge} state
 * @property {number} load The share of the tick's budget in use.
 */

/** @typedef {(a: Line, b: Line) => number} Order */

const PAGE_LINES = 50;
const URGENCY = { bad: 2, warn: 1, good: 0, idle: 0 };

/** @type {Order} */
const byName = (a, b) =>
  format.compareNames(a.name, b.name) || (a.layer?.layer ?? 0) - (b.layer?.layer ?? 0);
/** @type {(measure: (line: Line) => number | undefined) => Order} */
const mostFirst = (measure) => (a, b) => (measure(b) || 0) - (measure(a) || 0);

/** @type {Record<string, Order>} */
const ORDERS = {
  Zone: byName,
  Node: (a, b) => format.compareNames(a.layer?.node ?? "", b.layer?.node ?? ""),
  State: mostFirst((line) => URGENCY[line.state[1]]),
  Players: mostFirst((line) => line.layer?.players),
  "Tick time": mostFirst((line) => line.samples.at(-1)?.tickMs),
  Budget: mostFirst((line) => line.load),
  Mailbox: mostFirst((line) => line.layer?.mailbox),
  "Traffic out": mostFirst((line) => line.samples.at(-1)?.bytesOut),
};

/** These outlast a visit to a zone. */
const choices = { order: "State", filter: "" };

/**
 * @param {Monitor} monitor
 * @param {AbortSignal} signal
 */
export function zoneTable(monitor, signal) {
  let limit = PAGE_LINES;
  const [body, summary] = [el("tbody"), el("p", "dim")];
  const filter = searchBox("Filter zones", () => {
    choices.filter = filter.value;
    update();
  });
  filter.value = choices.filter;
  const more = button("Show more", () => {
    limit += PAGE_LINES;
    update();
  });
  const sorters = Object.keys(ORDERS).map((order) =>
    button(order, () => {
      choices.order = order;
      update();
    }),
  );
  const element = card("Zones", [summary, filter], table(sorters, body, "zones"), more);
  const showLines = liveList(
    body,
    (/** @type {Line} */ { name, layer }) => (layer ? layerKey(layer) : `closed:${name}`),
    lineRow,
  );

  function update() {
    const wanted = choices.filter.trim().toLowerCase();
    const all = linesOf(monitor);
    const lines = all.filter(({ name, layer, state }) =>
      [name, layer?.node, state[0]].some((text) => text?.toLowerCase().includes(wanted)),
    );
    lines.sort((a, b) => ORDERS[choices.order](a, b) || byName(a, b));
    showLines(lines.slice(0, limit));
    more.hidden = lines.length <= limit;
    const { zone_names: names, zones, nodes } = monitor.status;
    const totals = [format.plural(names.length, "zone"), format.plural(zones.length, "open layer")];
    const shown = Math.min(limit, lines.length);
    if (shown < all.length) totals.push(`${shown} shown`);
    setText(summary, totals.join(" · "));
    element.classList.toggle("single-node", nodes.length === 0);
    for (const sorter of sorters) sorter.ariaPressed = String(sorter.textContent === choices.order);
  }

  monitor.watch(signal, update);
  return element;
}

/**
 * @param {Monitor} monitor
 * @returns {Line[]}
 */
function linesOf(monitor) {
  const { status } = monitor;
  /** @param {string} name @param {Layer} [layer] */
  const line = (name, layer) => {
    const samples = monitor.samplesOf(layer ?? { name, layer: 0 });
    const latest = samples.at(-1);
    const load = layer && latest ? latest.tickMs / budgetMs(layer) : NaN;
    return { name, layer, samples, load, state: layerState(status, name, layer, latest) };
  };
  const open = new Set(status.zones.map((layer) => layer.name));
  return [
    ...status.zones.map((layer) => line(layer.name, layer)),
    ...status.zone_names.filter((name) => !open.has(name)).map((name) => line(name)),
  ];
}

/** @param {Line} first */
function lineRow(first) {
  const number = first.layer?.layer;
  const suffix = Boolean(number) && el("span", "dim", ` layer ${number}`);
  const link = el("a", { href: zoneAddress(first.name, number) }, first.name, suffix);
  const [node, state, mailbox, share] = [el("span"), el("span"), el("span"), el("span")];
  const meter = el("meter", { low: 0.8, high: 0.99, optimum: 0, ariaLabel: "Budget in use" });
  const players = trend("players", "sky", format.formatCount);
  const tick = trend("tickMs", "violet", format.formatMs);
  const traffic = trend("bytesOut", "gold", format.formatTraffic);
  const budget = el("div", "trend", share, meter);
  return {
    element: row(
      link,
      node,
      state,
      players.element,
      tick.element,
      budget,
      mailbox,
      traffic.element,
    ),
    /** @param {Line} line */
    update(line) {
      setText(node, line.layer?.node ?? "–");
      setBadge(state, line.state);
      setText(mailbox, format.formatCount(line.layer?.mailbox ?? NaN));
      setText(share, format.formatPercent(line.load));
      meter.value = line.load || 0;
      for (const each of [players, tick, traffic]) each.draw(line.samples);
    },
  };
}

/**
 * @param {keyof LayerSample} key
 * @param {string} colour
 * @param {(value: number) => string} describe
 */
function trend(key, colour, describe) {
  const [value, curve] = [el("span"), sparkline(colour)];
  return {
    element: el("div", "trend", value, curve.element),
    /** @param {LayerSample[]} samples */
    draw(samples) {
      setText(value, describe(samples.at(-1)?.[key] ?? NaN));
      curve.draw(samples, key);
    },
  };
}
