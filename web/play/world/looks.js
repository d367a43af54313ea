// Chooses how an entity looks from its kind and name. A name that it does not know gets a look
// of its own all the same.

import { bat, fourLegged, golem, spider, steed } from "./beasts.js";
import { hashText, pick } from "./noise.js";
import { chest, deposit, gravestone, herb, sack, vault } from "./objects.js";
import { dummy, lever, pedestal } from "./machinery.js";
import { person } from "./people.js";
import { guildHall, mailbox, stall } from "./services.js";

/** @import { Entity } from "/sdk/index.js" */
/** @import { Art } from "./beasts.js" */
/** @import { Outfit } from "./people.js" */

/**
 * @typedef {object} Look
 * @property {Art} art
 * @property {number} height Before scaling, as is `girth`.
 * @property {number} girth Half the width of its shadow.
 * @property {number} scale
 * @property {boolean} turns Whether it faces where it goes.
 */

const SKINS = ["#f8d4b0", "#f0c094", "#d8a070", "#b07850", "#8a5a3c"];
const HAIRS = ["#4a3028", "#7c4a28", "#e0b050", "#b8482c", "#34303e", "#a0622c"];

/** @type {[RegExp, Partial<Outfit>][]} */
const TRADES = [
  [
    /elder|wizard|mage|priest/,
    {
      cloth: "#6c58b0",
      hair: "#eceaf0",
      beard: "#eceaf0",
      robe: true,
      weapon: "staff",
      skin: SKINS[1],
    },
  ],
  [
    /guard|soldier|knight|quartermaster/,
    { cloth: "#8c96ac", apron: "#3c62b0", hat: "helmet", weapon: "spear", shield: true },
  ],
  [/pedlar|trader|travel|merchant/, { cloth: "#b8703c", hat: "brim", pack: true }],
  [/trainer|master/, { cloth: "#3c7c84", cape: "#284450", beard: "#c8c4c0", weapon: "greatsword" }],
  [/herbal|healer|farmer/, { cloth: "#58a05c", hat: "brim", robe: true, longHair: true }],
  [
    /smith/,
    { cloth: "#a04838", apron: "#54403a", beard: "#5a3424", hair: "#5a3424", weapon: "hammer" },
  ],
  [
    /chief|captain/,
    { cloth: "#6a2834", cape: "#2e2838", hat: "hood", beard: "#c8383c", weapon: "bow" },
  ],
  [/skeleton/, { skin: "#e8e4d8", hair: "#e8e4d8", cloth: "#8c8878", weapon: "dagger" }],
  [
    /\bking\b/,
    { skin: "#e8e4d8", cloth: "#38284c", cape: "#782838", hat: "horns", weapon: "staff" },
  ],
  [/bandit|thief|rogue/, { cloth: "#4c4658", hat: "hood", beard: "#b0343c", weapon: "dagger" }],
];

/** @type {(art: Art, height: number, girth: number, scale?: number, turns?: boolean) => Look} */
const look = (art, height, girth, scale = 1, turns = true) => ({
  art,
  height,
  girth,
  scale,
  turns,
});

/** @type {[RegExp, Look][]} */
const BEASTS = [
  [/\b(rat|mouse)\b/, look(fourLegged("#8c7468", "#b8a296", true), 22, 15, 0.8)],
  [/hound|\bdog\b/, look(fourLegged("#b07c48", "#ecd4ac", false), 32, 17, 0.85)],
  [/wolf/, look(fourLegged("#7e8498", "#c8ccd8", false), 32, 17)],
  [/\b(bear|boar)\b/, look(fourLegged("#6c4c38", "#9c7858", false), 32, 17, 1.3)],
  [/horse|pony|steed/, look(steed("#a06c40", "#40302c"), 40, 18)],
  [/dummy/, look(dummy, 42, 10, 1, false)],
  [/\bbat\b/, look(bat, 36, 8)],
  [/spider.*queen/, look(spider("#6a3480", true), 26, 20, 2.3)],
  [/spider/, look(spider("#5c4874", false), 26, 18, 0.65)],
  [/golem|giant|elemental/, look(golem, 43, 17, 1.55)],
];

/** By an object's `class`. */
const SERVICES = new Map([
  ["mailbox", look(mailbox, 38, 10, 1, false)],
  ["market", look(stall, 47, 23, 1, false)],
  ["guild_hall", look(guildHall, 60, 25, 1, false)],
]);

/** Any mount is a steed, in a colour of its name's. @type {(name: string) => Art} */
export function mountOf(name) {
  const coat = /horse/i.test(name) ? "#a06c40" : `hsl(${hashText(name) * 360} 25% 55%)`;
  return steed(coat, "#40302c");
}

export const GRAVE = look(gravestone, 23, 10, 1, false);

/**
 * @param {Pick<Entity, "kind" | "name" | "hostile"> & Partial<Pick<Entity, "properties">>} entity
 * @param {Partial<Outfit>} [gear] What a player is known to wear.
 * @returns {Look}
 */
export function lookOf(entity, gear) {
  const { kind, name, hostile } = entity;
  const words = name.toLowerCase().replaceAll("_", " ");
  const hue = Math.floor(hashText(name, 1) * 360);
  if (kind === "CHEST") return look(chest, 24, 15, 1, false);
  if (kind === "BANK") return look(vault, 38, 16, 1, false);
  if (kind === "LOOT") return look(sack, 18, 9, 1, false);
  if (kind === "OBJECT") {
    const isLever = entity.properties?.class === "lever";
    const art = isLever ? lever(() => Boolean(entity.properties?.pulled)) : pedestal(hue);
    return SERVICES.get(entity.properties?.class ?? "") ?? look(art, 28, 11, 1, false);
  }
  if (kind === "NODE") {
    if (/leaf|herb|flower|bush|plant|root|berr/.test(words)) return look(herb, 26, 9, 1, false);
    const mineral = /iron|copper/.test(words) ? "#e89058" : `hsl(${hue} 70% 65%)`;
    return look(deposit(mineral), 22, 15, 1, false);
  }
  const beast = kind === "NPC" && BEASTS.find(([pattern]) => pattern.test(words));
  if (beast) return beast[1];

  /** @type {Outfit} */
  const outfit = {
    skin: pick(SKINS, hashText(name, 2)),
    hair: pick(HAIRS, hashText(name, 3)),
    cloth: `hsl(${hue} 50% 52%)`,
    longHair: hashText(name, 4) < 0.4,
  };
  const trade = TRADES.find(([pattern]) => pattern.test(words))?.[1];
  if (kind === "PLAYER") {
    Object.assign(outfit, { cape: `hsl(${hue + 25} 55% 34%)` }, gear);
  } else if (trade) {
    Object.assign(outfit, { longHair: false }, trade);
  } else if (hostile) {
    const skin = `hsl(${hue} 38% 56%)`;
    Object.assign(outfit, { skin, hair: skin, cloth: "#5a4444", hat: "horns", weapon: "hammer" });
  } else if (kind === "VENDOR") {
    outfit.apron = "#f4ecd8";
  }
  const isLarge = kind === "NPC" && /chief|boss|king|lord/.test(words);
  return look((pen, stance) => person(pen, outfit, stance), 43, 10, isLarge ? 1.3 : 1);
}
