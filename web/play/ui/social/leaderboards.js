// The leaderboards.

import { isolate, make, table } from "../dom.js";
import { field, offer } from "../forms.js";
import { Inquiry, note } from "../inquiry.js";
import { isShown, live } from "../tabs.js";
import { moment, timeUntil } from "../times.js";

/** @import { S_Leaderboard } from "/sdk/index.js" */
/** @import { Game } from "../../game.js" */
/** @import { Panel } from "../panel.js" */

/** @type {(game: Game, panel: Panel) => HTMLElement} */
export function leaderboardView(game, panel) {
  const board = make("select", "");
  const part = offer(make("select", ""), [
    ["top", "The top"],
    ["me", "Around me"],
  ]);
  const period = offer(make("select", ""), [
    ["0", "This one"],
    ["1", "The last"],
  ]);
  const periodField = field("Period", period);
  board.addEventListener("change", () => (period.value = "0"));
  game.watch(
    () => [game.catalog],
    () =>
      offer(
        board,
        game.catalog.leaderboards.map((name) => [name, game.named(name)]),
      ),
  );
  const standings = new Inquiry(
    game,
    () => isShown(board) && [board.value, part.value, period.value],
    () =>
      game.client.call("C_LeaderboardReq", {
        board: board.value,
        aroundMe: part.value === "me",
        periodsAgo: Number(period.value),
      }),
  );
  const render = (/** @type {S_Leaderboard} */ { placings, endsMs }) => {
    periodField.hidden = endsMs === 0;
    const rows = placings.map(({ place, name, score }) => [
      String(place),
      make("span", name === game.mirror.me?.name ? "own" : "", isolate(name)),
      score.toLocaleString("en"),
    ]);
    const nobody = part.value === "me" ? "You have no score here." : "Nobody has a score here.";
    const end = endsMs > Date.now() ? `Ends in ${timeUntil(endsMs)}.` : `Ended ${moment(endsMs)}.`;
    return [
      rows.length > 0 ? table(["Place", "Name", "Score"], rows, "placings") : note(nobody),
      endsMs > 0 && note(end),
    ];
  };
  return make(
    "div",
    "stack",
    make("div", "row even", field("Board", board), field("Show", part), periodField),
    live(
      panel,
      () => [standings.state],
      () => standings.show(render),
    ),
  );
}
