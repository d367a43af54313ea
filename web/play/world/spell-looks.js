// Chooses a spell's icon and colour from its name, or an effect's from its kind.

import { hashText, pick } from "./noise.js";

/** @import { Effect, EffectKind } from "/sdk/index.js" */
/** @typedef {{icon: string, rgb: string}} SpellLook */

/** @type {[RegExp, string, string][]} */
const LOOKS = [
  [/bomb/, "bomb", "255 150 50"],
  [/flame|meteor/, "meteor", "255 120 50"],
  [/fire|burn/, "fire", "255 150 50"],
  [/frost|ice|snow|web/, "frost", "150 225 255"],
  [/renew|regrow/, "leaf", "130 245 150"],
  [/mend|heal|cure/, "heal", "130 245 150"],
  [/haste|speed/, "boots", "255 230 140"],
  [/shock|lightning/, "bolt", "170 215 255"],
  [/siphon|drain|poison|venom/, "drop", "200 110 245"],
  [/bash|stun|slam/, "hammer", "255 214 110"],
  [/cleave|slash|sweep/, "greatsword", "240 235 220"],
  [/sunder|rend/, "fang", "240 130 110"],
  [/hush|silence/, "hush", "200 160 255"],
  [/ward|shield|skin/, "shield", "140 200 255"],
  [/cleanse|dispel|purge/, "drop", "190 245 255"],
  [/challenge|taunt|shout/, "shout", "255 110 90"],
  [/call|summon|\bpet\b/, "paw", "225 190 140"],
  [/ride|mount/, "horseshoe", "225 190 140"],
  [/shot|arrow/, "arrow", "255 240 210"],
];
const OTHER_COLOURS = ["170 190 255", "245 160 220", "140 230 215", "240 215 130"];

/** @type {Partial<Record<EffectKind, SpellLook>>} */
const EFFECT_LOOKS = {
  STUN: { icon: "star", rgb: "255 220 90" },
  ROOT: { icon: "frost", rgb: "150 225 255" },
  SILENCE: { icon: "hush", rgb: "200 160 255" },
  SHIELD: { icon: "shield", rgb: "140 200 255" },
};

/** @type {(name: string) => SpellLook} */
export function spellLook(name) {
  const [, icon = "star", rgb = pick(OTHER_COLOURS, hashText(name))] =
    LOOKS.find(([pattern]) => pattern.test(name)) ?? [];
  return { icon, rgb };
}

/** @type {(effect: Effect) => SpellLook} */
export function effectLook({ kind, name }) {
  return EFFECT_LOOKS[kind] ?? spellLook(name);
}
