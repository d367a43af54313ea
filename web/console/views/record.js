// The record of what operators have done.

import { read } from "../data/api.js";
import { poll } from "../data/poll.js";
import { badge, card, el, searchBox, setText } from "../ui/dom.js";
import { formatTime, plural } from "../ui/format.js";
import { characterAddress } from "../ui/links.js";
import { liveList, row, table } from "../ui/list.js";

/** @import { Action } from "../data/types.js" */
/** @import { View, Visit } from "../router.js" */

const INTERVAL_MS = 2000;

/**
 * @param {Visit} visit
 * @returns {View}
 */
export function recordView({ signal }) {
  /** @type {Action[]} */
  let actions = [];
  const [body, summary] = [el("tbody"), el("p", "dim")];
  const problem = el("p", { className: "problem", role: "alert" });
  const filter = searchBox("Filter the record", () => show({ actions }));
  const showActions = liveList(body, (/** @type {Action} */ action) => action.id, actionRow);

  /** @param {{actions: Action[]}} latest */
  function show(latest) {
    actions = latest.actions;
    const wanted = filter.value.trim().toLowerCase();
    const fits = actions.filter((action) =>
      [action.source, action.action, action.arguments, verdictOf(action), action.message].some(
        (text) => text.toLowerCase().includes(wanted),
      ),
    );
    showActions(fits);
    const total = `the latest ${plural(actions.length, "action")}`;
    const count = wanted ? `${fits.length} of ${total}` : total;
    setText(summary, actions.length === 0 ? "Nothing has been done yet." : count);
    setText(problem, "");
  }

  const fail = (/** @type {string} */ reason) => setText(problem, reason);
  poll({ load: () => read("actions"), show, fail, everyMs: INTERVAL_MS, signal });

  const headings = ["Time", "Source", "Action", "Arguments", "Outcome", "Message"];
  const record = card("Record", [summary, filter], problem, table(headings, body, "record"));
  return { title: "Record", element: el("div", "page", record) };
}

/** @param {Action} action */
const verdictOf = ({ ok }) => (ok ? "Done" : "Failed");

/** @param {Action} action */
function actionRow(action) {
  const element = row(
    formatTime(action.created_at),
    action.source,
    el("b", {}, action.action),
    el("div", "arguments", ...argumentsOf(action)),
    badge([verdictOf(action), action.ok ? "good" : "bad"]),
    el("p", "message", action.message),
  );
  return { element };
}

/** @param {Action} action */
function argumentsOf(action) {
  try {
    const given = Object.entries(JSON.parse(action.arguments) ?? {});
    return given
      .filter(([, value]) => value !== null)
      .map(([key, value]) => {
        const text = typeof value === "string" ? value : JSON.stringify(value);
        const shown = key === "character" ? el("a", { href: characterAddress(text) }, text) : text;
        return el("span", {}, el("span", "dim", `${key} `), el("bdi", {}, shown));
      });
  } catch {
    return [action.arguments];
  }
}
