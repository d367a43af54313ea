// What the browser remembers: the session over a reload, the heroes of the quick start, and settings.

import { pick } from "./world/noise.js";

/** @typedef {{name: string, password: string, hero?: string}} Guest `hero` is its character's name, if known. */

const SESSION_KEY = "zoneline.session";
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

/** What `remember` has stored. @type {(key: string) => any} */
export function recall(key) {
  return (
    withStorage(() => JSON.parse(localStorage.getItem(`zoneline.${key}`) ?? "null")) ?? undefined
  );
}

/** @type {(key: string, value: unknown) => void} */
export function remember(key, value) {
  withStorage(() => localStorage.setItem(`zoneline.${key}`, JSON.stringify(value)));
}

/** The session is stored only between two pages, so a duplicated tab does not take it. */
export function takeSavedSession() {
  return withStorage(() => {
    const saved = sessionStorage.getItem(SESSION_KEY);
    sessionStorage.removeItem(SESSION_KEY);
    return saved;
  });
}

/** @param {() => string | null | undefined} save */
export function keepSessionOverReloads(save) {
  addEventListener("pagehide", () => {
    const saved = save();
    if (saved) withStorage(() => sessionStorage.setItem(SESSION_KEY, saved));
  });
}

/** The last played first. An earlier page stored a single one. @returns {Guest[]} */
export function guests() {
  return [recall("guest") ?? []].flat();
}

/** None is ever forgotten, since nobody else knows its password. @param {Guest} guest */
export function rememberGuest(guest) {
  remember("guest", [guest, ...guests().filter(({ name }) => name !== guest.name)]);
}

/** @param {string} former @param {string} hero */
export function noteRename(former, hero) {
  const guest = guests().find((guest) => (guest.hero ?? guest.name) === former);
  if (guest) rememberGuest({ ...guest, hero });
  const hotbar = recall(`hotbar.${former}`);
  if (hotbar) remember(`hotbar.${hero}`, hotbar);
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
