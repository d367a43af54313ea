// A character in a list, and a form that asks for one.

import { button, isolate, labelled, make, nameInput } from "../dom.js";
import { form } from "../forms.js";
import { inviteToParty } from "../party.js";
import { showMenu } from "../popups.js";

/** @import { Game } from "../../game.js" */
/** @import { Chat } from "../chat.js" */
/** @import { Child } from "../dom.js" */
/** @import { Choice } from "../popups.js" */
/** @typedef {(Choice | false)[]} Choices */

/** @type {(name: string, detail: Child[], ...actions: Child[]) => HTMLElement} */
export function personRow(name, detail, ...actions) {
  const about = make("div", "grow", make("h3", "", isolate(name)), make("p", "dim", ...detail));
  return make("div", "row entry person", about, ...actions);
}

/** @param {boolean} isOnline */
export function presence(isOnline) {
  return make("span", isOnline ? "presence good" : "presence", isOnline ? "Online" : "Offline");
}

/** @type {(verb: string, name: string, run: () => unknown) => HTMLElement} */
export function personButton(verb, name, run) {
  return labelled(`${verb}: ${name}`, button(verb, run, "small"));
}

/** Opens a menu. Nothing without a choice. @type {(name: string, choices: Choices) => Child} */
export function moreButton(name, choices) {
  const offered = choices.filter((choice) => choice !== false);
  const element = personButton("More", name, () =>
    showMenu(element, [make("h3", "", isolate(name))], offered),
  );
  return offered.length > 0 && element;
}

/** What can be done with one who is online. @type {(game: Game, chat: Chat, name: string) => Choice[]} */
export function approaches(game, chat, name) {
  return [
    ["Whisper", () => chat.whisperTo(name)],
    ["Invite to party", () => inviteToParty(game, name)],
  ];
}

/**
 * Enter takes the first choice. The field is emptied when one succeeds.
 * @type {(label: string, ...choices: [string, (name: string) => Promise<unknown>][]) => HTMLElement}
 */
export function nameForm(label, [verb, first], ...others) {
  const input = nameInput(label, label);
  const run = async (/** @type {typeof first} */ act) => {
    if (element.reportValidity() && (await act(input.value.trim()))) element.reset();
  };
  const buttons = others.map(([verb, act]) => button(verb, () => run(act)));
  const element = form("row", () => run(first), input, make("button", "", verb), ...buttons);
  return element;
}
