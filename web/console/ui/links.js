// The addresses of views, and links to them.

import { el, isolate } from "./dom.js";

const ACCOUNT_PREFIX = "account:";

/**
 * @param {string} name
 * @param {number} [layer] The zone's first open layer, unless given.
 */
export function zoneAddress(name, layer) {
  const params = new URLSearchParams({ name });
  if (layer !== undefined) params.set("layer", String(layer));
  return `#zone?${params}`;
}

/** What the API takes for an account, in place of a character's name. @param {string} login */
export const accountName = (login) => ACCOUNT_PREFIX + login;

/** @param {string} name Of one of its characters, or from `accountName`. */
export const accountAddress = (name) => `#account?${new URLSearchParams({ name })}`;

/** @param {string} name One from `accountName` leads to the account. */
export const characterAddress = (name) =>
  name.startsWith(ACCOUNT_PREFIX)
    ? accountAddress(name)
    : `#characters?${new URLSearchParams({ name })}`;

/** @param {string | null} name Null once the character is deleted. */
export const characterLink = (name) =>
  name === null
    ? el("span", "dim", "a deleted character")
    : el("a", { href: characterAddress(name) }, isolate(name));

/**
 * @param {string} view
 * @param {Record<string, string>} query
 */
export const addressOf = (view, query) =>
  Object.keys(query).length > 0 ? `#${view}?${new URLSearchParams(query)}` : `#${view}`;

/** @param {string} name */
export const guildLink = (name) => el("a", { href: addressOf("guilds", { name }) }, isolate(name));
