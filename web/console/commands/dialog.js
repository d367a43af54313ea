// Asks before a command is sent, and tells what came of it.

import { messageOf } from "../data/api.js";
import { button, byId, el, setText } from "../ui/dom.js";

/** @import { Outcome } from "../data/types.js" */

const TOAST_MS = 7000;
const MAX_TOASTS = 3;

/**
 * @typedef {object} Question
 * @property {string} title
 * @property {string} explanation
 * @property {string} verb Labels the button that goes ahead.
 * @property {boolean} [isHarmful]
 * @property {HTMLElement[]} [fields]
 * @property {(values: Record<string, string>) => Promise<Outcome>} send If it fails, the dialog
 *   shows why, and stays for another try.
 */

/**
 * @param {Question} question
 * @returns {Promise<void>} Once the dialog has closed.
 */
export function ask({ title, explanation, verb, isHarmful, fields = [], send }) {
  const problem = el("p", { className: "problem", role: "alert" });
  const cancel = button("Cancel", () => dialog.close());
  const confirm = el("button", isHarmful ? "danger solid" : "primary", verb);
  const controls = el("fieldset", "stack", ...fields, problem, el("footer", {}, cancel, confirm));
  const form = el("form", "stack", el("h2", {}, title), el("p", "dim", explanation), controls);
  const dialog = el("dialog", { className: "card", ariaLabel: title }, form);

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const entries = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
    controls.disabled = true;
    setText(problem, "");
    try {
      toast((await send(Object.fromEntries(entries))).message, "good");
      dialog.close();
    } catch (error) {
      if (dialog.open) setText(problem, messageOf(error));
      else toast(`${title}: ${messageOf(error)}`, "bad");
      controls.disabled = false;
      confirm.focus();
    }
  });
  // Closing would not call back a command that is under way.
  dialog.addEventListener("cancel", (event) => controls.disabled && event.preventDefault());

  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.remove()));
  });
}

/**
 * @param {string} label
 * @param {Partial<HTMLInputElement>} properties
 */
export const inputField = (label, properties) =>
  el("label", "field", label, el("input", { autocomplete: "off", ...properties }));

/**
 * @param {string} label
 * @param {string} name
 * @param {string[][]} choices Each a value, and its text if that differs.
 * @param {string} [chosen]
 */
export function choiceField(label, name, choices, chosen) {
  const options = choices.map(([value, text = value]) =>
    el("option", { value, selected: value === chosen }, text),
  );
  return el("label", "field", label, el("select", { name, ariaLabel: label }, ...options));
}

/** @param {HTMLElement[]} fields */
export const sideBySide = (...fields) => el("div", "side-by-side", ...fields);

/**
 * @param {string} message
 * @param {"good" | "bad"} tone
 */
function toast(message, tone) {
  const [toasts, element] = [byId("toasts"), el("p", `toast ${tone}`, message)];
  toasts.append(element);
  if (toasts.children.length > MAX_TOASTS) toasts.children[0].remove();
  setTimeout(() => element.remove(), TOAST_MS);
}
