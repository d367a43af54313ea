// One guild: its ranks, its members, its vault, and the vault's log.

import { card, el, fact, isolate } from "../../ui/dom.js";
import { formatChange, formatCount, formatTime, plural } from "../../ui/format.js";
import { tableOf } from "../../ui/list.js";
import { contentsOf } from "./contents.js";
import { readHolders, whoIn } from "./holders.js";
import { liveReading } from "./reading.js";

/** @import { Guild, Holder, Right } from "../../data/society-types.js" */
/** @import { Templates } from "../../data/templates.js" */
/** @import { Search, Who } from "./holders.js" */

/** By the protocol's `Admission`. */
export const ADMISSIONS = ["", "By invitation", "By application", "Open"];
/** @type {Right[]} */
const RIGHTS = ["invite", "remove", "promote", "set_message", "deposit", "withdraw"];

/** @param {Search} search */
export const guildSheet = ({ query, templates, signal }) =>
  liveReading(
    () => readHolders("guild", query, templates),
    ({ holders: [guild], names }) => {
      if (!guild) return [el("p", "placeholder", "No guild matches.")];
      const who = whoIn(names);
      const vault = card("Vault", [], contentsOf(guild, templates));
      const people = el("div", "stack", rankCard(guild.terms), memberCard(guild.terms, who));
      const goods = el("div", "stack", vault, logCard(guild.terms, who, templates));
      return [profileOf(guild), el("div", "economy", people, goods)];
    },
    signal,
  );

/** @param {Holder<"guild">} guild */
function profileOf({ id, terms: { name, admission, message } }) {
  return el(
    "section",
    { className: "card", ariaLabel: "Guild" },
    el("h1", {}, isolate(name)),
    el("dl", "facts", fact("Id", `${id}`), fact("Admission", ADMISSIONS[admission])),
    message && el("blockquote", "message words", isolate(message)),
  );
}

/** @param {Guild} guild */
function rankCard({ ranks }) {
  const limitOf = (/** @type {number} */ most) => (most > 0 ? formatCount(most) : "No limit");
  const rows = ranks.map((rank, place) => {
    const name = el("span", {}, el("span", "dim", `${place} `), isolate(rank.name));
    // The leader has every right, whatever its rank says.
    if (place === 0) return [name, "everything", limitOf(0), limitOf(0)];
    const rights = RIGHTS.filter((right) => rank[`may_${right}`]).join(", ") || "nothing";
    const limits = [rank.daily_units, rank.daily_money].map(
      (it) => rank.may_withdraw && limitOf(it),
    );
    return [name, rights.replace("_", " "), ...limits];
  });
  return card("Ranks", [], tableOf(["Rank", "May", "Units a day", "Money a day"], rows, "ranks"));
}

/**
 * @param {Guild} guild
 * @param {Who} who
 */
function memberCard({ members, ranks }, who) {
  const rows = members
    .toSorted((a, b) => a.rank - b.rank)
    .map(({ id, rank, joined_ms: joined }) => [
      who(id),
      isolate(ranks[rank].name),
      el("time", {}, formatTime(joined)),
    ]);
  const summary = el("p", "dim", plural(members.length, "member"));
  return card("Members", [summary], tableOf(["Name", "Rank", "Joined"], rows, "figures"));
}

/**
 * @param {Guild} guild
 * @param {Who} who
 * @param {Templates} templates
 */
function logCard({ log }, who, { nameOf }) {
  if (log.length === 0) return card("Vault log", [], el("p", "dim", "Nothing has moved yet."));
  const rows = log.map(({ by, template, change, unix_ms: time }) => [
    el("time", {}, formatTime(time)),
    by === null ? el("span", "dim", "nobody") : who(by),
    template === 0 ? "Money" : nameOf(template),
    el("b", change > 0 ? "good" : "bad", formatChange(change)),
  ]);
  const summary = el("p", "dim", `the latest ${plural(log.length, "move")}`);
  return card("Vault log", [summary], tableOf(["Time", "By", "What", "Change"], rows, "figures"));
}
