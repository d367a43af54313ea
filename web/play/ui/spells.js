// How a spell is shown: its icon and its figures.

import { spellLook } from "../world/spell-looks.js";
import { icon, make } from "./dom.js";

/** @import { Footprint, Spell } from "/sdk/index.js" */

const rounded = (/** @type {number} */ amount) => +amount.toFixed(1);

/** @param {string} name */
export function spellIcon(name) {
  const look = spellLook(name);
  return icon(look.icon, `rgb(${look.rgb})`);
}

/** @param {Spell} spell */
export function spellFacts({ mana, castSeconds, cooldownSeconds, range, footprint }) {
  const cost = [
    mana > 0 && `${mana} mana`,
    castSeconds > 0 && `${rounded(castSeconds)} s to cast`,
    cooldownSeconds > 0 && `every ${rounded(cooldownSeconds)} s`,
  ];
  const reach = [range > 0 && `Range ${rounded(range)}`, footprint?.reach && areaOf(footprint)];
  return [
    make("p", "", cost.filter(Boolean).join(", ")),
    make("p", "dim", reach.filter(Boolean).join(" · ")),
  ];
}

/** @param {Footprint} footprint */
function areaOf({ reach, angle, width }) {
  if (angle > 0) return `Cone of ${Math.round((angle * 180) / Math.PI)}°`;
  return width > 0 ? `Line ${rounded(width)} wide` : `Radius ${rounded(reach)}`;
}
