// One layer of a zone: its map, its charts, and the zone's commands.

import { drainZone, moveZone, targetsFor, undrainZone } from "../commands/world.js";
import { budgetMs, layerState } from "../data/health.js";
import { mapPanel } from "../map/panel.js";
import { chart } from "../ui/chart.js";
import { button, el, setBadge, setText } from "../ui/dom.js";
import { formatCount, formatMs, formatPercent, formatTraffic, plural } from "../ui/format.js";
import { zoneAddress } from "../ui/links.js";
import { liveList } from "../ui/list.js";

/** @import { Layer } from "../data/types.js" */
/** @import { View, Visit } from "../router.js" */

/**
 * @param {Visit} visit
 * @returns {View}
 */
export function zoneView({ monitor, params, signal }) {
  const name = params.get("name") ?? "";
  const openLayers = () =>
    monitor.status.zones.filter((layer) => layer.name === name).sort((a, b) => a.layer - b.layer);
  const currentLayer = () =>
    openLayers().find(({ layer }) => !params.has("layer") || `${layer}` === params.get("layer"));

  const [state, facts] = [el("span"), el("p", "dim grow")];
  const picker = layerPicker(name);
  const move = button("Move", () => moveZone(name, monitor.status));
  const drain = button("Drain", () => drainZone(name, monitor.status), "danger");
  const undrain = button("Undrain", () => undrainZone(name));
  const { players, tick, queues, traffic } = zoneCharts();

  /** The charts stay with a layer that closes. */
  let charted = Number(params.get("layer"));
  monitor.watch(signal, () => {
    const [{ status }, layer] = [monitor, currentLayer()];
    charted = layer?.layer ?? charted;
    const samples = monitor.samplesOf({ name, layer: charted });
    const exists = status.zone_names.includes(name);
    const health = layerState(status, name, layer, samples.at(-1));
    setBadge(state, exists || layer ? health : ["No such zone", "bad"]);
    setText(facts, layer ? describe(layer) : "");
    picker.update(openLayers(), layer);
    move.hidden = !exists || status.nodes.length === 0;
    move.disabled = targetsFor(name, status).length === 0;
    undrain.hidden = !status.drained.includes(name);
    drain.hidden = !exists || !undrain.hidden;
    players.draw(samples, layer?.max_players);
    tick.draw(samples, layer && budgetMs(layer));
    queues.draw(samples);
    traffic.draw(samples);
  });

  const title = el("h1", {}, el("a", { href: "#overview" }, "World"), " / ", name);
  const heading = el(
    "header",
    "heading",
    title,
    state,
    picker.element,
    facts,
    monitor.may("move") && move,
    monitor.may("drain") && drain,
    monitor.may("undrain") && undrain,
  );
  const charts = el("div", "charts", ...[players, tick, queues, traffic].map((it) => it.element));
  const element = el("div", "page zone", heading, mapPanel(currentLayer, signal), charts);
  return { title: name, element };
}

/** @param {Layer} layer */
function describe({ layer, tick_hz: tickHz, node }) {
  const facts = [layer > 0 && `layer ${layer}`, `${tickHz} Hz`, node !== null && `on node ${node}`];
  return facts.filter(Boolean).join(" · ");
}

/** @param {string} zone */
function layerPicker(zone) {
  const element = el("select", { ariaLabel: "Layer" });
  element.onchange = () => (location.hash = zoneAddress(zone, Number(element.value)));
  const showOptions = liveList(
    element,
    (/** @type {Layer} */ { layer }) => layer,
    ({ layer }) => {
      const option = el("option", { value: String(layer) });
      /** @param {Layer} latest */
      const update = ({ players }) =>
        setText(option, `Layer ${layer}: ${plural(players, "player")}`);
      return { element: option, update };
    },
  );
  return {
    element,
    /** @param {Layer[]} layers @param {Layer | undefined} shown */
    update(layers, shown) {
      element.hidden = layers.every((layer) => layer === shown);
      // An open list would jump under the pointer.
      if (document.activeElement === element) return;
      showOptions(layers);
      element.value = String(shown?.layer);
    },
  };
}

function zoneCharts() {
  return {
    players: chart({
      title: "Players",
      series: [{ key: "players", label: "players", colour: "sky" }],
      format: formatCount,
      leastTop: 4,
      limitName: "capacity",
      summarise: ({ players }, capacity) =>
        formatCount(players) + (capacity < Infinity ? ` of ${formatCount(capacity)}` : ""),
    }),
    tick: chart({
      title: "Tick time",
      series: [
        { key: "requests", label: "requests", colour: "sky" },
        { key: "simulation", label: "simulation", colour: "violet" },
        { key: "replication", label: "replication", colour: "gold" },
        { key: "writes", label: "writes", colour: "green" },
      ],
      format: formatMs,
      leastTop: 0.02,
      isStacked: true,
      limitName: "budget",
      summarise: ({ tickMs, tickRate }, budget) => {
        if (Number.isNaN(tickRate)) return "";
        if (tickRate === 0) return "not ticking";
        const load = `${formatPercent(tickMs / budget)} of the ${formatMs(budget)} budget`;
        return `${formatMs(tickMs)}, ${load} · ${formatCount(tickRate)} ticks/s`;
      },
    }),
    queues: chart({
      title: "Queues",
      series: [
        { key: "mailbox", label: "zone's mailbox", colour: "violet" },
        { key: "databaseQueue", label: "server's database queue", colour: "coral" },
      ],
      format: formatCount,
      leastTop: 4,
    }),
    traffic: chart({
      title: "Traffic",
      series: [
        { key: "bytesOut", label: "out", colour: "gold" },
        { key: "bytesIn", label: "in", colour: "green" },
      ],
      format: formatTraffic,
      leastTop: 100,
    }),
  };
}
