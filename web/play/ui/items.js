// How an item is shown: its icon, its slot and its tooltip.

import { hashText } from "../world/noise.js";
import { button, coins, icon, isolate, labelled, make, titleOf } from "./dom.js";
import { closeMenu, showMenu, withTooltip } from "./popups.js";
import { spellFacts } from "./spells.js";

/** @import { EquipmentSlot, InventoryItem, ItemTemplate } from "/sdk/index.js" */
/** @import { Game } from "../game.js" */
/** @import { Outfit } from "../world/people.js" */
/** @import { Child } from "./dom.js" */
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

const RARITY_COLOURS = ["#7ce08c", "#6cb4ff", "#c88cff", "#ffa040"];
/** @type {Record<string, string>} */
const BINDINGS = { pickup: "Binds when picked up", equip: "Binds when equipped" };

/** @type {[RegExp, string][]} */
const MATERIALS = [
  [/bomb|grenade/i, "bomb"],
  [/arrow|bolt/i, "arrow"],
  [/\bore\b|stone|coal/i, "ore"],
  [/ingot|\bbar\b/i, "ingot"],
  [/leaf|herb|root|flower/i, "leaf"],
  [/pelt|hide|fur|leather/i, "pelt"],
  [/fang|tooth|claw|bone/i, "fang"],
  [/scroll|letter|map|book/i, "scroll"],
];

/** @param {ItemTemplate} template */
function iconNameOf({ name, slots, usable, twoHanded, ammunition, currency }) {
  if (currency) return "token";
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
  return game.itemName(templateId) + (upgradeLevel ? ` +${upgradeLevel}` : "");
}

/** Such as `3 × Iron Ore`. @type {(game: Game, item: Shown) => string} */
export function lotOf(game, item) {
  return (item.quantity > 1 ? `${item.quantity} × ` : "") + nameOf(game, item);
}

/** @type {(game: Game, item: Shown) => boolean} */
export function isBroken(game, { templateId, durability }) {
  return durability === 0 && game.templateOf(templateId).maxDurability > 0;
}

/** As the server has it: held in a hand, and with an attack. @type {(template: ItemTemplate, item: Shown) => boolean} */
export function isWeapon({ slots, stats }, item) {
  const hasAttack = item.stats
    ? "attack" in item.stats
    : stats.some(({ stat }) => stat === "attack");
  return hasAttack && slots.some((slot) => slot.endsWith("_HAND"));
}

/** What a vendor pays for one. @type {(game: Game, item: Shown) => number} */
export function worthOf(game, { templateId, durability = Infinity }) {
  const { value, maxDurability: full } = game.templateOf(templateId);
  return full > 0 ? Math.floor((value * Math.min(durability, full)) / full) : value;
}

/** The `maxPrice` for a price that was shown. With 0 the server would charge any. @param {number} price */
export function atMost(price) {
  return Math.max(1, price);
}

/** An amount of money, or of the currency with this template. @type {(game: Game, amount: number, currency: number) => HTMLElement} */
export function priceTag(game, amount, currency) {
  if (currency === 0) return coins(amount);
  const words = `${amount.toLocaleString("en")} ${game.itemName(currency)}`;
  return make("span", "coins", iconOf(game.templateOf(currency)), words);
}

/** Empty for the commonest. @type {(game: Game, template: ItemTemplate) => string} */
function rarityColour({ catalog }, { rarity }) {
  const rank = catalog.rarities.indexOf(rarity);
  return rank > 0 ? RARITY_COLOURS[Math.min(rank, RARITY_COLOURS.length) - 1] : "";
}

/** @param {string} [placeholder] An icon. */
export function emptySlot(placeholder) {
  return make("div", "slot empty", placeholder && icon(placeholder));
}

/**
 * A click offers the choices, with the tooltip, which a finger cannot hover for. A right click or a double click takes the first.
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
  const slot = button(face, () => showMenu(slot, tooltip(game, item), choices()), "slot");
  slot.classList.toggle("broken", isBroken(game, item));
  slot.style.borderColor = rarityColour(game, template);
  /** The first click of a double one may have been on what stood here before. */
  let wasClicked = false;
  slot.addEventListener("click", () => (wasClicked = true));
  for (const shortcut of ["contextmenu", "dblclick"]) {
    slot.addEventListener(shortcut, (event) => {
      event.preventDefault();
      // A finger that rests, to read or to drag, also counts as a right click.
      const isHeld = event instanceof PointerEvent && event.pointerType === "touch";
      if (shortcut === "dblclick" ? !wasClicked : isHeld) return;
      closeMenu();
      choices()[0]?.[1]();
    });
  }
  labelled(item.quantity > 1 ? `${name} × ${item.quantity}` : name, slot);
  return withTooltip(slot, () => tooltip(game, item));
}

/** @type {(game: Game, item: Shown) => Child[]} */
export function tooltip(game, item) {
  const template = game.templateOf(item.templateId);
  const { maxDurability, ammunition, requiredLevel, spell, heal } = template;
  const title = make("h3", "", nameOf(game, item));
  title.style.color = rarityColour(game, template);
  const worth = worthOf(game, item);
  const isTooLow = requiredLevel > game.mirror.sheet.level;
  return [
    title,
    make("p", "dim", sortOf(game, template)),
    ...statLines(game, item),
    isWeapon(template, item) && make("p", "", blowsOf(game, template)),
    ammunition > 0 && make("p", "", `Shoots ${game.itemName(ammunition)}`),
    heal > 0 && make("p", "good", `Restores ${heal} health`),
    ...(spell ? [make("p", "good", `Casts ${game.named(spell.name)}`), ...spellFacts(spell)] : []),
    maxDurability > 0 &&
      make("p", "", `Durability ${item.durability ?? maxDurability} / ${maxDurability}`),
    isBroken(game, item) && make("p", "bad", "Broken: it does nothing until it is repaired"),
    requiredLevel > 1 && make("p", isTooLow ? "bad" : "dim", `Needs level ${requiredLevel}`),
    make("p", "bad", item.bound ? "Bound to you" : (BINDINGS[template.binds] ?? "")),
    ...Object.entries(item.text ?? {})
      .sort()
      .map(([key, text]) => make("p", "own-text", `${game.named(key)}: `, isolate(text))),
    template.value > 0 &&
      !template.currency &&
      make("p", "dim", "Sells for ", coins(worth), item.quantity > 1 && " each"),
  ];
}

/** Such as `Rare Sword · Two hands`. @type {(game: Game, template: ItemTemplate) => string} */
function sortOf(game, { rarity, kind, slots, twoHanded, usable, currency }) {
  const place = twoHanded
    ? "Two hands"
    : slots.map((slot) => titleOf(slot.toLowerCase())).join(" or ");
  const plain = currency ? "Currency" : usable ? "Usable" : place ? "" : "Material";
  const words = [rarity && game.named(rarity), kind ? game.named(kind) : plain];
  return [words.filter(Boolean).join(" "), place].filter(Boolean).join(" · ");
}

/** What it rolled or, for one that is not made yet, what it may roll. @type {(game: Game, item: Shown) => Child[]} */
function statLines(game, { templateId, stats }) {
  const ranges = stats
    ? Object.entries(stats)
        .sort()
        .map(([stat, least]) => ({ stat, least, most: least }))
    : game.templateOf(templateId).stats;
  return ranges.map(({ stat, least, most }) => {
    const amount = `${least < 0 ? "" : "+"}${least}${most > least ? ` to ${most}` : ""}`;
    return make("p", least < 0 ? "bad" : "good", `${amount} ${game.named(stat)}`);
  });
}

/** @type {(game: Game, template: ItemTemplate) => string} */
function blowsOf(game, { range, cooldownMs, damageType }) {
  const type = damageType && `, ${game.named(damageType)} damage`;
  return `Range ${+range.toFixed(1)}, strikes every ${cooldownMs / 1000} s${type}`;
}

/** A line with an item, words about it, and buttons. @type {(slot: HTMLElement, title: string, detail: Child, ...actions: Child[]) => HTMLElement} */
export function itemRow(slot, title, detail, ...actions) {
  return make(
    "div",
    "row entry",
    slot,
    make("div", "grow", make("h3", "", title), detail),
    ...actions,
  );
}
