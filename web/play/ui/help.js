// The list of controls, and the choice of language.

import { button, labelled, make } from "./dom.js";
import { Panel } from "./panel.js";

/** @import { Game } from "../game.js" */

/** Some need a part of the catalog. @type {[string, string, ("mail" | "market" | "guilds")?][]} */
const CONTROLS = [
  ["Click", "Walk, fight, talk, open or gather"],
  ["W A S D", "Walk"],
  ["E", "Talk to or open what is nearest"],
  ["1 to 0", "Attack, use an item, cast a spell. Set the keys in the bag and the spell book."],
  ["Aiming", "Click or tap the place, or press the key again"],
  ["Right click", "Use or equip an item"],
  ["Shift-drag", "Split a stack"],
  ["G", "Social: friends, blocks, guild and leaderboards"],
  ["Mail", "Send words, items and money, also to those who are away", "mail"],
  ["Market", "Buy, bid, sell and order. What you earn or win comes by mail.", "market"],
  ["Guild", "Found one, and use its vault", "guilds"],
  ["Enter", "Chat"],
  ["/s /z /g /p", "Speak nearby, to the zone, world or party"],
  ["/gu", "Speak to your guild", "guilds"],
  ["/w Name", "Whisper"],
  ["/invite Name", "Invite to your party"],
  ["/report", "Report a player, or click their name in the chat"],
  ["Esc", "Stop aiming, or close a panel"],
];

/** @type {(game: Game, messages: Panel) => Panel} */
export function helpPanel(game, messages) {
  const panel = new Panel(game, "Help", "dialog");
  const rows = () =>
    CONTROLS.flatMap(([key, effect, service]) => {
      const terms = service && game.catalog[service];
      if (service && !terms) return [];
      const place = terms?.at && !key.startsWith("/") && `At the ${game.named(terms.at)}. `;
      return [make("dt", "", make("kbd", "", key)), make("dd", "", place, effect)];
    });
  const tip = "To play with a second hero, open this page in another window.";
  // The menu of a phone has no room for it.
  const watching = button("Watch the protocol", () => (panel.close(), messages.open()));
  const list = () => [make("dl", "keys", ...rows()), make("p", "dim", tip), watching];
  panel.show(
    () => [game.language, game.catalog],
    () => [game.language.languages.length > 1 && languagePicker(game), ...list()],
  );
  return panel;
}

/** @param {Game} game */
function languagePicker(game) {
  const select = labelled("Language", make("select", "grow"));
  for (const tag of game.language.languages) select.add(new Option(ownNameOf(tag), tag));
  select.value = game.language.language;
  select.addEventListener("change", () => game.chooseLanguage(select.value));
  return make("div", "row", "Language of the world", select);
}

/** What a language calls itself. @param {string} tag */
function ownNameOf(tag) {
  try {
    return new Intl.DisplayNames(tag, { type: "language" }).of(tag) ?? tag;
  } catch {
    return tag;
  }
}
