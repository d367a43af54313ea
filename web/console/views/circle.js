// A character's guild, friends and blocks, and the ways to its letters and offers.

import { card, el, fact, fill, phrase } from "../ui/dom.js";
import { addressOf, characterLink, guildLink } from "../ui/links.js";

/** @import { Character } from "../data/types.js" */

export function circle() {
  const [links, facts] = [el("div", "links"), el("dl", "facts")];
  let shown = "";

  /** @param {Character} character */
  function show({ name, circle }) {
    if (JSON.stringify([name, circle]) === shown) return;
    shown = JSON.stringify([name, circle]);
    const { guild, rank, friends, blocked } = circle;
    fill(
      links,
      el("a", { href: addressOf("letters", { character: name }) }, "Letters waiting"),
      el("a", { href: addressOf("letters", { from: name }) }, "Letters sent"),
      el("a", { href: addressOf("market", { character: name }) }, "Offers"),
      el("a", { href: addressOf("market", { from: name }) }, "Bids"),
    );
    fill(
      facts,
      fact(
        "Guild",
        guild === null ? none() : phrase`${guildLink(guild)}, ${rank ? `rank ${rank}` : "leader"}`,
      ),
      fact("Friends", people(friends)),
      fact("Blocks", people(blocked)),
    );
  }

  const element = card("Society", [links], facts);
  element.classList.add("circle");
  return { element, show };
}

const none = () => el("span", "dim", "None");

/** @param {string[]} names */
const people = (names) =>
  names.length > 0 ? el("div", "links", ...names.map(characterLink)) : none();
