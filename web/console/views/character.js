// One character: who it is, what it holds, and the commands for it.

import * as commands from "../commands/character.js";
import { grant, reverseTrade, revoke } from "../commands/goods.js";
import { sendLetter } from "../commands/mail.js";
import { read } from "../data/api.js";
import { poll } from "../data/poll.js";
import { Templates } from "../data/templates.js";
import { badge, button, el, fact, fill, isolate, problemLine, setText } from "../ui/dom.js";
import { formatCount, formatUntil } from "../ui/format.js";
import { accountAddress, accountName, characterAddress, zoneAddress } from "../ui/links.js";
import { holdings, ledger } from "./belongings.js";
import { circle } from "./circle.js";

/** @import { Monitor } from "../data/monitor.js" */
/** @import { Account, Character, LedgerEntry } from "../data/types.js" */

const INTERVAL_MS = 3000;

/**
 * @param {string} name
 * @param {Monitor} monitor
 * @param {AbortSignal} signal
 * @param {() => void} onCommand
 */
export function characterSheet(name, monitor, signal, onCommand) {
  /** @type {Character} */
  let character;
  const templates = new Templates();
  const { nameOf } = templates;

  /** @param {string} label @param {() => Promise<unknown>} run @param {string} [className] */
  const action = (label, run, className) =>
    button(label, () => run().then(refresh).then(onCommand), className);
  /** @param {string} renamed */
  const follow = (renamed) => location.replace(characterAddress(renamed));
  /** By the names that the API has for them. */
  const actions = {
    grant: action("Grant", () => grant(character, templates.all)),
    revoke: action("Revoke", () => revoke(character, nameOf), "danger"),
    mail: action("Send letter", () => sendLetter(templates.all, character.name)),
    teleport: action("Teleport", () => commands.teleport(character, monitor.status)),
    rename: action("Rename", () => commands.rename(character.name, follow)),
    mute: action("Mute", () => commands.mute(character.name), "danger"),
    unmute: action("Unmute", () => commands.unmute(character.name)),
    kick: action("Kick", () => commands.kick(character.name), "danger"),
    ban: action("Ban", () => commands.ban(character.name), "danger"),
    unban: action("Unban", () => commands.unban(character.name)),
  };
  const offered = Object.entries(actions).map(([key, element]) => monitor.may(key) && element);
  /** @param {LedgerEntry} entry */
  const remedyFor = (entry) =>
    entry.reason === "trade" &&
    monitor.may("reverse-trade") &&
    action("Reverse", () => reverseTrade(character, entry), "small danger");

  const [title, presence, facts] = [el("h1"), el("span", "grow"), el("dl", "facts")];
  const heading = el("header", "heading", title, presence, ...offered);
  const profile = el("section", { className: "card", ariaLabel: "Profile" }, heading, facts);
  const [ties, items, history] = [circle(), holdings(nameOf), ledger(nameOf, remedyFor)];
  const sheet = el("div", "sheet", profile, ties.element, items.element, history.element);
  const problem = problemLine();
  sheet.hidden = true;

  let shown = "";
  const refresh = poll({
    load: async () => {
      await templates.load();
      return read("character", { name });
    },
    show: (latest) => {
      setText(problem, "");
      if (JSON.stringify(latest) === shown) return;
      [character, shown] = [latest, JSON.stringify(latest)];
      sheet.hidden = false;
      fill(title, isolate(latest.name));
      fill(presence, badge(latest.online ? ["Online", "good"] : ["Offline", "idle"]));
      fill(facts, ...factsOf(latest));
      actions.kick.disabled = !latest.online;
      actions.mute.hidden = latest.muted_until !== null;
      actions.unmute.hidden = latest.muted_until === null;
      actions.ban.hidden = latest.banned_until !== null;
      actions.unban.hidden = latest.banned_until === null;
      ties.show(latest);
      items.show(latest);
      history.show(latest.ledger);
    },
    fail: (reason) => fill(problem, isolate(name), `: ${reason}`),
    everyMs: INTERVAL_MS,
    signal,
  });
  return el("div", "stack", problem, sheet);
}

/** @param {Character} character */
function factsOf(character) {
  const { account, zone, layer, node } = character;
  return [
    fact("Account", el("a", { href: accountAddress(accountName(account)) }, isolate(account))),
    fact("Id", String(character.id)),
    fact("Zone", el("a", { href: zoneAddress(zone, layer ?? undefined) }, zone)),
    layer !== null && fact("Layer", String(layer)),
    node && fact("Node", node),
    fact("Money", formatCount(character.money)),
    ...restraintsOf(character),
  ];
}

/** @param {Character | Account} subject */
export function restraintsOf({ muted_until: muted, banned_until: banned, ban_reason: reason }) {
  return [
    muted !== null && fact("Muted", formatUntil(muted), "warn"),
    banned !== null && fact("Banned", formatUntil(banned), "bad"),
    banned !== null && reason && fact("Reason", isolate(reason)),
  ];
}
