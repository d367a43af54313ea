// One account: its characters, its past, and the commands for it.

import { erase, exportData, resetPassword } from "../commands/account.js";
import { ban, mute, rename, unban, unmute } from "../commands/character.js";
import { read } from "../data/api.js";
import { poll } from "../data/poll.js";
import { badge, button, card, el, fact, fill, isolate, problemLine, setText } from "../ui/dom.js";
import { formatTime, formatUntil } from "../ui/format.js";
import { accountAddress, accountName, characterLink, zoneAddress } from "../ui/links.js";
import { row, table } from "../ui/list.js";
import { restraintsOf } from "./character.js";
import { verdictOf } from "./reports.js";

/** @import { Account, Sanction } from "../data/types.js" */
/** @import { View, Visit } from "../router.js" */
/** @import { Badge } from "../ui/dom.js" */

const INTERVAL_MS = 3000;

/** @type {Record<Sanction["kind"], Badge>} */
const SANCTIONS = {
  ban: ["Ban", "bad"],
  mute: ["Mute", "warn"],
  kick: ["Kick", "warn"],
  unban: ["Unban", "good"],
  unmute: ["Unmute", "good"],
};

/**
 * @param {Visit} visit
 * @returns {View}
 */
export function accountView({ monitor, params, signal }) {
  let [name, shown] = [params.get("name") ?? "", ""];
  const [problem, sheet] = [problemLine(), el("div", "account")];

  /** @param {string} action @param {string} label @param {() => Promise<unknown>} run @param {string} [style] */
  const offer = (action, label, run, style) =>
    monitor.may(action) && button(label, () => run().then(refresh), style);

  /** @param {Account} account */
  function profile(account) {
    const { login, characters, banned_until: banned, muted_until: muted } = account;
    // A mute holds for the account, and is given through any of its characters.
    const voice = (characters.find(({ online }) => online) ?? characters.at(0))?.name;
    const eraseAndLeave = async () => (await erase(account)) && location.replace("#characters");
    const heading = el(
      "header",
      "heading",
      el("h1", "grow", el("span", "dim", "Account "), isolate(login)),
      account.has_password &&
        offer("reset-password", "Reset password", () => resetPassword(account)),
      offer("export", "Export", () => exportData(account)),
      voice && muted === null && offer("mute", "Mute", () => mute(voice), "danger"),
      voice && muted !== null && offer("unmute", "Unmute", () => unmute(voice)),
      banned === null && offer("ban", "Ban", () => ban(login, name), "danger"),
      banned !== null && offer("unban", "Unban", () => unban(login, name)),
      offer("erase", "Erase", eraseAndLeave, "danger"),
    );
    const facts = el(
      "dl",
      "facts",
      fact("Id", String(account.id)),
      fact("Created", formatTime(account.created_at)),
      fact("Logs in with", account.has_password ? "a password" : "the studio's login service"),
      ...restraintsOf(account),
    );
    return el("section", { className: "card", ariaLabel: "Account" }, heading, facts);
  }

  /** @param {Account} account */
  function characterCard({ characters }) {
    const rows = characters.map(({ name, zone, online, node }) =>
      row(
        characterLink(name),
        badge(online ? ["Online", "good"] : ["Offline", "idle"]),
        el("span", {}, el("a", { href: zoneAddress(zone) }, zone), node && ` on node ${node}`),
        offer("rename", "Rename", () => rename(name), "small"),
      ),
    );
    return listCard("Characters", ["Name", "State", "Zone", ""], rows, "commands");
  }

  const refresh = poll({
    load: () => read("account", { name }),
    show: (account) => {
      setText(problem, "");
      if (JSON.stringify(account) === shown) return;
      shown = JSON.stringify(account);
      // A character's name may change, or pass to another account.
      name = accountName(account.login);
      if (location.hash.startsWith("#account"))
        history.replaceState(null, "", accountAddress(name));
      const past = [formerNameCard(account), sanctionCard(account), reportCard(account)];
      fill(sheet, profile(account), characterCard(account), ...past);
    },
    fail: (reason) => fill(problem, isolate(name), `: ${reason}`),
    everyMs: INTERVAL_MS,
    signal,
  });
  return { title: "Account", element: el("div", "page", problem, sheet) };
}

/** @param {Account} account */
function formerNameCard({ characters, former_names: names }) {
  const rows = names.map(({ character_id: id, name, until }) => {
    const now = characters.find((character) => character.id === id)?.name ?? null;
    return row(isolate(name), characterLink(now), el("time", {}, formatTime(until)));
  });
  return listCard("Former names", ["Name", "Is now", "Until"], rows);
}

/** @param {Account} account */
function sanctionCard({ sanctions }) {
  const rows = sanctions.map(({ created_at: time, kind, character, until, reason, staff }) =>
    row(
      el("time", {}, formatTime(time)),
      badge(SANCTIONS[kind] ?? [kind, "idle"]),
      character && isolate(character),
      until !== null && el("time", {}, formatUntil(until)),
      reason && el("p", "message", isolate(reason)),
      staff && isolate(staff),
    ),
  );
  return listCard("Sanctions", ["Time", "What", "Character", "Lasts", "Reason", "By"], rows);
}

/** @param {Account} account */
function reportCard({ reports }) {
  const rows = reports.map((report) => {
    const params = new URLSearchParams({ state: report.closed_at === null ? "open" : "closed" });
    params.set("id", String(report.id));
    return row(
      el("a", { href: `#reports?${params}` }, `Report ${report.id}`),
      el("time", {}, formatTime(report.created_at)),
      characterLink(report.reporter),
      characterLink(report.accused),
      el("p", "message", isolate(report.text)),
      report.closed_at === null ? badge(["Open", "warn"]) : verdictOf(report),
    );
  });
  return listCard("Reports against it", ["", "Time", "From", "About", "Text", "State"], rows);
}

/**
 * @param {string} title
 * @param {string[]} headings
 * @param {HTMLElement[]} rows
 * @param {string} [className]
 */
function listCard(title, headings, rows, className = "") {
  if (rows.length === 0) return card(title, [el("p", "dim", "none")]);
  return card(title, [], table(headings, el("tbody", {}, ...rows), className));
}
