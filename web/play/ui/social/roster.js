// A guild's members and candidates, and its message of the day.

import { button, isolate, make, phrase } from "../dom.js";
import { field, offer, textArea } from "../forms.js";
import { section } from "../inquiry.js";
import { confirm } from "../popups.js";
import { live } from "../tabs.js";
import { approaches, moreButton, nameForm, personButton, personRow, presence } from "./people.js";

/** @import { GuildMember, S_Guild } from "/sdk/index.js" */
/** @import { Game } from "../../game.js" */
/** @import { Chat } from "../chat.js" */
/** @import { Options } from "../forms.js" */
/** @import { Panel } from "../panel.js" */
/** @import { Membership } from "./guild.js" */

const MAX_MESSAGE = 500;

/** @type {(game: Game, panel: Panel, chat: Chat, own: Membership) => HTMLElement} */
export function rosterView(game, panel, chat, own) {
  const invite = (/** @type {string} */ characterName) =>
    game.call("C_GuildInviteReq", { characterName });
  const remove = (/** @type {string} */ characterName) =>
    game.call("C_GuildRemoveReq", { characterName });

  /** @type {(guild: S_Guild, member: GuildMember) => HTMLElement} */
  const memberRow = (guild, member) => {
    const { name, rank, online } = member;
    const { mayPromote = false, mayRemove = false } = rank > own.rank ? own.rights : {};
    const expel = async () =>
      (await confirm(phrase`Remove ${name} from the guild?`, "Remove")) && remove(name);
    return personRow(
      name,
      [presence(online), " · ", isolate(guild.ranks[rank]?.name ?? "")],
      moreButton(name, [
        ...(online && name !== game.mirror.me?.name ? approaches(game, chat, name) : []),
        mayPromote && ["Change rank", () => changeRank(game, guild, own.rank, member)],
        mayRemove && ["Remove", expel],
      ]),
    );
  };
  /** @type {(name: string, ...choices: [string, typeof invite][]) => HTMLElement} */
  const candidateRow = (name, ...choices) => {
    const buttons = choices.map(([verb, run]) => personButton(verb, name, () => run(name)));
    return personRow(name, [], ...(own.rights.mayInvite ? buttons : []));
  };
  const render = (/** @type {S_Guild} */ guild) => [
    make(
      "div",
      "row",
      make("h2", "grow", isolate(guild.name)),
      make("span", "dim", `${guild.size} of ${game.catalog.guilds?.maxMembers} members`),
    ),
    guild.message !== "" && make("p", "prose", isolate(guild.message)),
    ...[...guild.members]
      .sort((one, other) => +other.online - +one.online || one.rank - other.rank)
      .map((member) => memberRow(guild, member)),
    ...section(
      "applicants",
      guild.applicants.map((name) => candidateRow(name, ["Admit", invite], ["Refuse", remove])),
    ),
    ...section(
      "invited",
      guild.invited.map((name) => candidateRow(name, ["Withdraw", remove])),
    ),
  ];

  const inviting = nameForm("Character to invite", ["Invite", invite]);
  const editing = button("Set message", () => setMessage(game, own.guild?.message ?? ""));
  game.watch(
    () => [own.rights],
    () => {
      inviting.hidden = !own.rights.mayInvite;
      editing.hidden = !own.rights.maySetMessage;
    },
  );
  const list = live(
    panel,
    () => [own.guild, game.catalog],
    () => (own.guild ? render(own.guild) : []),
  );
  const leaving = button("Leave guild", () => leave(game, own));
  return make("div", "stack", list, inviting, make("div", "row even", editing, leaving));
}

/** @type {(game: Game, guild: S_Guild, ownRank: number, member: GuildMember) => Promise<void>} */
async function changeRank(game, { ranks }, ownRank, { name, rank: present }) {
  /** @type {Options} */
  const all = ranks.map((rank, index) => [String(index), rank.name]);
  const select = offer(make("select", ""), all.slice(ownRank && ownRank + 1), String(present));
  if (!(await confirm(phrase`Which rank for ${name}?`, "Set rank", field("Rank", select)))) return;
  const rank = Number(select.value);
  if (rank === 0 && !(await confirm(phrase`Hand the guild over to ${name}?`, "Hand over"))) return;
  game.call("C_GuildPromoteReq", { characterName: name, rank });
}

/** Asks again after a refusal, so that what was written is not lost. @type {(game: Game, draft: string) => Promise<void>} */
async function setMessage(game, draft) {
  const text = textArea(MAX_MESSAGE, draft);
  while (await confirm("Message of the day", "Save", field("For all members", text))) {
    if (await game.call("C_GuildMessageReq", { text: text.value.trim() })) return;
  }
}

/** @type {(game: Game, own: Membership) => Promise<void>} */
async function leave(game, { guild, rank }) {
  const vault = game.catalog.mail ? "Its vault comes to you by mail." : "Empty its vault first.";
  const outcome =
    guild?.size === 1
      ? `That ends the guild. ${vault}`
      : rank === 0 && "The next in rank leads it.";
  const question = phrase`Leave ${guild?.name ?? ""}?`;
  if (await confirm(question, "Leave", outcome && make("p", "dim", outcome))) {
    game.call("C_GuildLeaveReq");
  }
}
