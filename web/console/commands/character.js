// What an operator can do to a player.

import { command } from "../data/api.js";
import { phrase } from "../ui/dom.js";
import { ask, choiceField, inputField, sideBySide } from "./dialog.js";

/** @import { Character, Report, Status } from "../data/types.js" */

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

/** @param {string} name */
export const kick = (name) =>
  ask({
    title: phrase`Kick ${name}`,
    explanation: "The player is disconnected, and may log in again at once.",
    verb: "Kick",
    isHarmful: true,
    fields: [reasonField()],
    send: ({ reason }) => command("kick", { character: name, reason: reason || undefined }),
  });

/**
 * @param {string} name
 * @param {string} [character] What the API calls it, if that differs.
 */
export const ban = (name, character = name) =>
  ask({
    title: phrase`Ban ${name}`,
    explanation: "This shuts out the whole account, with all its characters.",
    verb: "Ban",
    isHarmful: true,
    fields: [choiceField("Duration", "hours", DURATIONS, "24"), reasonField()],
    send: ({ hours, reason }) =>
      command("ban", { character, hours: optionalNumber(hours), reason: reason || undefined }),
  });

/**
 * @param {string} name
 * @param {string} [character] As for `ban`.
 */
export const unban = (name, character = name) =>
  ask({
    title: phrase`Unban ${name}`,
    explanation: "The account may log in again.",
    verb: "Unban",
    send: () => command("unban", { character }),
  });

/** @param {string} name */
export const mute = (name) =>
  ask({
    title: phrase`Mute ${name}`,
    explanation: "The player goes on playing, but none of the account's characters can chat.",
    verb: "Mute",
    isHarmful: true,
    fields: [choiceField("Duration", "hours", DURATIONS), inputField("Reason", { name: "reason" })],
    send: ({ hours, reason }) =>
      command("mute", {
        character: name,
        hours: optionalNumber(hours),
        reason: reason || undefined,
      }),
  });

/** @param {string} name */
export const unmute = (name) =>
  ask({
    title: phrase`Unmute ${name}`,
    explanation: "The player may chat again.",
    verb: "Unmute",
    send: () => command("unmute", { character: name }),
  });

/**
 * @param {string} character
 * @param {(name: string) => void} [onRenamed]
 */
export const rename = (character, onRenamed) =>
  ask({
    title: phrase`Rename ${character}`,
    explanation: "The account's page keeps the former name.",
    verb: "Rename",
    fields: [inputField("New name", { name: "name", required: true })],
    send: async ({ name }) => {
      const outcome = await command("rename", { character, name });
      onRenamed?.(name);
      return outcome;
    },
  });

/** @param {Report} report */
export const closeReport = ({ id }) =>
  ask({
    title: `Close report ${id}`,
    explanation: "It leaves the queue, and stays on the page of the accused's account.",
    verb: "Close report",
    fields: [inputField("Note, for other staff", { name: "note" })],
    send: ({ note }) => command("close-report", { report: id, note: note || undefined }),
  });

/**
 * @param {Character} character
 * @param {Status} status
 */
export function teleport({ name, zone: current }, status) {
  const zones = status.zone_names.map((zone) => [zone]);
  const coordinate = { type: "number", step: "any" };
  return ask({
    title: phrase`Teleport ${name}`,
    explanation: "Leave X and Y empty for the zone's spawn point. Z is the height, on a 3D level.",
    verb: "Teleport",
    fields: [
      choiceField("Zone", "zone", zones, current),
      sideBySide(
        inputField("X", { name: "x", ...coordinate }),
        inputField("Y", { name: "y", ...coordinate }),
        inputField("Z", { name: "z", ...coordinate }),
      ),
    ],
    send: async ({ zone, x, y, z }) => {
      if ((x === "") !== (y === "")) throw new Error("Give both X and Y, or neither.");
      if (x === "" && z !== "") throw new Error("Z needs X and Y.");
      const at = x === "" ? undefined : [x, y, z].filter((text) => text !== "").map(Number);
      return command("teleport", { character: name, zone, at });
    },
  });
}
