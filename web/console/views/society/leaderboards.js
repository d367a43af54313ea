// The top of each leaderboard, in this period or an earlier one.

import { read } from "../../data/api.js";
import { card, el } from "../../ui/dom.js";
import { formatFraction, formatTime } from "../../ui/format.js";
import { addressOf, characterLink } from "../../ui/links.js";
import { tableOf } from "../../ui/list.js";
import { societyPage } from "./frame.js";
import { liveReading } from "./reading.js";

/** @import { Leaderboard } from "../../data/society-types.js" */
/** @import { View, Visit } from "../../router.js" */

/**
 * @param {Visit} visit
 * @returns {View}
 */
export function leaderboardsView({ params, signal }) {
  const ago = Number(params.get("periods_ago")) || 0;

  async function load() {
    const { leaderboards: boards } = await read("society");
    const board = params.get("board") ?? boards.at(0);
    if (board === undefined) return undefined;
    return { boards, board, top: await read("leaderboard", { board, periods_ago: `${ago}` }) };
  }
  const content = liveReading(
    load,
    (it) =>
      it
        ? [boardTabs(it.boards, it.board), boardCard(it.board, ago, it.top)]
        : [el("p", "placeholder", "This world has no leaderboard.")],
    signal,
  );
  return societyPage("Leaderboards", content);
}

/**
 * @param {string[]} boards
 * @param {string} chosen
 */
function boardTabs(boards, chosen) {
  const links = boards.map((board) => {
    const ariaCurrent = board === chosen ? "page" : null;
    return el("a", { href: addressOf("leaderboards", { board }), ariaCurrent }, board);
  });
  return boards.length > 1 && el("nav", { className: "tabs", ariaLabel: "Boards" }, ...links);
}

/**
 * @param {string} board
 * @param {number} ago
 * @param {Leaderboard} top
 */
function boardCard(board, ago, { ends_at: end, placings }) {
  /** @param {string} label @param {number} periods */
  const step = (label, periods) =>
    el("a", { href: addressOf("leaderboards", { board, periods_ago: `${periods}` }) }, label);
  const period = end === null ? "Never resets" : `${ago ? "Ended" : "Ends"} ${formatTime(end)}`;
  const rows = placings.map(({ place, name, score }) => [
    `${place}`,
    characterLink(name || null),
    formatFraction(score),
  ]);
  const element = card(
    board,
    [
      el("p", "dim", period),
      end !== null && step("Earlier", ago + 1),
      ago > 0 && step("Later", ago - 1),
    ],
    rows.length > 0
      ? tableOf(["Place", "Character", "Score"], rows, "")
      : el("p", "dim", "Nobody has a score."),
  );
  element.classList.add("board");
  return element;
}
