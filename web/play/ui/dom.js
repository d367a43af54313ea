// Builds elements. Strings always become text nodes, so nothing from the server can be markup.

/** @typedef {Node | string | false | undefined} Child */

const SVG = "http://www.w3.org/2000/svg";

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  fill(element, ...children);
  return element;
}

/** @type {(element: Element, ...children: Child[]) => void} */
export function fill(element, ...children) {
  element.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

// A double click is one click, also if the first has put another button under the pointer.
// A button that spends nothing when it is pressed twice can opt out, with `data-repeats`.
addEventListener(
  "click",
  (event) => {
    const { detail, target } = event;
    if (detail < 2 || !(target instanceof Element)) return;
    const pressed = target.closest("button");
    if (!pressed || "repeats" in pressed.dataset) return;
    pressed.blur();
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

/** @type {(label: Child | Child[], onClick: (event: MouseEvent) => unknown, className?: string) => HTMLButtonElement} */
export function button(label, onClick, className = "") {
  const element = make("button", className, ...[label].flat());
  element.type = "button";
  element.addEventListener("click", (event) => {
    // After a click with the mouse, Space and Enter still belong to the game.
    if (event.detail > 0) element.blur();
    onClick(event);
  });
  return element;
}

/**
 * Names an element for screen readers.
 * @template {Element} T
 * @param {string} label
 * @param {T} element
 */
export function labelled(label, element) {
  element.setAttribute("aria-label", label);
  return element;
}

/** @type {(name: string, colour?: string) => SVGElement} */
export function icon(name, colour = "") {
  const [svg, use] = [document.createElementNS(SVG, "svg"), document.createElementNS(SVG, "use")];
  use.setAttribute("href", `/play/icons.svg#${name}`);
  svg.setAttribute("aria-hidden", "true");
  svg.classList.add("icon");
  svg.style.color = colour;
  svg.append(use);
  return svg;
}

/** @param {number} amount */
export function coins(amount) {
  return make("span", "coins", icon("coin"), amount.toLocaleString("en"));
}

/** @type {(headings: string[], rows: Child[][], className?: string) => HTMLElement} */
export function table(headings, rows, className = "") {
  /** @type {(tag: "th" | "td", cells: Child[]) => HTMLElement} */
  const row = (tag, cells) => make("tr", "", ...cells.map((cell) => make(tag, "", cell)));
  const body = make("tbody", "", ...rows.map((cells) => row("td", cells)));
  return make("table", className, make("thead", "", row("th", headings)), body);
}

/** @param {string} className */
export function meter(className) {
  const [level, caption] = [make("i", ""), make("span", "")];
  return {
    element: make("div", `meter ${className}`, level, caption),
    /** @type {(value: number, most: number, text?: string) => void} */
    show(value, most, text = "") {
      level.style.width = `${most > 0 ? Math.min(100, (100 * value) / most) : 100}%`;
      setText(caption, text);
    },
  };
}

/** `fire_bolt` becomes `Fire Bolt`. @param {string} name */
export function titleOf(name) {
  return name.replaceAll("_", " ").replace(/(?<=^| )\p{Ll}/gu, (letter) => letter.toUpperCase());
}

/** `95` becomes `1:35`, and `7.2` becomes `8`. @param {number} seconds */
export function countdown(seconds) {
  const whole = Math.ceil(seconds);
  if (whole < 60) return String(whole);
  if (whole >= 3600) return `${Math.round(whole / 3600)}h`;
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/** For what is set at each frame, since even the same text costs a layout. @type {(element: Element, text: string) => void} */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Shows an element beside a point of the page, and within the window. @type {(element: HTMLElement, x: number, y: number) => void} */
export function placeNear(element, x, y) {
  const { offsetWidth: width, offsetHeight: height } = element;
  element.style.left = `${Math.max(4, x + 14 + width < innerWidth ? x + 14 : x - 14 - width)}px`;
  element.style.top = `${Math.max(4, Math.min(y + 10, innerHeight - height - 4))}px`;
}

/** These could end an isolation from within. */
const DIRECTION_CONTROLS = /[\u202a-\u202e\u2066-\u2069]/g;

/** A player's name or words, which then cannot reorder what is around them. @param {string} text */
export function isolate(text) {
  return make("bdi", "", text.replace(DIRECTION_CONTROLS, ""));
}

/**
 * A tag for template strings, which isolates each text put into one.
 * @param {TemplateStringsArray} words
 * @param {string[]} texts
 */
export function phrase(words, ...texts) {
  const isolated = texts.map(isolate);
  return make("span", "", ...words.flatMap((word, index) => [word, isolated[index]]));
}

/** The server decides what makes a name. @type {(label: string, placeholder: string) => HTMLInputElement} */
export function nameInput(label, placeholder) {
  const properties = { placeholder, maxLength: 100, autocomplete: "off", required: true };
  return labelled(label, Object.assign(make("input", ""), properties));
}
