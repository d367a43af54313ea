// Asks before a command is sent, and tells what came of it.

import { messageOf } from "../data/api.js";
import { button, byId, el, problemLine, setText } from "../ui/dom.js";

/** @import { Outcome } from "../data/types.js" */

const TOAST_MS = 7000;
const MAX_TOASTS = 3;

/**
 * @typedef {object} Question
 * @property {string | HTMLElement} title
 * @property {string} explanation
 * @property {string} verb Labels the button that goes ahead.
 * @property {boolean} [isHarmful]
 * @property {HTMLElement[]} [fields]
 * @property {(values: Record<string, string>) => Promise<Outcome>} send If it fails, the dialog
 *   shows why, and stays for another try.
 */

/**
 * @param {Question} question
 * @returns {Promise<boolean>} Whether it was done, once the dialog has closed.
 */
export function ask({ title, explanation, verb, isHarmful, fields = [], send }) {
  let isDone = false;
  const [heading, problem] = [el("h2", {}, title), problemLine()];
  const cancel = button("Cancel", () => dialog.close());
  const confirm = el("button", isHarmful ? "danger solid" : "primary", verb);
  const controls = el("fieldset", "stack", ...fields, problem, el("footer", {}, cancel, confirm));
  const form = el("form", "stack", heading, el("p", "dim", explanation), controls);
  const dialog = el("dialog", { className: "card", ariaLabel: heading.textContent }, form);

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const entries = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
    controls.disabled = true;
    setText(problem, "");
    try {
      toast((await send(Object.fromEntries(entries))).message, "good");
      isDone = true;
      dialog.close();
    } catch (error) {
      if (dialog.open) setText(problem, messageOf(error));
      else toast(`${verb}: ${messageOf(error)}`, "bad");
      controls.disabled = false;
      confirm.focus();
    }
  });
  // Closing would not call back a command that is under way.
  dialog.addEventListener("cancel", (event) => controls.disabled && event.preventDefault());

  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => (dialog.remove(), resolve(isDone)));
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

/**
 * Shows a secret that the server will not give again.
 * @param {HTMLElement} title
 * @param {string} label
 * @param {string} secret
 */
export function reveal(title, label, secret) {
  const field = el("input", { className: "secret", value: secret, readOnly: true });
  field.onfocus = () => field.select();
  const copy = button("Copy", () =>
    navigator.clipboard.writeText(secret).then(
      () => setText(copy, "Copied"),
      () => field.focus(),
    ),
  );
  // There is no clipboard over plain HTTP, other than on loopback.
  copy.hidden = !navigator.clipboard;
  const done = button("Done", () => dialog.close(), "primary");
  const body = el(
    "div",
    "stack",
    el("h2", {}, title),
    el("p", "dim", "It is shown only this once. Pass it on by a safe way."),
    el("label", "field", label, field),
    el("footer", {}, copy, done),
  );
  const dialog = el("dialog", { className: "card", ariaLabel: title.textContent }, body);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}
