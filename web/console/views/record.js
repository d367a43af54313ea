// The record of what operators have done.

import { read } from "../data/api.js";
import { poll } from "../data/poll.js";
import { badge, card, el, isolate, problemLine, searchBox, setText } from "../ui/dom.js";
import { formatTime, plural } from "../ui/format.js";
import { characterLink } from "../ui/links.js";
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
  const problem = problemLine();
  const filter = searchBox("Filter the record", () => show({ actions }));
  // An erasure changes actions that are already shown.
  const showActions = liveList(body, (action) => JSON.stringify(action), actionRow);

  /** @param {{actions: Action[]}} latest */
  function show(latest) {
    actions = latest.actions;
    const wanted = filter.value.trim().toLowerCase();
    const fits = actions.filter((action) =>
      [
        action.staff ?? "",
        action.source,
        action.action,
        action.arguments,
        verdictOf(action),
        action.message,
      ].some((text) => text.toLowerCase().includes(wanted)),
    );
    showActions(fits);
    const total = `the latest ${plural(actions.length, "action")}`;
    const count = wanted ? `${fits.length} of ${total}` : total;
    setText(summary, actions.length === 0 ? "Nothing has been done yet." : count);
    setText(problem, "");
  }

  const fail = (/** @type {string} */ reason) => setText(problem, reason);
  poll({ load: () => read("actions"), show, fail, everyMs: INTERVAL_MS, signal });

  const headings = ["Time", "Who", "Action", "Arguments", "Outcome", "Message"];
  const record = card("Record", [summary, filter], problem, table(headings, body, "record"));
  return { title: "Record", element: el("div", "page", record) };
}

/** @param {Action} action */
const verdictOf = ({ ok }) => (ok ? "Done" : "Failed");

/** @param {Action} action */
function actionRow(action) {
  const element = row(
    formatTime(action.created_at),
    el("span", {}, action.staff && isolate(action.staff), el("small", "dim", action.source)),
    el("b", {}, action.action),
    el("div", "arguments", ...argumentsOf(action)),
    badge([verdictOf(action), action.ok ? "good" : "bad"]),
    el("p", "message", isolate(action.message)),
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
        const shown = key === "character" ? characterLink(text) : isolate(text);
        return el("span", {}, el("span", "dim", `${key} `), shown);
      });
  } catch {
    return [isolate(action.arguments)];
  }
}
