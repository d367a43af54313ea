// Judges the state of layers and nodes.

/** @import { Badge } from "../ui/dom.js" */
/** @import { LayerSample } from "./samples.js" */
/** @import { ClusterNode, Layer, Status } from "./types.js" */

/** The share of the tick's budget from which a layer counts as busy. */
const BUSY_LOAD = 0.8;

/** @param {Layer} layer */
export const budgetMs = (layer) => 1000 / layer.tick_hz;

/**
 * @param {Status} status
 * @param {string} zone
 * @param {Layer | undefined} layer
 * @param {LayerSample | undefined} sample
 * @returns {Badge}
 */
export function layerState(status, zone, layer, sample) {
  if (layer?.stalled) return ["Stalled", "bad"];
  if (layer && !layer.running) return ["Stopped", "bad"];
  if (status.drained.includes(zone)) return [layer?.players ? "Draining" : "Drained", "warn"];
  if (!layer) return ["Not open", "idle"];
  const load = (sample?.tickMs ?? 0) / budgetMs(layer);
  if (load > 1) return ["Overloaded", "bad"];
  if (load > BUSY_LOAD) return ["Busy", "warn"];
  if (layer.players >= layer.max_players) return ["Full", "warn"];
  return layer.players > 0 ? ["Running", "good"] : ["Empty", "idle"];
}

/**
 * @param {ClusterNode} node
 * @returns {Badge}
 */
export function nodeState(node) {
  if (!node.reachable) return ["Unreachable", "bad"];
  if (node.draining) return [node.players > 0 ? "Draining" : "Drained", "warn"];
  return ["Running", "good"];
}

/** @param {Status} status */
export function worldsDiffer({ nodes }) {
  return new Set(nodes.filter((node) => node.reachable).map((node) => node.world)).size > 1;
}
