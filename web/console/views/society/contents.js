// The items and the money in a letter, a listing, a vault or a chest.

import { el, isolate } from "../../ui/dom.js";
import { formatCount } from "../../ui/format.js";

/** @import { Stack } from "../../data/society-types.js" */
/** @import { Templates } from "../../data/templates.js" */

/**
 * @param {{money?: number, items: (Partial<Stack> & Pick<Stack, "template" | "quantity">)[]}} holder
 * @param {Templates} templates
 */
export function contentsOf({ money = 0, items }, { nameOf }) {
  const lines = items.map(({ id, template, quantity, upgrade_level: level, bound, text = {} }) => {
    const written = Object.entries(text).map(([key, words]) => `${key}: ${words}`);
    const notes = [bound && "bound", ...written].filter(Boolean).join(", ");
    return el(
      "li",
      { title: `Template ${template}${id ? `, stack ${id}` : ""}` },
      `${formatCount(quantity)} × ${nameOf(template)}${level ? ` +${level}` : ""}`,
      notes && el("small", "dim", isolate(notes)),
    );
  });
  if (money > 0) lines.unshift(el("li", {}, `Money ${formatCount(money)}`));
  return lines.length > 0 ? el("ul", "contents", ...lines) : el("span", "dim", "Nothing");
}
