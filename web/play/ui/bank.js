// The personal bank.

import { freeSlot, move, quantityFor } from "./bag.js";
import { make } from "./dom.js";
import { acceptDrops, makeDraggable } from "./drag.js";
import { emptySlot, itemSlot } from "./items.js";
import { Panel } from "./panel.js";
import { toast } from "./toasts.js";

/** @import { Container, InventoryItem, S_Bank } from "/sdk/index.js" */
/** @import { Dealer } from "../controls.js" */
/** @import { Counterpart, Game } from "../game.js" */

/** @type {(game: Game, bag: Panel) => Dealer} */
export function bankDealer(game, bag) {
  const panel = new Panel(game, "Bank", "dialog");
  /** @type {S_Bank} */
  let bank = { revision: 0, capacity: 0, items: [] };

  /** @type {(item: InventoryItem, quantity: number, from: Container) => unknown} */
  const transfer = (item, quantity, from) => {
    const [to, holder] =
      from === "BAG"
        ? /** @type {const} */ (["BANK", bank])
        : /** @type {const} */ (["BAG", game.mirror.inventory]);
    const { maxStack } = game.templateOf(item.templateId);
    const stack = holder.items.find(
      (other) => other.templateId === item.templateId && other.quantity + quantity <= maxStack,
    );
    const slot = stack?.slotIndex ?? freeSlot(holder);
    return slot < 0
      ? toast("There is no room.", "bad")
      : move(game, { item, from }, to, slot, quantity);
  };
  /** @type {Counterpart} */
  const counterpart = {
    verb: "Deposit",
    prepare: (item) => (quantity) => transfer(item, quantity, "BAG"),
  };

  const slot = (/** @type {number} */ index) => {
    const item = bank.items.find(({ slotIndex }) => slotIndex === index);
    const element = item
      ? itemSlot(game, item, () => [["Withdraw", () => transfer(item, item.quantity, "BANK")]])
      : emptySlot();
    if (item) makeDraggable(element, { item, from: "BANK" });
    return acceptDrops(element, async (cargo, wantsPart) => {
      if (cargo.from === "EQUIPMENT") return;
      move(game, cargo, "BANK", index, await quantityFor(game, cargo.item, item, wantsPart));
    });
  };
  panel.show(
    () => [bank, game.catalog],
    () => [
      make("div", "slots", ...Array.from({ length: bank.capacity }, (_, index) => slot(index))),
    ],
  );
  panel.onClose = () => game.counterpart === counterpart && (game.counterpart = undefined);

  // The bank shares the bag's revision, so this follows moves that either panel makes.
  game.watch(
    () => [game.mirror.inventory.revision],
    async () => panel.isOpen && (bank = await game.client.call("C_BankOpenReq").catch(() => bank)),
  );

  return async (entity) => {
    const reply = await game.call("C_BankOpenReq");
    if (!reply) return;
    bank = reply;
    bag.open();
    panel.open(game.entityName(entity), entity);
    game.counterpart = counterpart;
  };
}
