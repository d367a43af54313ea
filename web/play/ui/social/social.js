// The window for the guild, friends and leaderboards, which opens anywhere.

import { button, make } from "../dom.js";
import { Panel } from "../panel.js";
import { live, tabs } from "../tabs.js";
import { friendsView } from "./friends.js";
import { guildView } from "./guild.js";
import { leaderboardView } from "./leaderboards.js";

/** @import { Dealer } from "../../controls.js" */
/** @import { Game } from "../../game.js" */
/** @import { Chat } from "../chat.js" */

/** @type {(game: Game, chat: Chat, others: Record<"mail" | "market", Panel>) => {panel: Panel, hall: Dealer}} */
export function socialPanel(game, chat, others) {
  const panel = new Panel(game, "Social", "dialog");
  const guild = guildView(game, panel, chat);
  const views = tabs(game, [
    ["Guild", guild.element, () => game.catalog.guilds],
    ["Friends", friendsView(game, panel, chat)],
    ["Leaderboards", leaderboardView(game, panel), () => game.catalog.leaderboards.length],
  ]);
  // Mail and a market that need no object have none to be opened by.
  const shortcuts = live(
    panel,
    () => [game.catalog],
    () =>
      /** @type {const} */ (["mail", "market"])
        .filter((service) => game.catalog[service]?.at === "")
        .map((service) => button(others[service].title, () => others[service].open())),
    "row even",
  );
  panel.body.append(make("div", "stack", shortcuts, views.element));
  return {
    panel,
    hall(entity) {
      views.choose("Guild");
      guild.showVault();
      panel.open(game.entityName(entity), entity);
    },
  };
}
