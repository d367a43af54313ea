// What the browser remembers: the session over a reload, and the hero of the quick start.

import { pick } from "./world/noise.js";

/** @import { Client } from "/sdk/index.js" */
/** @typedef {{name: string, password: string, hero?: string}} Guest `hero` is its character's name, if known. */

const SESSION_KEY = "zoneline.session";
const GUEST_KEY = "zoneline.guest";
const FIRST_SYLLABLES = ["Al", "Bry", "Cor", "El", "Fen", "Gal", "Isa", "Kes", "Mar", "Ro", "Tam"];
const LAST_SYLLABLES = ["dric", "wen", "ric", "ra", "wyn", "dor", "lin", "sin", "mund", "va"];

export const WORLD_URL = `${location.protocol === "https:" ? "wss" : "ws"}://${location.host}/ws`;

/**
 * A browser may refuse storage. The game then works, and forgets.
 * @template T
 * @param {() => T} use
 */
function withStorage(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** The session is stored only between two pages, so a duplicated tab does not take it. */
export function takeSavedSession() {
  return withStorage(() => {
    const saved = sessionStorage.getItem(SESSION_KEY);
    sessionStorage.removeItem(SESSION_KEY);
    return saved;
  });
}

/** @param {Client} client */
export function keepSessionOverReloads(client) {
  addEventListener("pagehide", () => {
    const saved = client.save();
    if (saved) withStorage(() => sessionStorage.setItem(SESSION_KEY, saved));
  });
}

/** @returns {Guest | undefined} */
export function lastGuest() {
  return withStorage(() => JSON.parse(localStorage.getItem(GUEST_KEY) ?? "null")) ?? undefined;
}

/** @param {Guest} guest */
export function rememberGuest(guest) {
  withStorage(() => localStorage.setItem(GUEST_KEY, JSON.stringify(guest)));
}

/** @param {string} former @param {string} hero */
export function noteRename(former, hero) {
  const guest = lastGuest();
  if (guest && (guest.hero ?? guest.name) === former) rememberGuest({ ...guest, hero });
}

/**
 * @param {number} digits How many to add to the name, to make it rarer.
 * @returns {Guest}
 */
export function newGuest(digits) {
  const password = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const syllables = [FIRST_SYLLABLES, LAST_SYLLABLES].map((some) => pick(some, Math.random()));
  return {
    name:
      syllables.join("") +
      Math.random()
        .toFixed(9)
        .slice(2, 2 + digits),
    password,
  };
}
