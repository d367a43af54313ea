// What was made and destroyed each day, by reason.

import { read } from "../data/api.js";
import { poll } from "../data/poll.js";
import { card, el, fill, problemLine, setText } from "../ui/dom.js";
import { formatCount } from "../ui/format.js";
import { row, table } from "../ui/list.js";
import { flowCards } from "./flows.js";

/** @import { Economy } from "../data/types.js" */
/** @import { View, Visit } from "../router.js" */

const INTERVAL_MS = 30_000;
const PERIODS = ["14", "30", "90"];

/** @param {string} of @param {string} days */
const addressOf = (of, days) => `#economy?${new URLSearchParams({ of, days })}`;

/**
 * @param {Visit} visit
 * @returns {View}
 */
export function economyView({ params, signal }) {
  let [query, shown] = [queryOf(params), ""];
  /** @type {Map<number, string> | undefined} */
  let names;
  const nameOf = (/** @type {number} */ id) => names?.get(id) ?? `Item ${id}`;
  const [subject, period] = [
    el("select", { ariaLabel: "Of" }),
    el("select", { ariaLabel: "Period" }),
  ];
  subject.onchange = period.onchange = () =>
    (location.hash = addressOf(subject.value, period.value));
  const [problem, figures] = [problemLine(), el("div", "economy")];

  /** An address may name a period or a template that is not on offer. */
  function showChoices() {
    const templates = [...(names ?? [])].map(([id, name]) => [`${id}`, `${name} (${id})`]);
    const subjects = new Map([
      ["money", "Money"],
      ["items", "All items"],
    ]);
    for (const [id, label] of templates) subjects.set(id, label);
    if (!subjects.has(query.of)) subjects.set(query.of, `Item ${query.of}`);
    fill(subject, ...[...subjects].map(([value, label]) => el("option", { value }, label)));
    const periods = [...new Set([...PERIODS, query.days])];
    fill(period, ...periods.map((value) => el("option", { value }, `${value} days`)));
    [subject.value, period.value] = [query.of, query.days];
  }

  /** @param {Economy} economy */
  function mostMade({ templates }) {
    const rows = templates.map(({ id, made, destroyed }) =>
      row(
        el("a", { href: addressOf(`${id}`, query.days) }, nameOf(id)),
        formatCount(made),
        formatCount(destroyed),
      ),
    );
    const list = table(
      ["Item", "Made", "Destroyed"],
      el("tbody", {}, ...rows),
      "figures most-made",
    );
    return rows.length > 0 && card("Items most made", [], list);
  }

  const refresh = poll({
    load: async () => {
      if (!names) {
        names = new Map((await read("templates")).templates.map(({ id, name }) => [id, name]));
        showChoices();
      }
      return read("economy", query);
    },
    show: (economy) => {
      setText(problem, "");
      if (JSON.stringify(economy) === shown) return;
      shown = JSON.stringify(economy);
      fill(figures, ...flowCards(economy), mostMade(economy));
    },
    fail: (reason) => setText(problem, reason),
    everyMs: INTERVAL_MS,
    signal,
  });
  showChoices();

  /** @param {URLSearchParams} latest */
  function navigate(latest) {
    [query, shown] = [queryOf(latest), ""];
    showChoices();
    fill(figures);
    refresh();
  }

  const note = el("p", "dim", "Days are in UTC. Today is not over.");
  const heading = el("header", "heading", el("h1", {}, "Economy"), subject, period, note);
  return { title: "Economy", element: el("div", "page", heading, problem, figures), navigate };
}

/** @param {URLSearchParams} params */
const queryOf = (params) => ({ of: params.get("of") ?? "money", days: params.get("days") ?? "30" });
