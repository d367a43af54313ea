// An operator's letters.

import { command } from "../data/api.js";
import { el } from "../ui/dom.js";
import { ask, inputField } from "./dialog.js";
import { goodsFields } from "./goods.js";
import { keyKeeper } from "./keys.js";

/** @import { Template } from "../data/types.js" */

const MAX_LINE = 80;
const MAX_TEXT = 2000;

/**
 * @param {Template[]} templates
 * @param {string} name Of the reader, unless the operator writes another.
 */
export const sendLetter = (templates, name) =>
  ask({
    title: "Send a letter",
    explanation: "It waits until it is taken. Its item and its money are made anew.",
    verb: "Send letter",
    ...letterForm(templates, inputField("To", { name: "character", value: name, required: true })),
  });

/** @param {Template[]} templates */
export const sendToAll = (templates) =>
  ask({
    title: "Send a letter to all",
    explanation:
      "Every character that exists now gets one, with the item and the money. " +
      "It cannot be called back.",
    verb: "Send to all",
    isHarmful: true,
    ...letterForm(templates),
  });

/**
 * @param {Template[]} templates
 * @param {HTMLElement} [reader] The field that names one. Without it, the letter goes to all.
 */
function letterForm(templates, reader) {
  const keyFor = keyKeeper();
  return {
    fields: [
      ...(reader ? [reader] : []),
      inputField("Signed", { name: "from", maxLength: MAX_LINE }),
      inputField("Subject", { name: "subject", required: true, maxLength: MAX_LINE }),
      el("label", "field", "Text", el("textarea", { name: "text", rows: 3, maxLength: MAX_TEXT })),
      ...goodsFields(templates),
    ],
    /** @param {Record<string, string>} values */
    send: ({ character, from, subject, text, template, count, money }) => {
      const items = template ? [{ template: Number(template), count: Number(count) }] : [];
      const to = reader ? { character } : { all: true };
      const letter = { ...to, from, subject, text, items, money: Number(money) };
      return command("mail", { ...letter, key: keyFor(letter) });
    },
  };
}
