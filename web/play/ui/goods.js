// What the player can part with, shown inside the panel that takes it.

import { labelled, make } from "./dom.js";
import { acceptDrops } from "./drag.js";
import { note } from "./inquiry.js";
import { itemSlot } from "./items.js";
import { askQuantity } from "./popups.js";
import { live } from "./tabs.js";

/** @import { InventoryItem } from "/sdk/index.js" */
/** @import { Game } from "../game.js" */
/** @import { Panel } from "./panel.js" */

/** The unbound stacks of the bag and the purse. @param {Game} game */
export function goodsOf({ mirror: { inventory } }) {
  return [...inventory.items, ...inventory.purse].filter(({ bound }) => !bound);
}

/** @type {(label: string, slots: HTMLElement[]) => HTMLElement} */
export function slotGroup(label, slots) {
  return Object.assign(labelled(label, make("div", "slots", ...slots)), { role: "group" });
}

/**
 * `view` also takes what is dragged from the bag.
 * @param {Game} game
 * @param {Panel} panel
 * @param {HTMLElement} view
 * @param {string} verb
 * @param {(item: InventoryItem) => unknown} take Gets the stack, with the quantity that was chosen.
 */
export function goodsPicker(game, panel, view, verb, take) {
  const pick = async (/** @type {InventoryItem} */ item) => {
    const quantity = await askQuantity(verb, item.quantity);
    if (quantity > 0) take({ ...item, quantity });
  };
  acceptDrops(view, ({ item, from }) => from === "BAG" && pick(item));
  return live(
    panel,
    () => [game.mirror.inventory, game.catalog],
    () => {
      const slots = goodsOf(game).map((it) => itemSlot(game, it, () => [[verb, () => pick(it)]]));
      return [
        make("p", "divider", "your goods"),
        slots.length > 0 ? slotGroup("Your goods", slots) : note("You have nothing unbound."),
      ];
    },
  );
}
