// Fields and forms. They stay in place while lists are redrawn, so typing is not cut short.

import { make } from "./dom.js";

/** @import { Child } from "./dom.js" */

/** A control under its caption. @type {(caption: string, control: HTMLElement) => HTMLElement} */
export function field(caption, control) {
  control.setAttribute("aria-label", caption);
  return make("label", "field", make("span", "dim", caption), control);
}

/** @param {Partial<HTMLInputElement>} [properties] */
export function textInput(properties) {
  return Object.assign(make("input", ""), { autocomplete: "off" }, properties);
}

/** For a whole number. @param {Partial<HTMLInputElement>} [properties] */
export function numberInput(properties) {
  const limits = { min: "0", max: String(Number.MAX_SAFE_INTEGER) };
  const input = textInput({ type: "number", inputMode: "numeric", ...limits, ...properties });
  input.addEventListener("focus", () => input.select());
  return input;
}

/** 0 for an empty field. @param {HTMLInputElement} input */
export function numberIn(input) {
  return Math.max(0, Math.floor(input.valueAsNumber) || 0);
}

/** @type {(maxLength: number, value?: string) => HTMLTextAreaElement} */
export function textArea(maxLength, value = "") {
  return Object.assign(make("textarea", ""), { maxLength, value, rows: 4 });
}

/** @typedef {[value: string, label: string][]} Options */

/** Keeps the choice, if it is still among them. @type {(select: HTMLSelectElement, options: Options, chosen?: string) => HTMLSelectElement} */
export function offer(select, options, chosen = select.value) {
  const all = options.map(([value, label]) => new Option(label, value, false, value === chosen));
  select.replaceChildren(...all);
  return select;
}

/** It cannot be sent again until `submit` has ended. @type {(className: string, submit: () => unknown, ...children: Child[]) => HTMLFormElement} */
export function form(className, submit, ...children) {
  const element = make("form", className, ...children);
  let isBusy = false;
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    // The keys belong to the game again.
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    try {
      await submit();
    } finally {
      isBusy = false;
    }
  });
  return element;
}
