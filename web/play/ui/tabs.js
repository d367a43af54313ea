// Parts of a panel, of which one is shown at a time.

import { button, make } from "./dom.js";

/** @import { Game } from "../game.js" */
/** @import { Child } from "./dom.js" */
/** @import { Panel } from "./panel.js" */
/** @typedef {[title: string, element: HTMLElement, isOffered?: () => unknown]} Tab */

/** Whether its panel is open, at its tab. @param {Element} element */
export function isShown(element) {
  return element.isConnected && !element.closest("[hidden]");
}

/**
 * An element that is kept in step with the selected values while it is shown.
 * @type {(panel: Panel, select: () => unknown[], render: () => Child[], className?: string) => HTMLElement}
 */
export function live(panel, select, render, className = "stack compact") {
  const part = make("div", className);
  panel.show(
    () => (isShown(part) ? [true, ...select()] : []),
    () => (isShown(part) ? render() : []),
    part,
  );
  return part;
}

/** @type {(game: Game, all: Tab[]) => {element: HTMLElement, choose: (title: string) => void}} */
export function tabs(game, all) {
  let chosen = "";
  const offered = () => all.filter(([, , isOffered]) => !isOffered || isOffered());
  const choose = (/** @type {string} */ title) => {
    chosen = title;
    const choices = offered();
    const shown = choices.find(([other]) => other === chosen) ?? choices[0];
    bar.hidden = choices.length < 2;
    all.forEach((tab, index) => {
      tab[1].hidden = tab !== shown;
      buttons[index].hidden = !choices.includes(tab);
      buttons[index].ariaSelected = String(tab === shown);
    });
  };
  const buttons = all.map(([title]) =>
    Object.assign(
      button(title, () => choose(title)),
      { role: "tab" },
    ),
  );
  const bar = Object.assign(make("div", "tabs", ...buttons), { role: "tablist" });
  game.watch(offered, () => choose(chosen));
  return { element: make("div", "stack", bar, ...all.map(([, element]) => element)), choose };
}
