// The bag, the equipment and the stats.

import { byId, coins, make, titleOf } from "./dom.js";
import { acceptDrops, makeDraggable } from "./drag.js";
import { emptySlot, EQUIPMENT_SLOTS, itemSlot, nameOf } from "./items.js";
import { Panel } from "./panel.js";
import { askQuantity, confirm, withTooltip } from "./popups.js";
import { toast } from "./toasts.js";

/** @import { Container, InventoryItem, S_InventoryOperationResult } from "/sdk/index.js" */
/** @import { Game } from "../game.js" */
/** @import { Cargo } from "./drag.js" */
/** @import { Choice } from "./popups.js" */

/** @param {Game} game */
export function bagPanel(game) {
  const { mirror } = game;
  const panel = new Panel(game, "Bag", "bag");
  panel.show(
    () => [mirror.inventory, game.catalog],
    () => [equipment(game), stats, slots(game), purse(game)],
  );
  const stats = make("p", "stats");
  game.watch(
    () => [mirror.sheet.stats],
    () => {
      const shown = Object.entries(mirror.sheet.stats).filter(
        ([stat]) => !/health|mana/.test(stat),
      );
      const line = shown
        .sort()
        .map(([stat, amount]) => make("span", "", `${titleOf(stat)} `, make("b", "", `${amount}`)));
      stats.replaceChildren(...line);
    },
  );
  acceptDrops(byId("world"), ({ item, from }) => from === "BAG" && drop(game, item));
  return panel;
}

/**
 * Moves a dragged stack to a slot of the bag or the bank.
 * @param {Game} game
 * @param {Cargo} cargo
 * @param {Container} destinationContainer
 * @param {number} destinationSlot
 * @param {number} quantity
 * @returns {Promise<S_InventoryOperationResult | undefined>}
 */
export async function move(game, { item, from }, destinationContainer, destinationSlot, quantity) {
  if (quantity === 0) return undefined;
  const { itemInstanceId, slotIndex: sourceSlot } = item;
  const route = { sourceContainer: from, sourceSlot, destinationContainer, destinationSlot };
  return game.operate("C_InventoryMoveReq", { itemInstanceId, quantity, ...route });
}

/**
 * How much of a dragged stack goes onto a slot: what the player says, or else all that fits.
 * @type {(game: Game, item: InventoryItem, resident: InventoryItem | undefined, wantsPart: boolean) => Promise<number>}
 */
export async function quantityFor(game, item, resident, wantsPart) {
  if (wantsPart) return askQuantity("Move", item.quantity, Math.ceil(item.quantity / 2));
  const isMerge = resident?.templateId === item.templateId;
  const room = isMerge ? game.templateOf(item.templateId).maxStack - resident.quantity : 0;
  return room > 0 ? Math.min(room, item.quantity) : item.quantity;
}

/** The first free slot, or -1. @type {(holder: {items: InventoryItem[], capacity: number}) => number} */
export function freeSlot({ items, capacity }) {
  const taken = new Set(items.map(({ slotIndex }) => slotIndex));
  for (let slot = 0; slot < capacity; slot++) if (!taken.has(slot)) return slot;
  return -1;
}

/** @type {(game: Game, item: InventoryItem) => unknown} */
export function use(game, { itemInstanceId, slotIndex }) {
  return game.operate("C_InventoryUseReq", { itemInstanceId, slotIndex });
}

/** @param {Game} game */
function equipment(game) {
  const slots = EQUIPMENT_SLOTS.map(([slot, placeholder], index) => {
    const item = game.mirror.inventory.equipment.find(({ slotIndex }) => slotIndex === index + 1);
    const element = item
      ? itemSlot(game, item, () => [["Unequip", () => unequip(game, item)]])
      : withTooltip(emptySlot(placeholder), () => [titleOf(slot.toLowerCase())]);
    if (item) makeDraggable(element, { item, from: "EQUIPMENT" });
    return acceptDrops(element, ({ item: { itemInstanceId }, from }) => {
      if (from === "BAG") game.operate("C_EquipReq", { itemInstanceId, slot });
    });
  });
  return make("div", "slots worn", ...slots);
}

/** @param {Game} game */
function slots(game) {
  const { items, capacity } = game.mirror.inventory;
  const slots = Array.from({ length: capacity }, (_, slot) => {
    const item = items.find(({ slotIndex }) => slotIndex === slot);
    const element = item ? itemSlot(game, item, () => choices(game, item)) : emptySlot();
    if (item) makeDraggable(element, { item, from: "BAG" });
    return acceptDrops(element, async (cargo, wantsPart) => {
      if (cargo.from === "EQUIPMENT") return unequip(game, cargo.item);
      return move(game, cargo, "BAG", slot, await quantityFor(game, cargo.item, item, wantsPart));
    });
  });
  return make("div", "slots carried", ...slots);
}

/** @param {Game} game */
function purse(game) {
  const hint = make("span", "dim grow", "Drag to move. Shift-drag splits.");
  return make("div", "row purse", hint, coins(game.mirror.inventory.money));
}

/** @type {(game: Game, item: InventoryItem) => Choice[]} */
function choices(game, item) {
  const [{ usable, slots }, { counterpart }] = [game.templateOf(item.templateId), game];
  const { itemInstanceId } = item;
  const hand = async () => {
    const quantity = counterpart ? await askQuantity(counterpart.verb, item.quantity) : 0;
    if (quantity > 0) counterpart?.take(item, quantity);
  };
  /** @type {(Choice | false | undefined)[]} */
  const all = [
    counterpart && [counterpart.verb, hand],
    usable && ["Use", () => use(game, item)],
    slots.length > 0 && ["Equip", () => game.operate("C_EquipReq", { itemInstanceId })],
    item.quantity > 1 && ["Split", () => split(game, item)],
    !item.bound && ["Drop", () => drop(game, item)],
    ["Destroy", () => destroy(game, item)],
  ];
  return all.filter((choice) => choice !== false && choice !== undefined);
}

/** @type {(game: Game, item: InventoryItem) => unknown} */
function unequip(game, { itemInstanceId }) {
  return game.operate("C_UnequipReq", { itemInstanceId });
}

/** @type {(game: Game, item: InventoryItem) => Promise<unknown>} */
async function split(game, item) {
  const quantity = await askQuantity("Split", item.quantity - 1, Math.floor(item.quantity / 2));
  const slot = freeSlot(game.mirror.inventory);
  return slot < 0
    ? toast("Your bag is full.", "bad")
    : move(game, { item, from: "BAG" }, "BAG", slot, quantity);
}

/** @type {(game: Game, item: InventoryItem) => Promise<void>} */
async function drop(game, item) {
  const quantity =
    item.quantity > 1
      ? await askQuantity("Drop", item.quantity)
      : Number(await confirm(`Drop ${nameOf(game, item)}?`, "Drop"));
  if (quantity > 0) game.operate("C_DropReq", { itemInstanceId: item.itemInstanceId, quantity });
}

/** @type {(game: Game, item: InventoryItem) => Promise<void>} */
async function destroy(game, item) {
  const { itemInstanceId, quantity } = item;
  if (await confirm(`Destroy ${quantity} × ${nameOf(game, item)} for good?`, "Destroy")) {
    game.operate("C_DestroyReq", { itemInstanceId, quantity });
  }
}
