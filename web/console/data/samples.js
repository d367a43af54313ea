// Turns the server's counters into rates, and keeps the last few minutes of them.

/** @import { Layer, Phase, Status } from "./types.js" */

export const HISTORY_MS = 120_000;
/** @type {Phase[]} */
export const PHASES = ["requests", "simulation", "replication", "writes"];

/**
 * One moment of a layer. Each phase, and `tickMs`, is in milliseconds a tick, and traffic is in
 * bytes a second. They are NaN at the first sight of a layer.
 * @typedef {Record<Phase | "at" | "players" | "mailbox" | "databaseQueue" | "tickMs" | "tickRate"
 *   | "bytesIn" | "bytesOut", number>} LayerSample
 */

/**
 * @typedef {Record<"at" | "players" | "connections" | "loginQueue" | "databaseQueue" | "bytesIn" | "bytesOut",
 *   number>} WorldSample
 */

/** @param {{name: string, layer: number}} layer */
export const layerKey = ({ name, layer }) => `${layer}:${name}`;

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/**
 * @param {Status} status
 * @param {Layer} layer
 * @param {number} at
 * @param {{layer: Layer, at: number} | undefined} before
 * @returns {LayerSample}
 */
export function sampleLayer(status, layer, at, before) {
  const earlier = before && isSameRun(before.layer, layer) ? before.layer : undefined;
  /** @param {(layer: Layer) => number} counter */
  const growth = (counter) => (earlier ? counter(layer) - counter(earlier) : NaN);
  const seconds = before ? (at - before.at) / 1000 : NaN;
  const ticks = growth((each) => each.ticks);
  const phases = PHASES.map((phase) =>
    ticks === 0 ? 0 : (1000 * growth((each) => each.seconds[phase])) / ticks,
  );
  const [requests, simulation, replication, writes] = phases;
  const host = status.nodes.find((node) => node.name === layer.node) ?? status;
  return {
    at,
    players: layer.players,
    mailbox: layer.mailbox,
    databaseQueue: host.database_queue,
    requests,
    simulation,
    replication,
    writes,
    tickMs: sum(phases),
    tickRate: ticks / seconds,
    bytesIn: growth((each) => each.bytes_in) / seconds,
    bytesOut: growth((each) => each.bytes_out) / seconds,
  };
}

/**
 * A layer that the status does not list is closed, unless its node could not be asked.
 * @param {Status} status
 * @param {number} at
 * @param {string | null} lastNode
 * @returns {LayerSample}
 */
export function sampleAbsent(status, at, lastNode) {
  const host = status.nodes.find((node) => node.name === lastNode);
  const level = host?.reachable === false ? NaN : 0;
  return {
    at,
    players: level,
    mailbox: level,
    databaseQueue: level + (host ?? status).database_queue,
    requests: level,
    simulation: level,
    replication: level,
    writes: level,
    tickMs: level,
    tickRate: level,
    bytesIn: level,
    bytesOut: level,
  };
}

/**
 * @param {Status} status
 * @param {LayerSample[]} layers
 * @param {number} at
 * @returns {WorldSample}
 */
export function sampleWorld(status, layers, at) {
  const known = layers.filter((layer) => !Number.isNaN(layer.bytesIn));
  const isUnknown = known.length === 0 && layers.length > 0;
  return {
    at,
    players: sum(layers.map((layer) => layer.players)),
    connections: status.connections,
    loginQueue: status.login_queue,
    databaseQueue: status.database_queue,
    bytesIn: isUnknown ? NaN : sum(known.map((layer) => layer.bytesIn)),
    bytesOut: isUnknown ? NaN : sum(known.map((layer) => layer.bytesOut)),
  };
}

/**
 * @param {{at: number}[]} samples
 * @param {number} now
 */
export function forgetOld(samples, now) {
  while (samples.length > 0 && samples[0].at < now - HISTORY_MS) samples.shift();
}

/**
 * Counters start again when a layer restarts or moves.
 * @param {Layer} before
 * @param {Layer} after
 */
function isSameRun(before, after) {
  return (
    before.node === after.node &&
    before.ticks <= after.ticks &&
    before.bytes_in <= after.bytes_in &&
    before.bytes_out <= after.bytes_out &&
    PHASES.every((phase) => before.seconds[phase] <= after.seconds[phase])
  );
}
