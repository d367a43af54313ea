// Builds elements. A string always becomes text, so what players write is never markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {[text: string, tone: "good" | "warn" | "bad" | "idle"]} Badge */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} [properties] A string is the class.
 * @param {Child[]} children
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  fill(element, ...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {Node[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => child || []));
}

/**
 * Leaves the same text alone, so that a selection in it lasts.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {HTMLElement} element
 * @param {Badge} badge
 */
export function setBadge(element, [text, tone]) {
  setText(element, text);
  element.className = `badge ${tone}`;
  return element;
}

/** @param {Badge} state */
export const badge = (state) => setBadge(el("span"), state);

/**
 * @param {string} label
 * @param {() => void} onclick
 * @param {string} [className]
 */
export const button = (label, onclick, className = "") =>
  el("button", { type: "button", className, onclick }, label);

/**
 * @param {string} title
 * @param {Child[]} tools Beside the title.
 * @param {Child[]} children
 */
export function card(title, tools, ...children) {
  const header = el("header", {}, el("h2", {}, title), ...tools);
  return el("section", { className: "card", ariaLabel: title }, header, ...children);
}

/**
 * @param {string} label
 * @param {() => void} oninput
 */
export const searchBox = (label, oninput) =>
  el("input", { type: "search", placeholder: label, ariaLabel: label, spellcheck: false, oninput });

/** These could end an isolation from within. */
const DIRECTION_CONTROLS = /[\u202a-\u202e\u2066-\u2069]/g;

/** Another person's text, which then cannot reorder what is around it. @param {string} text */
export const isolate = (text) => el("bdi", {}, text.replace(DIRECTION_CONTROLS, "\ufffd"));

/**
 * A tag for template strings, which isolates each text put into one.
 * @param {TemplateStringsArray} words
 * @param {(string | Node)[]} values
 */
export function phrase(words, ...values) {
  const parts = values.map((value) => (typeof value === "string" ? isolate(value) : value));
  return el("span", {}, ...words.flatMap((word, index) => [word, parts[index]]));
}

/**
 * An entry of a list of the class `facts`.
 * @param {string} term
 * @param {Child} value
 * @param {string} [tone]
 */
export const fact = (term, value, tone = "") =>
  el("div", {}, el("dt", {}, term), el("dd", tone, value));

/** Takes no room while it is empty. */
export const problemLine = () => el("p", { className: "problem", role: "alert" });
