// The bag, the equipment and the stats.

import { byId, coins, make, titleOf } from "./dom.js";
import { acceptDrops, makeDraggable } from "./drag.js";
import { emptySlot, EQUIPMENT_SLOTS, isBroken, isWeapon, itemSlot, nameOf } from "./items.js";
import { Panel } from "./panel.js";
import { askQuantity, confirm, withTooltip } from "./popups.js";
import { toast } from "./toasts.js";

/** @import { Container, EquipmentSlot, InventoryItem, S_InventoryOperationResult } from "/sdk/index.js" */
/** @import { Counterpart, Game } from "../game.js" */
/** @import { Cargo } from "./drag.js" */
/** @import { Hotbar } from "./hotbar.js" */
/** @import { Choice } from "./popups.js" */

/** @type {(game: Game, hotbar: Hotbar) => Panel} */
export function bagPanel(game, hotbar) {
  const { mirror } = game;
  const panel = new Panel(game, "Bag", "bag");
  const stats = make("p", "stats");
  panel.show(
    () => [mirror.inventory, game.catalog],
    () => [equipment(game), stats, slots(game, hotbar), purse(game)],
  );
  game.watch(
    () => [mirror.sheet, mirror.inventory, game.catalog],
    () => stats.replaceChildren(...statsOf(game)),
  );
  acceptDrops(byId("world"), ({ item, from }) => from === "BAG" && drop(game, item));
  return panel;
}

/** @param {Game} game */
function statsOf(game) {
  const { sheet, inventory } = game.mirror;
  // The sheet leaves a weapon's attack out, since it counts for that weapon's blows alone.
  const bare = sheet.stats.attack ?? 0;
  const blows = inventory.equipment
    .filter((item) => isWeapon(game.templateOf(item.templateId), item) && !isBroken(game, item))
    .map(({ stats }) => bare + stats.attack);
  return Object.entries({ ...sheet.stats, attack: blows.join(" and ") || bare })
    .filter(([stat]) => !/health|mana/.test(stat))
    .sort()
    .map(([stat, amount]) => make("span", "", `${game.named(stat)} `, make("b", "", `${amount}`)));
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

/** @param {Game} game */
function equipment(game) {
  const slots = EQUIPMENT_SLOTS.map(([slot, placeholder], index) => {
    const item = game.mirror.inventory.equipment.find(({ slotIndex }) => slotIndex === index + 1);
    const element = item
      ? itemSlot(game, item, () => [["Unequip", () => unequip(game, item)]])
      : withTooltip(emptySlot(placeholder), () => [titleOf(slot.toLowerCase())]);
    if (item) makeDraggable(element, { item, from: "EQUIPMENT" });
    return acceptDrops(element, ({ item, from }) => from === "BAG" && equip(game, item, slot));
  });
  return make("div", "slots worn", ...slots);
}

/** @type {(game: Game, hotbar: Hotbar) => HTMLElement} */
function slots(game, hotbar) {
  const { items, capacity } = game.mirror.inventory;
  const slots = Array.from({ length: capacity }, (_, slot) => {
    const item = items.find(({ slotIndex }) => slotIndex === slot);
    const element = item ? itemSlot(game, item, () => choices(game, hotbar, item)) : emptySlot();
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
  const { money, purse } = game.mirror.inventory;
  const currencies = purse.map((item) =>
    itemSlot(game, item, () => {
      const { counterpart } = game;
      return counterpart?.takesCurrency
        ? [[counterpart.verb, () => handOver(counterpart, item)]]
        : [];
    }),
  );
  return make("div", "row purse", hint, ...currencies, coins(money));
}

/** @type {(counterpart: Counterpart, item: InventoryItem) => Promise<void>} */
export async function handOver({ verb, prepare }, item) {
  const take = prepare(item);
  const quantity = await askQuantity(verb, item.quantity);
  if (quantity > 0) take(quantity);
}

/** @type {(game: Game, hotbar: Hotbar, item: InventoryItem) => Choice[]} */
function choices(game, hotbar, item) {
  const [{ usable, slots }, { counterpart }] = [game.templateOf(item.templateId), game];
  /** @type {(Choice | false | undefined)[]} */
  const all = [
    counterpart && [counterpart.verb, () => handOver(counterpart, item)],
    usable && ["Use", () => hotbar.abilities.use(item.templateId, item.itemInstanceId)],
    usable && ["Set a key", () => hotbar.askForKey(`item:${item.templateId}`)],
    slots.length > 0 && ["Equip", () => equip(game, item)],
    item.quantity > 1 && ["Split", () => split(game, item)],
    !item.bound && ["Drop", () => drop(game, item)],
    ["Destroy", () => destroy(game, item)],
  ];
  return all.filter((choice) => choice !== false && choice !== undefined);
}

/** @type {(game: Game, item: InventoryItem, slot?: EquipmentSlot) => Promise<void>} */
async function equip(game, item, slot) {
  const binds = game.templateOf(item.templateId).binds === "equip" && !item.bound;
  const question = `Equip ${nameOf(game, item)}? It can then never be traded.`;
  if (binds && !(await confirm(question, "Equip"))) return;
  game.operate("C_EquipReq", { itemInstanceId: item.itemInstanceId, slot });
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
