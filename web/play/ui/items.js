// How an item is shown: its icon, its slot and its tooltip.

import { hashText } from "../world/noise.js";
import { button, coins, icon, labelled, make, titleOf } from "./dom.js";
import { closeMenu, showMenu, withTooltip } from "./popups.js";

/** @import { EquipmentSlot, InventoryItem, ItemTemplate } from "/sdk/index.js" */
/** @import { Game } from "../game.js" */
/** @import { Outfit } from "../world/people.js" */
/** @import { Choice } from "./popups.js" */
/** @typedef {Pick<InventoryItem, "templateId" | "quantity"> & Partial<InventoryItem>} Shown */

/** Each with its icon, in the order of their numbers from 1. @type {[EquipmentSlot, string][]} */
export const EQUIPMENT_SLOTS = [
  ["MAIN_HAND", "sword"],
  ["OFF_HAND", "shield"],
  ["HEAD", "cap"],
  ["BODY", "vest"],
  ["LEGS", "legs"],
  ["FEET", "boots"],
  ["NECK", "amulet"],
  ["FINGER", "ring"],
];

/** @type {[RegExp, string][]} */
const MATERIALS = [
  [/arrow|bolt/i, "arrow"],
  [/\bore\b|stone|coal/i, "ore"],
  [/ingot|\bbar\b/i, "ingot"],
  [/leaf|herb|root|flower/i, "leaf"],
  [/pelt|hide|fur|leather/i, "pelt"],
  [/fang|tooth|claw|bone/i, "fang"],
  [/scroll|letter|map|book/i, "scroll"],
];

/** @param {ItemTemplate} template */
function iconNameOf({ name, slots, usable, twoHanded, ammunition }) {
  if (slots.includes("MAIN_HAND")) {
    if (ammunition || /bow/i.test(name)) return "bow";
    if (/hammer|mace|axe/i.test(name)) return "hammer";
    return twoHanded ? "greatsword" : /dagger|knife/i.test(name) ? "dagger" : "sword";
  }
  const worn = EQUIPMENT_SLOTS.find(([slot]) => slots.includes(slot));
  const material = MATERIALS.find(([pattern]) => pattern.test(name));
  return (worn ?? material)?.[1] ?? (usable ? "potion" : "gem");
}

/** @param {ItemTemplate} template */
export function iconOf(template) {
  const { name } = template;
  const potion = /greater/i.test(name) ? "#b45cf0" : "#ec4c5c";
  const colour = /potion/i.test(name) ? potion : `hsl(${hashText(name) * 360} 70% 62%)`;
  return icon(iconNameOf(template), colour);
}

/** What the player's figure holds and wears. @type {(game: Game) => Partial<Outfit>} */
export function gearOf(game) {
  const worn = game.mirror.inventory.equipment.map(({ templateId }) =>
    iconNameOf(game.templateOf(templateId)),
  );
  const weapons = /** @type {const} */ (["greatsword", "bow", "sword", "hammer", "dagger"]);
  return {
    weapon: weapons.find((weapon) => worn.includes(weapon)),
    shield: worn.includes("shield"),
    hat: worn.includes("cap") ? "cap" : "",
    apron: worn.includes("vest") ? "#9a6a3c" : "",
  };
}

/** @type {(game: Game, item: Shown) => string} */
export function nameOf(game, { templateId, upgradeLevel }) {
  return game.templateOf(templateId).name + (upgradeLevel ? ` +${upgradeLevel}` : "");
}

/** @param {string} [placeholder] An icon. */
export function emptySlot(placeholder) {
  return make("div", "slot empty", placeholder && icon(placeholder));
}

/**
 * A click offers the choices. A right click or a double click takes the first.
 * @param {Game} game
 * @param {Shown} item
 * @param {() => Choice[]} [choices]
 */
export function itemSlot(game, item, choices = () => []) {
  const template = game.templateOf(item.templateId);
  const name = nameOf(game, item);
  const wear =
    template.maxDurability > 0 &&
    (item.durability ?? Infinity) < template.maxDurability &&
    make("i", "wear");
  if (wear) wear.style.width = `${(80 * (item.durability ?? 0)) / template.maxDurability}%`;
  const face = [
    iconOf(template),
    item.quantity > 1 && make("b", "quantity", String(item.quantity)),
    Boolean(item.upgradeLevel) && make("b", "level", `+${item.upgradeLevel}`),
    wear,
  ];
  const slot = button(face, () => choices().length > 0 && showMenu(slot, name, choices()), "slot");
  slot.classList.toggle("broken", template.maxDurability > 0 && item.durability === 0);
  for (const shortcut of ["contextmenu", "dblclick"]) {
    slot.addEventListener(shortcut, (event) => {
      event.preventDefault();
      closeMenu();
      choices()[0]?.[1]();
    });
  }
  labelled(item.quantity > 1 ? `${name} × ${item.quantity}` : name, slot);
  return withTooltip(slot, () => tooltip(game, item));
}

/** @type {(game: Game, item: Shown) => import("./dom.js").Child[]} */
export function tooltip(game, item) {
  const template = game.templateOf(item.templateId);
  const { slots, range, maxDurability, ammunition, value } = template;
  const place = template.twoHanded
    ? "Two hands"
    : slots.map((slot) => titleOf(slot.toLowerCase())).join(" or ");
  return [
    make("h3", "", nameOf(game, item)),
    make("p", "dim", place || (template.usable ? "Usable" : "Material")),
    ...Object.entries(item.stats ?? {}).map(([stat, amount]) =>
      make("p", amount < 0 ? "bad" : "good", `${amount < 0 ? "" : "+"}${amount} ${titleOf(stat)}`),
    ),
    range > 0 &&
      make("p", "", `Range ${+range.toFixed(1)}, strikes every ${template.cooldownMs / 1000} s`),
    ammunition > 0 && make("p", "", `Shoots ${game.templateOf(ammunition).name}`),
    maxDurability > 0 &&
      make("p", "", `Durability ${item.durability ?? maxDurability} / ${maxDurability}`),
    item.bound && make("p", "bad", "Bound to you"),
    value > 0 && make("p", "dim", "Worth ", coins(value)),
  ];
}

/** A line with an item, words about it, and buttons. @type {(slot: HTMLElement, title: string, detail: import("./dom.js").Child, ...actions: import("./dom.js").Child[]) => HTMLElement} */
export function itemRow(slot, title, detail, ...actions) {
  return make(
    "div",
    "row entry",
    slot,
    make("div", "grow", make("h3", "", title), detail),
    ...actions,
  );
}
