// The player's guild, and the news of it.

import { make, phrase } from "../dom.js";
import { Inquiry } from "../inquiry.js";
import { addLine, tell } from "../log.js";
import { isShown, live, tabs } from "../tabs.js";
import { invite } from "../toasts.js";
import { joiningView } from "./joining.js";
import { ranksView } from "./ranks.js";
import { rosterView } from "./roster.js";
import { vaultView } from "./vault.js";

/** @import { GuildRank, S_Guild } from "/sdk/index.js" */
/** @import { Game } from "../../game.js" */
/** @import { Chat } from "../chat.js" */
/** @import { Panel } from "../panel.js" */

/**
 * @typedef {object} Membership
 * @property {S_Guild | undefined} guild The last that was heard.
 * @property {number} rank The player's own.
 * @property {Partial<GuildRank>} rights
 */

/** @type {(game: Game, panel: Panel, chat: Chat) => {element: HTMLElement, showVault: () => void}} */
export function guildView(game, panel, chat) {
  const element = make("div", "stack");
  /** @type {Membership} */
  const own = { guild: undefined, rank: Infinity, rights: {} };
  // Who is online is not pushed, so it is asked for whenever the window opens.
  const news = new Inquiry(
    game,
    () => game.catalog.guilds !== undefined && [isShown(element)],
    () => game.client.call("C_GuildReq"),
  );
  game.client.on("S_GuildChanged", () => news.refresh());
  game.watch(
    () => [news.reply],
    () => {
      const guild = news.reply;
      if (!guild) return;
      announce(game, own.guild, guild);
      const rank =
        guild.members.find(({ name }) => name === game.mirror.me?.name)?.rank ?? Infinity;
      Object.assign(own, { guild, rank, rights: guild.ranks[rank] ?? {} });
    },
  );

  const isMember = () => own.guild?.name;
  const views = tabs(game, [
    ["Join", joiningView(game, panel, own), () => own.guild?.name === ""],
    ["Members", rosterView(game, panel, chat, own), isMember],
    ["Ranks", ranksView(game, panel, own), isMember],
    ["Vault", vaultView(game, panel, own), isMember],
  ]);
  const trouble = live(
    panel,
    () => [news.state],
    () => news.show(() => []),
  );
  element.append(trouble, views.element);
  return { element, showVault: () => views.choose(isMember() ? "Vault" : "Members") };
}

/** @type {(game: Game, before: S_Guild | undefined, now: S_Guild) => void} */
function announce(game, before, now) {
  if (before && before.name !== now.name) {
    if (now.name) tell(phrase`You are in the guild ${now.name}.`, "good");
    else tell(phrase`You are no longer in ${before.name}.`);
  }
  if (now.message && now.message !== before?.message) {
    addLine("guild", ["Message of the day"], now.message);
  }
  for (const name of now.invitations.filter((it) => !before?.invitations.includes(it))) {
    invite(phrase`The guild ${name} invites you.`, () => game.call("C_GuildAcceptReq", { name }));
  }
  for (const name of now.applicants.filter((it) => before && !before.applicants.includes(it))) {
    addLine("guild", [], phrase`${name} has applied to the guild.`);
  }
}
