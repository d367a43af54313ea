// What an operator can do to the world, a zone or a node.

import { command } from "../data/api.js";
import { el } from "../ui/dom.js";
import { plural } from "../ui/format.js";
import { ask, choiceField, inputField } from "./dialog.js";

/** @import { Status } from "../data/types.js" */

export const announce = () =>
  ask({
    title: "Announce",
    explanation: "Every player who is online sees this in the chat.",
    verb: "Announce",
    fields: [inputField("Text", { name: "text", required: true, maxLength: 500 })],
    send: ({ text }) => command("announce", { text }),
  });

/**
 * @param {string} zone
 * @param {Status} status
 */
export function drainZone(zone, status) {
  const others = status.zone_names.filter(
    (name) => name !== zone && !status.drained.includes(name),
  );
  const refuges = [["", "The start zone"], ...others.map((name) => [name])];
  return ask({
    title: `Drain ${zone}`,
    explanation:
      "The players of all its layers are moved out. Nobody enters until it is undrained.",
    verb: "Drain",
    isHarmful: true,
    fields: [choiceField("Send players to", "to", refuges)],
    send: ({ to }) => command("drain", { zone, to: to || undefined }),
  });
}

/** @param {string} zone */
export const undrainZone = (zone) =>
  ask({
    title: `Undrain ${zone}`,
    explanation: "Players may enter it again.",
    verb: "Undrain",
    send: () => command("undrain", { zone }),
  });

/**
 * @param {string} zone
 * @param {Status} status
 */
export function moveZone(zone, status) {
  const targets = targetsFor(zone, status).map(({ name, players }) => [
    name,
    `${name} (${plural(players, "player")})`,
  ]);
  return ask({
    title: `Move ${zone}`,
    explanation: "The zone opens on another node, and its players follow without logging out.",
    verb: "Move",
    isHarmful: true,
    fields: [choiceField("Node", "node", targets)],
    send: ({ node }) => command("move", { zone, node }),
  });
}

/**
 * The nodes that a zone can move to, the least loaded first.
 * @param {string} zone
 * @param {Status} status
 */
export function targetsFor(zone, { nodes, zones }) {
  const layers = zones.filter((layer) => layer.name === zone);
  /** @param {string} node */
  const hostsItAll = (node) => layers.length > 0 && layers.every((layer) => layer.node === node);
  return nodes
    .filter((node) => node.reachable && !node.draining && !hostsItAll(node.name))
    .sort((a, b) => a.players - b.players);
}

/** @param {string} node */
export const drainNode = (node) =>
  ask({
    title: `Drain node ${node}`,
    explanation: "Its zones and players move to the other nodes, and it takes no new ones.",
    verb: "Drain",
    isHarmful: true,
    send: () => command("drain-node", { node }),
  });

/** @param {string} node */
export const undrainNode = (node) =>
  ask({
    title: `Undrain node ${node}`,
    explanation: "Zones may be placed on it again.",
    verb: "Undrain",
    send: () => command("undrain-node", { node }),
  });

/** @param {Status["maintenance"]} present */
export function setMaintenance(present) {
  const listed = el("textarea", { name: "accounts", rows: 3, spellcheck: false });
  listed.value = present?.accounts.join("\n") ?? "";
  const kick = el("input", { type: "checkbox", name: "kick" });
  return ask({
    title: present ? "Change the maintenance" : "Start maintenance",
    explanation: "Only the listed accounts can enter. The others are shown the message.",
    verb: present ? "Change" : "Start",
    isHarmful: true,
    fields: [
      inputField("Message", { name: "message", value: present?.message ?? "", maxLength: 500 }),
      el("label", "field", "Accounts to let in, one on each line", listed),
      el("label", "row", kick, "Disconnect the others who are online"),
    ],
    send: ({ message, accounts }) =>
      command("maintenance", {
        on: true,
        message: message || undefined,
        accounts: accounts.split(/\s*\n\s*/).filter(Boolean),
        kick: kick.checked,
      }),
  });
}

export const endMaintenance = () =>
  ask({
    title: "End maintenance",
    explanation: "Every player may enter again.",
    verb: "End",
    send: () => command("maintenance", { on: false }),
  });
