// What appears over everything else: tooltips, menus and questions.

import { button, byId, fill, labelled, make, placeNear } from "./dom.js";

/** @import { Child } from "./dom.js" */
/** @typedef {[label: string, run: () => unknown]} Choice */

const TOOLTIP_REFRESH_MS = 250;

/** @type {WeakMap<Element, () => Child[]>} */
const tooltips = new WeakMap();
/** @type {HTMLElement | undefined} */
let menu;

/**
 * @template {HTMLElement} T
 * @param {T} element
 * @param {() => Child[]} render
 */
export function withTooltip(element, render) {
  element.dataset.tooltip = "";
  tooltips.set(element, render);
  return element;
}

/** Where a mouse rests. @type {{x: number, y: number} | undefined} */
let resting;

function showTooltip() {
  const under = resting && !menu && document.elementFromPoint(resting.x, resting.y);
  const owner = under && under.closest("[data-tooltip]");
  const [tooltip, render] = [byId("tooltip"), owner && tooltips.get(owner)];
  tooltip.hidden = !render;
  if (!render || !resting) return;
  fill(tooltip, ...render());
  placeNear(tooltip, resting.x, resting.y);
}

function hideTooltip() {
  resting = undefined;
  showTooltip();
}

// On the window, since an element that is replaced under the pointer never hears it leave.
addEventListener("pointermove", ({ buttons, clientX: x, clientY: y }) => {
  resting = buttons ? undefined : { x, y };
  showTooltip();
});
// Its figures may change while the pointer stands still.
setInterval(() => byId("tooltip").hidden || showTooltip(), TOOLTIP_REFRESH_MS);

addEventListener("pointerdown", ({ target }) => {
  hideTooltip();
  if (!(target instanceof Node && menu?.contains(target))) closeMenu();
});
addEventListener("keydown", hideTooltip);

/** Returns whether one was open. */
export function closeMenu() {
  const wasOpen = menu !== undefined;
  menu?.remove();
  menu = undefined;
  return wasOpen;
}

/** @type {(beside: Element, about: Child[], choices: Choice[]) => void} */
export function showMenu(beside, about, choices) {
  closeMenu();
  const entries = choices.map(([label, run]) => {
    const entry = button(label, () => (closeMenu(), run()));
    entry.setAttribute("role", "menuitem");
    return entry;
  });
  menu = make("div", "card menu", make("div", "about", ...about), ...entries);
  menu.setAttribute("role", "menu");
  document.body.append(menu);
  const { left, width, top } = beside.getBoundingClientRect();
  const hasRoom = left + width + menu.offsetWidth + 16 < innerWidth;
  placeNear(menu, hasRoom ? left + width - 12 : left + 12, top - 10);
  entries[0]?.focus();
}

/**
 * Resolves with whether the player agreed.
 * @param {string | Node} question
 * @param {string} verb
 * @param {Child[]} fields
 * @returns {Promise<boolean>}
 */
export function confirm(question, verb, ...fields) {
  const dialog = make("dialog", "card");
  const agree = Object.assign(make("button", "primary", verb), { value: "yes" });
  const answers = make(
    "div",
    "row even",
    agree,
    button("Cancel", () => dialog.close()),
  );
  const form = make("form", "stack", make("h2", "", question), ...fields, answers);
  dialog.append(form);
  form.method = "dialog";
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener(
      "close",
      () => (dialog.remove(), resolve(dialog.returnValue === "yes")),
    );
  });
}

/**
 * Resolves with 0 if the player cancels. There is nothing to ask about a single item.
 * @type {(verb: string, most: number, suggested?: number) => Promise<number>}
 */
export async function askQuantity(verb, most, suggested = most) {
  if (most <= 1) return most;
  const [number, slider] = ["number", "range"].map((type) =>
    Object.assign(make("input", ""), {
      type,
      min: "1",
      max: `${most}`,
      value: `${suggested}`,
      required: true,
    }),
  );
  number.addEventListener("focus", () => number.select());
  number.addEventListener("input", () => (slider.value = number.value));
  slider.addEventListener("input", () => (number.value = slider.value));
  const fields = [labelled("Quantity", number), labelled("Share of the stack", slider)];
  return (await confirm(`${verb} how many?`, verb, ...fields)) ? number.valueAsNumber : 0;
}
