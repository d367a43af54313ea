// What an operator can do to a character.

import { command } from "../data/api.js";
import { ask, choiceField, inputField, sideBySide } from "./dialog.js";

/** @import { Character, Status, Template } from "../data/types.js" */

const DURATIONS = [
  ["1", "1 hour"],
  ["8", "8 hours"],
  ["24", "1 day"],
  ["72", "3 days"],
  ["168", "7 days"],
  ["720", "30 days"],
  ["", "For good"],
];

const reasonField = () => inputField("Reason, shown to the player", { name: "reason" });

/** An empty field is left out of the request. @param {string} text */
const optionalNumber = (text) => (text === "" ? undefined : Number(text));

/** @param {Character} character */
export const kick = ({ name }) =>
  ask({
    title: `Kick ${name}`,
    explanation: "The player is disconnected, and may log in again at once.",
    verb: "Kick",
    isHarmful: true,
    fields: [reasonField()],
    send: ({ reason }) => command("kick", { character: name, reason: reason || undefined }),
  });

/** @param {Character} character */
export const ban = ({ name, account }) =>
  ask({
    title: `Ban ${name}`,
    explanation: `This shuts out the whole account “${account}”, with all its characters.`,
    verb: "Ban",
    isHarmful: true,
    fields: [choiceField("Duration", "hours", DURATIONS, "24"), reasonField()],
    send: ({ hours, reason }) =>
      command("ban", {
        character: name,
        hours: optionalNumber(hours),
        reason: reason || undefined,
      }),
  });

/** @param {Character} character */
export const unban = ({ name, account }) =>
  ask({
    title: `Unban ${name}`,
    explanation: `The account “${account}” may log in again.`,
    verb: "Unban",
    send: () => command("unban", { character: name }),
  });

/** @param {Character} character */
export const mute = ({ name }) =>
  ask({
    title: `Mute ${name}`,
    explanation: "The player goes on playing, but cannot chat.",
    verb: "Mute",
    isHarmful: true,
    fields: [choiceField("Duration", "hours", DURATIONS)],
    send: ({ hours }) => command("mute", { character: name, hours: optionalNumber(hours) }),
  });

/** @param {Character} character */
export const unmute = ({ name }) =>
  ask({
    title: `Unmute ${name}`,
    explanation: "The player may chat again.",
    verb: "Unmute",
    send: () => command("unmute", { character: name }),
  });

/**
 * @param {Character} character
 * @param {Status} status
 */
export function teleport({ name, zone: current }, status) {
  const zones = status.zone_names.map((zone) => [zone]);
  const coordinate = { type: "number", step: "any" };
  return ask({
    title: `Teleport ${name}`,
    explanation: "Leave X and Y empty for the zone's spawn point.",
    verb: "Teleport",
    fields: [
      choiceField("Zone", "zone", zones, current),
      sideBySide(
        inputField("X", { name: "x", ...coordinate }),
        inputField("Y", { name: "y", ...coordinate }),
      ),
    ],
    send: async ({ zone, x, y }) => {
      if ((x === "") !== (y === "")) throw new Error("Give both X and Y, or neither.");
      const at = x === "" ? undefined : [Number(x), Number(y)];
      return command("teleport", { character: name, zone, at });
    },
  });
}

/**
 * @param {Character} character
 * @param {Template[]} templates
 */
export function grant({ name }, templates) {
  const items = templates.map((template) => [
    `${template.id}`,
    `${template.name} (${template.id})`,
  ]);
  const amount = { type: "number", min: "1", max: String(Number.MAX_SAFE_INTEGER) };
  /** The same filling keeps its key, so that a retry cannot grant twice. @type {Map<string, string>} */
  const keys = new Map();
  return ask({
    title: `Grant to ${name}`,
    explanation: "An item, money or both, whether the player is online or not.",
    verb: "Grant",
    fields: [
      choiceField("Item", "template", [["", "None"], ...items]),
      sideBySide(
        inputField("Count", { name: "count", value: "1", required: true, ...amount }),
        inputField("Money", { name: "money", ...amount, min: "0" }),
      ),
    ],
    send: async ({ template, count, money }) => {
      if (!template && !Number(money)) throw new Error("Choose an item, or give some money.");
      const item = template ? { template: Number(template), count: Number(count) } : undefined;
      const gift = { ...item, money: Number(money) || undefined };
      const filling = JSON.stringify(gift);
      const key = keys.get(filling) ?? newGrantKey();
      keys.set(filling, key);
      return command("grant", { character: name, key, ...gift });
    },
  });
}

/** `crypto.randomUUID` is missing over plain HTTP, other than on loopback. */
function newGrantKey() {
  const [random] = crypto.getRandomValues(new BigUint64Array(1));
  return `console-${random.toString(36)}`;
}
