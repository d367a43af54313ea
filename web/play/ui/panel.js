// A window that can be moved and closed.

import { button, byId, fill, labelled, make } from "./dom.js";

/** @import { SeenEntity } from "/sdk/index.js" */
/** @import { Game } from "../game.js" */
/** @import { Child } from "./dom.js" */

/** The topmost last. @type {Panel[]} */
let openPanels = [];

/** Returns whether there was one. */
export function closeTopPanel() {
  const top = openPanels.at(-1);
  top?.close();
  return top !== undefined;
}

/** @param {Panel["place"][]} places */
export function closePanels(...places) {
  for (const panel of openPanels) if (places.includes(panel.place)) panel.close();
}

export class Panel {
  body = make("div", "panel-body");
  onClose = () => {};
  #game;
  #heading = make("h2", "");
  #element;
  #isPressed = false;
  /** @type {SeenEntity | undefined} */
  #anchor;

  /**
   * @param {Game} game
   * @param {string} title
   * @param {"dialog" | "bag" | "trade" | "inspector"} place One panel at a time has each place.
   */
  constructor(game, title, place) {
    this.#game = game;
    this.title = title;
    this.place = place;
    const close = labelled(
      "Close",
      button("×", () => this.close(), "close"),
    );
    const header = make("header", "", this.#heading, close);
    const element = labelled(title, make("section", `card panel ${place}`, header, this.body));
    this.#element = element;
    element.hidden = true;
    element.addEventListener("pointerdown", () => ((this.#isPressed = true), this.#raise()));
    for (const end of ["pointerup", "pointercancel"]) {
      addEventListener(end, () => (this.#isPressed = false));
    }
    this.#heading.addEventListener("pointerdown", (event) => this.#drag(event));
    byId("hud").append(element);
    game.everyFrame(() => {
      if (this.#anchor && game.distanceTo(this.#anchor) > game.catalog.reach * 1.5) this.close();
    });
  }

  get isOpen() {
    return !this.#element.hidden;
  }

  /**
   * @param {string | Node} [heading]
   * @param {SeenEntity} [anchor] Walking away from this closes the panel.
   */
  open(heading = this.title, anchor = undefined) {
    const rivals = this.place === "trade" ? ["dialog"] : [this.place];
    for (const other of openPanels)
      if (other !== this && rivals.includes(other.place)) other.close();
    fill(this.#heading, heading);
    this.#anchor = anchor;
    this.#element.hidden = false;
    this.#raise();
  }

  close() {
    if (!this.isOpen) return;
    this.#element.hidden = true;
    this.#anchor = undefined;
    openPanels = openPanels.filter((panel) => panel !== this);
    this.onClose();
  }

  toggle() {
    if (this.isOpen) this.close();
    else this.open();
  }

  /**
   * Keeps the body in step with the selected values while the panel is open.
   * @param {() => unknown[]} select
   * @param {() => Child[]} render
   * @param {HTMLElement} [part] Of the body, in place of all of it.
   */
  show(select, render, part = this.body) {
    /** @type {unknown[]} */
    let values = [];
    this.#game.watch(
      // A button that is replaced between press and release would lose its click.
      () => (this.#isPressed ? values : (values = this.isOpen ? [true, ...select()] : [])),
      () => fill(part, ...(this.isOpen ? render() : [])),
    );
  }

  #raise() {
    openPanels = [...openPanels.filter((panel) => panel !== this), this];
    openPanels.forEach((panel, index) => (panel.#element.style.zIndex = String(index + 1)));
  }

  /** @param {PointerEvent} press */
  #drag(press) {
    const [handle, { style }] = [this.#heading, this.#element];
    const { left, top, width } = this.#element.getBoundingClientRect();
    handle.setPointerCapture(press.pointerId);
    handle.onpointermove = ({ clientX, clientY }) => {
      const x = Math.max(0, Math.min(innerWidth - width, left + clientX - press.clientX));
      const y = Math.max(0, Math.min(innerHeight - 60, top + clientY - press.clientY));
      style.inset = `min(${y}px, 100vh - 60px) auto auto min(${x}px, 100vw - ${width}px)`;
    };
    handle.onlostpointercapture = () => (handle.onpointermove = null);
  }
}
