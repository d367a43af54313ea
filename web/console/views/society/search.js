// Narrows a page down by a name, which goes into its address.

import { el, searchBox } from "../../ui/dom.js";
import { addressOf } from "../../ui/links.js";

/**
 * The first of these that the address has, since the server heeds only one.
 * @param {URLSearchParams} params
 * @param {string[]} keys
 * @returns {Record<string, string>}
 */
export function queryOf(params, ...keys) {
  const key = keys.find((it) => params.get(it));
  return key ? { [key]: params.get(key) ?? "" } : {};
}

/**
 * @param {string} view
 * @param {Record<string, string>} query
 * @param {Record<string, string>} ways Each key that takes a name, and its label.
 */
export function nameSearch(view, query, ways) {
  const options = Object.entries(ways).map(([value, label]) =>
    el("option", { value, selected: value in query }, label),
  );
  const way = el("select", { ariaLabel: "Find by", hidden: options.length === 1 }, ...options);
  const name = searchBox("Whole name", () => {});
  name.value = query[way.value] ?? "";
  const form = el(
    "form",
    { className: "row", role: "search" },
    way,
    name,
    el("button", {}, "Find"),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    const typed = name.value.trim();
    location.hash = addressOf(view, typed ? { [way.value]: typed } : {});
  };
  return form;
}
