// One character: who it is, what it holds, and the commands for it.

import * as commands from "../commands/character.js";
import { read } from "../data/api.js";
import { poll } from "../data/poll.js";
import { badge, button, el, fill, setText } from "../ui/dom.js";
import { formatCount, formatUntil } from "../ui/format.js";
import { zoneAddress } from "../ui/links.js";
import { holdings, ledger } from "./belongings.js";

/** @import { Monitor } from "../data/monitor.js" */
/** @import { Character, Template } from "../data/types.js" */
/** @import { Child } from "../ui/dom.js" */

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
  /** @type {Map<number, Template> | undefined} */
  let templates;
  /** @param {number} id */
  const nameOf = (id) => templates?.get(id)?.name ?? `Item ${id}`;

  /** @param {string} label @param {() => Promise<void>} run @param {string} [className] */
  const action = (label, run, className) =>
    button(label, () => run().then(refresh).then(onCommand), className);
  const actions = {
    grant: action("Grant", () => commands.grant(character, [...(templates?.values() ?? [])])),
    teleport: action("Teleport", () => commands.teleport(character, monitor.status)),
    mute: action("Mute", () => commands.mute(character), "danger"),
    unmute: action("Unmute", () => commands.unmute(character)),
    kick: action("Kick", () => commands.kick(character), "danger"),
    ban: action("Ban", () => commands.ban(character), "danger"),
    unban: action("Unban", () => commands.unban(character)),
  };

  const [title, presence, facts] = [el("h1"), el("span", "grow"), el("dl", "facts")];
  const heading = el("header", "heading", title, presence, ...Object.values(actions));
  const profile = el("section", { className: "card", ariaLabel: "Profile" }, heading, facts);
  const [items, history] = [holdings(nameOf), ledger(nameOf)];
  const sheet = el("div", "sheet", profile, items.element, history.element);
  const problem = el("p", { className: "problem", role: "alert" });
  sheet.hidden = true;

  let shown = "";
  const refresh = poll({
    load: async () => {
      templates ??= new Map((await read("templates")).templates.map((it) => [it.id, it]));
      return read("character", { name });
    },
    show: (latest) => {
      setText(problem, "");
      if (JSON.stringify(latest) === shown) return;
      [character, shown] = [latest, JSON.stringify(latest)];
      sheet.hidden = false;
      setText(title, latest.name);
      fill(presence, badge(latest.online ? ["Online", "good"] : ["Offline", "idle"]));
      fill(facts, ...factsOf(latest));
      actions.kick.disabled = !latest.online;
      actions.mute.hidden = latest.muted_until !== null;
      actions.unmute.hidden = latest.muted_until === null;
      actions.ban.hidden = latest.banned_until !== null;
      actions.unban.hidden = latest.banned_until === null;
      items.show(latest);
      history.show(latest.ledger);
    },
    fail: (reason) => setText(problem, `${name}: ${reason}`),
    everyMs: INTERVAL_MS,
    signal,
  });
  return el("div", "stack", problem, sheet);
}

/** @param {Character} character */
function factsOf(character) {
  const { zone, node, muted_until: muted, banned_until: banned, ban_reason: reason } = character;
  /** @param {string} term @param {Child} value @param {string} [tone] */
  const fact = (term, value, tone = "") => el("div", {}, el("dt", {}, term), el("dd", tone, value));
  return [
    fact("Account", character.account),
    fact("Id", String(character.id)),
    fact("Zone", el("a", { href: zoneAddress(zone) }, zone)),
    node && fact("Node", node),
    fact("Money", formatCount(character.money)),
    muted !== null && fact("Muted", formatUntil(muted), "warn"),
    banned !== null && fact("Banned", formatUntil(banned), "bad"),
    banned !== null && reason && fact("Reason", reason),
  ];
}
