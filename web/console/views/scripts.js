// What each script costs, and its latest errors.

import { ask, inputField } from "../commands/dialog.js";
import { command, read } from "../data/api.js";
import { poll } from "../data/poll.js";
import { button, card, el, isolate, problemLine, setText } from "../ui/dom.js";
import { formatCount, formatTime } from "../ui/format.js";
import { liveList, row, table } from "../ui/list.js";

/** @import { ScriptCost, ScriptError } from "../data/types.js" */
/** @import { View, Visit } from "../router.js" */

const INTERVAL_MS = 2000;
const EXPLANATION =
  "Since each node started, over all layers. A step is a call, a return or a turn of a loop.";

const callCommand = () =>
  ask({
    title: "Call a command",
    explanation: "A script of the world answers it, with server.on_call.",
    verb: "Call",
    fields: [
      inputField("Name", { name: "name", required: true }),
      inputField("Argument", { name: "argument" }),
    ],
    send: ({ name, argument }) => command("call", { name, argument }),
  });

/** @param {ScriptError} error */
const placeOf = ({ script, line }) => (line === null ? script : `${script}:${line}`);

/** @param {ScriptCost} first */
function costRow({ script }) {
  const cells = [el("span"), el("span"), el("span"), el("span")];
  /** @param {ScriptCost} cost */
  const update = ({ calls, steps, errors }) =>
    [calls, steps, Math.round(steps / (calls || 1)), errors].forEach((count, index) =>
      setText(cells[index], formatCount(count)),
    );
  return { element: row(el("b", {}, isolate(script)), ...cells), update };
}

/** @param {ScriptError} first */
function errorEntry(first) {
  const [about, text] = [el("p", "dim"), el("pre", "problem")];
  /** @param {ScriptError} error */
  const update = ({ at, zone, count, message, traceback }) => {
    const where = zone === null ? "" : `, in ${zone}`;
    setText(about, `${formatCount(count)} in all. The last was at ${formatTime(at)}${where}.`);
    setText(text, `${message}\n${traceback}`.trim());
  };
  return { element: el("div", {}, el("h3", {}, isolate(placeOf(first))), about, text), update };
}

/**
 * @param {Visit} visit
 * @returns {View}
 */
export function scriptsView({ monitor, signal }) {
  const [body, entries, problem] = [el("tbody"), el("div", "stack"), problemLine()];
  const [noScripts, noErrors] = [el("p"), el("p")];
  const list = table(["Script", "Calls", "Steps", "Steps a call", "Errors"], body, "costs");
  list.hidden = true;
  const showCosts = liveList(body, ({ script }) => script, costRow);
  const showErrors = liveList(entries, placeOf, errorEntry);
  poll({
    load: () => read("scripts"),
    show: ({ scripts, errors }) => {
      showCosts(scripts);
      showErrors(errors);
      list.hidden = scripts.length === 0;
      setText(noScripts, scripts.length === 0 ? "No script has run." : "");
      setText(noErrors, errors.length === 0 ? "No script has failed." : "");
      setText(problem, "");
    },
    fail: (reason) => setText(problem, reason),
    everyMs: INTERVAL_MS,
    signal,
  });
  const actions = monitor.may("call") ? [button("Call a command", callCommand, "primary")] : [];
  const costs = card("Scripts", actions, el("p", "dim", EXPLANATION), problem, list, noScripts);
  const errors = card("Errors", [], entries, noErrors);
  return { title: "Scripts", element: el("div", "page staff", costs, errors) };
}
