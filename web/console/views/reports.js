// Players' reports, each with the chat that the server saw.

import { ban, closeReport, kick, mute } from "../commands/character.js";
import { read } from "../data/api.js";
import { poll } from "../data/poll.js";
import { button, card, el, isolate, phrase, problemLine, setText } from "../ui/dom.js";
import { formatClock, formatCount, formatTime } from "../ui/format.js";
import { accountAddress, characterLink, zoneAddress } from "../ui/links.js";
import { liveList } from "../ui/list.js";

/** @import { ChatLine, Report } from "../data/types.js" */
/** @import { View, Visit } from "../router.js" */

/** @typedef {Report & {chat: ChatLine[]}} WholeReport */

const INTERVAL_MS = 5000;
/** The server gives no more than these. */
const MAX_REPORTS = 200;

/**
 * @param {Visit} visit
 * @returns {View}
 */
export function reportsView({ monitor, params, signal }) {
  const state = params.get("state") === "closed" ? "closed" : "open";
  const only = params.get("id");
  const [list, summary, problem] = [el("div", "stack"), el("p", "dim"), problemLine()];

  /** @param {string} action @param {string} label @param {() => Promise<unknown>} run @param {string} style */
  const offer = (action, label, run, style) =>
    monitor.may(action) && button(label, () => run().then(refresh), style);

  /** @param {WholeReport} report */
  function reportCard(report) {
    const { id, reporter, accused, zone, chat } = report;
    const isOpen = report.closed_at === null;
    const remedies = accused
      ? [
          el("a", { href: accountAddress(accused) }, "Account and sanctions"),
          offer("mute", "Mute", () => mute(accused), "danger"),
          offer("kick", "Kick", () => kick(accused), "danger"),
          offer("ban", "Ban", () => ban(accused), "danger"),
        ]
      : [];
    const place = el("a", { href: zoneAddress(zone) }, zone);
    const lines = chat.map((line) => chatLine(line, accused));
    const element = card(
      `Report ${id}`,
      [el("time", {}, formatTime(report.created_at))],
      el("p", {}, phrase`${characterLink(reporter)} reports ${characterLink(accused)} in ${place}`),
      el("blockquote", "message", isolate(report.text)),
      lines.length > 0
        ? el("div", "transcript", el("ul", { ariaLabel: "Chat" }, ...lines))
        : el("p", "dim", "The server saw no chat."),
      !isOpen && verdictOf(report),
      el(
        "footer",
        "heading",
        ...remedies,
        isOpen && offer("close-report", "Close report", () => closeReport(report), "primary"),
      ),
    );
    return { element };
  }

  // A rename or an erasure changes a report that is already shown.
  const showReports = liveList(list, (report) => JSON.stringify(report), reportCard);
  const refresh = poll({
    load: () => read("reports", { state }),
    show: ({ open, reports }) => {
      const shown = reports.filter(({ id }) => only === null || `${id}` === only);
      showReports(shown);
      setText(problem, "");
      if (only === null) setText(summary, summarise(state, open, reports.length));
      else setText(summary, shown.length > 0 ? "" : `Report ${only} is not in this list.`);
    },
    fail: (reason) => setText(problem, reason),
    everyMs: INTERVAL_MS,
    signal,
  });

  const tabs = ["Open", "Closed"].map((label) => {
    const ariaCurrent = label.toLowerCase() === state && only === null ? "page" : null;
    return el("a", { href: `#reports?state=${label.toLowerCase()}`, ariaCurrent }, label);
  });
  const states = el("nav", { className: "tabs", ariaLabel: "State" }, ...tabs);
  const heading = el("header", "heading", el("h1", {}, "Reports"), states, summary);
  return { title: "Reports", element: el("div", "page reports", heading, problem, list) };
}

/** Who closed a report, and why. @param {Report} report */
export function verdictOf({ closed_at: time, closed_by: staff, note }) {
  const closing = phrase`Closed by ${staff ?? "staff"} at ${formatTime(time ?? 0)}`;
  return el("p", "message", el("span", "dim", closing, note && ": "), note && isolate(note));
}

/**
 * @param {"open" | "closed"} state
 * @param {number} open
 * @param {number} listed
 */
function summarise(state, open, listed) {
  if (listed === 0) return state === "open" ? "No report is waiting." : "None has been closed.";
  if (state === "closed") return listed >= MAX_REPORTS ? `The latest ${listed}` : "";
  const order = open > listed ? `the oldest ${listed} shown` : "the oldest first";
  return `${formatCount(open)} waiting, ${order}`;
}

/**
 * @param {ChatLine} line
 * @param {string | null} accused
 */
function chatLine({ at, channel, from, to, text }, accused) {
  return el(
    "li",
    from === accused ? "accused" : "",
    el("time", { title: formatTime(at) }, formatClock(at)),
    el("span", "dim", channel),
    el("b", {}, to ? phrase`${from} to ${to}` : isolate(from)),
    el("p", "message", isolate(text)),
  );
}
