// Finding a character by the start of its name.

import { read } from "../data/api.js";
import { poll } from "../data/poll.js";
import { card, el, fill, isolate, searchBox, setText } from "../ui/dom.js";
import { characterAddress } from "../ui/links.js";
import { liveList } from "../ui/list.js";
import { characterSheet } from "./character.js";

/** @import { CharacterSummary } from "../data/types.js" */
/** @import { View, Visit } from "../router.js" */

const INTERVAL_MS = 5000;
const TYPING_PAUSE_MS = 150;
/** The server gives no more than these. */
const MAX_MATCHES = 50;
const NO_MATCH = "No character matches. For an account, type account:NAME and press Enter.";

/**
 * @param {Visit} visit
 * @returns {View}
 */
export function charactersView({ monitor, params, signal }) {
  let [chosen, typingTimer, sheetVisit] = ["", 0, new AbortController()];
  /** @type {CharacterSummary[]} */
  let matches = [];
  const [results, note, detail] = [el("nav", { ariaLabel: "Matches" }), el("p", "dim"), el("div")];
  const showMatches = liveList(
    results,
    (/** @type {CharacterSummary} */ { name }) => name,
    ({ name }) => {
      const place = el("span");
      const element = el("a", { href: characterAddress(name) }, el("b", {}, isolate(name)), place);
      /** @param {CharacterSummary} match */
      const update = ({ online, zone }) => {
        setText(place, online ? zone : "offline");
        place.className = online ? "good" : "dim";
        element.ariaCurrent = name.toLowerCase() === chosen.toLowerCase() ? "page" : null;
      };
      return { element, update };
    },
  );

  const query = searchBox("Find by name", () => {
    clearTimeout(typingTimer);
    typingTimer = setTimeout(search, TYPING_PAUSE_MS);
  });
  query.addEventListener("keydown", ({ key, isComposing }) => {
    const typed = query.value.trim();
    if (key !== "Enter" || isComposing || !typed) return;
    const fits = matches.filter(({ name }) => name.toLowerCase().startsWith(typed.toLowerCase()));
    location.hash = characterAddress(fits.length === 1 ? fits[0].name : typed);
  });
  const search = poll({
    load: () => read("characters", { name: query.value.trim() }),
    show: ({ characters }) => {
      showMatches((matches = characters));
      const overflow = matches.length >= MAX_MATCHES ? "Type more of the name to see others." : "";
      setText(note, matches.length === 0 ? NO_MATCH : overflow);
    },
    fail: (problem) => setText(note, problem),
    everyMs: INTERVAL_MS,
    signal,
  });

  /** @param {URLSearchParams} latest */
  function navigate(latest) {
    chosen = latest.get("name") ?? "";
    sheetVisit.abort();
    sheetVisit = new AbortController();
    const hint = el("p", "placeholder", "Choose a character to see its items and its history.");
    fill(detail, chosen ? characterSheet(chosen, monitor, sheetVisit.signal, search) : hint);
    showMatches(matches);
  }
  navigate(params);
  signal.addEventListener("abort", () => sheetVisit.abort());

  const finder = card("Characters", [], query, results, note);
  finder.classList.add("finder");
  const element = el("div", "page characters", finder, detail);
  return { title: "Characters", element, focus: query, navigate };
}
