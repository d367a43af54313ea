// What an operator can do to a character's items and money.

import { command } from "../data/api.js";
import { phrase } from "../ui/dom.js";
import { formatTime } from "../ui/format.js";
import { ask, choiceField, inputField, sideBySide } from "./dialog.js";
import { keyKeeper } from "./keys.js";

/** @import { Character, LedgerEntry, Template } from "../data/types.js" */

/**
 * @param {Character} character
 * @param {Template[]} templates
 */
export const grant = ({ name }, templates) =>
  ask({
    title: phrase`Grant to ${name}`,
    explanation: "An item, money or both, whether the player is online or not.",
    verb: "Grant",
    ...goodsForm("grant", name, templates),
  });

/**
 * @param {Character} character
 * @param {(template: number) => string} nameOf
 */
export function revoke({ name, items }, nameOf) {
  const held = [...new Set(items.map((item) => item.template))].sort((a, b) => a - b);
  const templates = held.map((id) => ({ id, name: nameOf(id) }));
  return ask({
    title: phrase`Revoke from ${name}`,
    explanation: "Destroys an item, money or both. If any of it is missing, nothing is taken.",
    verb: "Revoke",
    isHarmful: true,
    ...goodsForm("revoke", name, templates),
  });
}

/**
 * @param {Character} character
 * @param {LedgerEntry} entry
 */
export const reverseTrade = ({ name }, { entry_id: entry, counterpart, created_at: time }) =>
  ask({
    title: phrase`Reverse the trade of ${name} with ${counterpart ?? "a deleted character"}`,
    explanation:
      `Each gets back all that they gave at ${formatTime(time)}. ` +
      "If any of it is missing, nothing changes.",
    verb: "Reverse",
    isHarmful: true,
    send: () => command("reverse-trade", { entry }),
  });

/**
 * @param {"grant" | "revoke"} action
 * @param {string} character
 * @param {Template[]} templates
 */
function goodsForm(action, character, templates) {
  const keyFor = keyKeeper();
  return {
    fields: goodsFields(templates),
    /** @param {Record<string, string>} values */
    send: async ({ template, count, money }) => {
      if (!template && !Number(money)) throw new Error("Choose an item, or some money.");
      const item = template ? { template: Number(template), count: Number(count) } : undefined;
      const goods = { ...item, money: Number(money) || undefined };
      return command(action, { character, key: keyFor(goods), ...goods });
    },
  };
}

/** They give `template`, `count` and `money`. @param {Template[]} templates */
export function goodsFields(templates) {
  const items = templates.map(({ id, name }) => [`${id}`, `${name} (${id})`]);
  const amount = { type: "number", min: "1", max: String(Number.MAX_SAFE_INTEGER) };
  return [
    choiceField("Item", "template", [["", "None"], ...items]),
    sideBySide(
      inputField("Count", { name: "count", value: "1", required: true, ...amount }),
      inputField("Money", { name: "money", ...amount, min: "0" }),
    ),
  ];
}
