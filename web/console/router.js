// Shows the view that the address names, such as `#zone?name=town&layer=1`.

import { byId, el } from "./ui/dom.js";
import { accountView } from "./views/account.js";
import { charactersView } from "./views/characters.js";
import { economyView } from "./views/economy.js";
import { overviewView } from "./views/overview.js";
import { recordView } from "./views/record.js";
import { reloadView } from "./views/reload.js";
import { reportsView } from "./views/reports.js";
import { scriptsView } from "./views/scripts.js";
import { chestsView } from "./views/society/chests.js";
import { guildsView } from "./views/society/guilds.js";
import { leaderboardsView } from "./views/society/leaderboards.js";
import { lettersView } from "./views/society/letters.js";
import { marketView } from "./views/society/market.js";
import { webhookView } from "./views/society/webhook.js";
import { staffView } from "./views/staff.js";
import { zoneView } from "./views/zone.js";

/** @import { Monitor } from "./data/monitor.js" */

/**
 * @typedef {object} Visit
 * @property {Monitor} monitor
 * @property {URLSearchParams} params
 * @property {AbortSignal} signal Ends when the operator leaves the view.
 */

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {string} title
 * @property {HTMLElement} [focus] Takes the keyboard when the view opens.
 * @property {(params: URLSearchParams) => void} [navigate] Follows new parameters in place.
 */

/** @type {Map<string, (visit: Visit) => View>} */
const VIEWS = new Map([
  ["overview", overviewView],
  ["zone", zoneView],
  ["characters", charactersView],
  ["account", accountView],
  ["reports", reportsView],
  ["economy", economyView],
  ["letters", lettersView],
  ["market", marketView],
  ["guilds", guildsView],
  ["chests", chestsView],
  ["leaderboards", leaderboardsView],
  ["webhook", webhookView],
  ["scripts", scriptsView],
  ["reload", reloadView],
  ["record", recordView],
  ["staff", staffView],
]);

/** The views that are of no use without an action. */
const NEEDS = new Map([
  ["reload", "reload"],
  ["staff", "token-create"],
]);

/** @returns {View} */
const refusedView = () => ({
  title: "Not allowed",
  element: el("p", "placeholder", "This page is for admins."),
});

/**
 * @param {Monitor} monitor
 * @param {AbortSignal} session
 */
export function followAddress(monitor, session) {
  /** @type {{name: string, view: View, visit: AbortController} | undefined} */
  let shown;

  /** @param {string} name */
  function isAllowed(name) {
    const action = NEEDS.get(name);
    return action === undefined || monitor.may(action);
  }

  function show() {
    const [wanted, query] = location.hash.slice(1).split("?");
    const name = VIEWS.has(wanted) ? wanted : "overview";
    const params = new URLSearchParams(query);
    if (shown?.name === name && shown.view.navigate) return shown.view.navigate(params);

    shown?.visit.abort();
    const visit = new AbortController();
    const create = (isAllowed(name) && VIEWS.get(name)) || refusedView;
    const view = create({ monitor, params, signal: visit.signal });
    shown = { name, view, visit };
    byId("view").replaceChildren(view.element);
    byId("view").scrollTop = 0;
    view.focus?.focus();
    document.title = `${view.title} · Zoneline console`;
    for (const link of byId("top").querySelectorAll("a")) {
      link.hidden = !isAllowed(link.hash.slice(1));
      link.ariaCurrent = link.dataset.views?.split(" ").includes(name) ? "page" : null;
    }
  }

  addEventListener("hashchange", show, { signal: session });
  session.addEventListener("abort", () => shown?.visit.abort());
  show();
}
