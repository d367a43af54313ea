// Every spell that the player knows, to cast or to put on a key.

import { button, labelled, make } from "./dom.js";
import { itemRow } from "./items.js";
import { Panel } from "./panel.js";
import { spellFacts, spellIcon } from "./spells.js";

/** @import { Spell } from "/sdk/index.js" */
/** @import { Game } from "../game.js" */
/** @import { Hotbar } from "./hotbar.js" */

/** @type {(game: Game, hotbar: Hotbar) => Panel} */
export function spellBook(game, hotbar) {
  const panel = new Panel(game, "Spells", "dialog");
  const row = (/** @type {Spell} */ spell) => {
    const [name, id] = [game.named(spell.name), `spell:${spell.name}`];
    const cast = () => hotbar.abilities.cast(spell.name);
    const key = hotbar.keyOf(id);
    return itemRow(
      labelled(`Cast ${name}`, button(spellIcon(spell.name), cast, "slot")),
      name,
      make("div", "facts", ...spellFacts(spell)),
      labelled(
        `Set a key for ${name}`,
        button(key ? `Key ${key}` : "No key", () => hotbar.askForKey(id), "small"),
      ),
    );
  };
  // The sheet changes with each point of mana, and a spell with each cast.
  const figures = () =>
    JSON.stringify(game.mirror.sheet.spells.map((spell) => ({ ...spell, readyTick: 0 })));
  panel.show(
    () => [figures(), hotbar.keys, game.catalog],
    () => {
      const { spells } = game.mirror.sheet;
      const hint = spells.length > 0 ? "Press a picture to cast." : "You know no spells yet.";
      return [make("p", "dim", hint), ...spells.map(row)];
    },
  );
  return panel;
}
