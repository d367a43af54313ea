// The nodes of a cluster.

import { drainNode, undrainNode } from "../commands/world.js";
import { nodeState, worldsDiffer } from "../data/health.js";
import { button, card, el, setBadge, setText } from "../ui/dom.js";
import { compareNames, formatCount } from "../ui/format.js";
import { liveList, row, table } from "../ui/list.js";

/** @import { Monitor } from "../data/monitor.js" */
/** @import { ClusterNode } from "../data/types.js" */

const HASH_DIGITS = 8;
const WORLDS_DIFFER = "The nodes have different world files. Give them the same, and reload.";

/** @type {[string, (node: ClusterNode, layers: number) => string][]} */
const FACTS = [
  ["Layers", (_, layers) => formatCount(layers)],
  ["Players", (node) => formatCount(node.players)],
  ["Connections", (node) => formatCount(node.connections)],
  ["Database queue", (node) => formatCount(node.database_queue)],
  ["World", (node) => node.world.slice(0, HASH_DIGITS)],
  ["Version", (node) => node.version],
  ["Endpoints", (node) => node.endpoints.join(" ")],
];

/**
 * @param {Monitor} monitor
 * @param {AbortSignal} signal
 */
export function nodeTable(monitor, signal) {
  const [body, warning] = [el("tbody"), el("p", { className: "warn", role: "alert" })];
  const headings = ["Node", "State", ...FACTS.map(([heading]) => heading), ""];
  const element = card("Nodes", [warning], table(headings, body, "nodes"));
  const showNodes = liveList(
    body,
    (/** @type {ClusterNode} */ node) => node.name,
    ({ name }) => nodeRow(name, monitor),
  );
  monitor.watch(signal, () => {
    const { status } = monitor;
    element.hidden = status.nodes.length === 0;
    setText(warning, worldsDiffer(status) ? WORLDS_DIFFER : "");
    showNodes(status.nodes.toSorted((a, b) => compareNames(a.name, b.name)));
  });
  return element;
}

/**
 * @param {string} name
 * @param {Monitor} monitor
 */
function nodeRow(name, monitor) {
  const [state, facts] = [el("span"), FACTS.map(() => el("span"))];
  const drain = button("Drain", () => drainNode(name), "small danger");
  const undrain = button("Undrain", () => undrainNode(name), "small");
  return {
    element: row(
      el("b", {}, name),
      state,
      ...facts,
      monitor.may("drain-node") && el("span", {}, drain, undrain),
    ),
    /** @param {ClusterNode} node */
    update(node) {
      const layers = monitor.status.zones.filter((layer) => layer.node === name).length;
      setBadge(state, nodeState(node));
      FACTS.forEach(([, describe], index) =>
        setText(facts[index], node.reachable ? describe(node, layers) : "–"),
      );
      drain.hidden = node.draining;
      undrain.hidden = !node.draining;
    },
  };
}
