// Signing in and out, and the frame around the views.

import { announce } from "./commands/world.js";
import { hasToken, onTokenRefused, setToken } from "./data/api.js";
import { Monitor } from "./data/monitor.js";
import { followAddress } from "./router.js";
import { byId, el, fill, isolate, setBadge, setText } from "./ui/dom.js";
import { formatClock, formatCount, plural } from "./ui/format.js";
import { showMaintenanceBanner } from "./views/maintenance.js";

const tokenInput = /** @type {HTMLInputElement} */ (byId("token"));
let session = new AbortController();

/** @param {string} [problem] */
function signOut(problem = "") {
  session.abort();
  setToken("");
  closeDialogs();
  byId("view").replaceChildren();
  byId("toasts").replaceChildren();
  byId("console").hidden = true;
  byId("sign-in").hidden = false;
  setText(byId("sign-in-problem"), problem);
  document.title = "Zoneline console";
  tokenInput.select();
}

function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

function signIn() {
  session.abort();
  closeDialogs();
  session = new AbortController();
  const { signal } = session;
  const monitor = new Monitor();
  let isOpen = false;
  monitor.run(signal, () => {
    if (!monitor.updatedAt) {
      byId("console").hidden = true;
      byId("sign-in").hidden = false;
      return setText(byId("sign-in-problem"), `${monitor.problem} Trying again…`);
    }
    showConnection(monitor);
    if (isOpen) return;
    isOpen = true;
    tokenInput.value = "";
    byId("sign-in").hidden = true;
    byId("console").hidden = false;
    showFrame(monitor, signal);
    followAddress(monitor, signal);
  });
}

/**
 * @param {Monitor} monitor
 * @param {AbortSignal} signal
 */
function showFrame(monitor, signal) {
  const { name, role } = monitor.staff;
  fill(byId("who"), el("b", {}, isolate(name)), " ", el("span", "dim", role));
  byId("announce").hidden = !monitor.may("announce");
  showMaintenanceBanner(monitor, signal);
  monitor.watch(signal, () => {
    const { open_reports: open } = monitor.status;
    setText(byId("open-reports"), open > 0 ? formatCount(open) : "");
  });
}

/** @param {Monitor} monitor */
function showConnection({ problem, updatedAt, world }) {
  const players = plural(world.at(-1)?.players ?? 0, "player");
  setBadge(byId("pulse"), problem ? ["No contact", "bad"] : [`Live · ${players}`, "good"]);
  const outage = `${problem} The figures are from ${formatClock(updatedAt)}. Trying again…`;
  setText(byId("outage"), problem && outage);
  byId("view").classList.toggle("stale", problem !== "");
}

/** Whether the address had a token, which then leaves it. */
function takeTokenFromAddress() {
  const [, encoded] = /^#token=(.*)$/.exec(location.hash) ?? [];
  if (encoded === undefined) return false;
  history.replaceState(null, "", location.pathname);
  // In a token, + and & are themselves.
  const query = `token=${encoded.replace(/[+&]/g, encodeURIComponent)}`;
  setToken(new URLSearchParams(query).get("token") ?? "");
  return true;
}

onTokenRefused(() => signOut("The server refused this token."));
byId("sign-out").addEventListener("click", () => signOut());
byId("announce").addEventListener("click", announce);
byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  setText(byId("sign-in-problem"), "");
  setToken(tokenInput.value.trim());
  signIn();
});
addEventListener("hashchange", () => takeTokenFromAddress() && signIn());

takeTokenFromAddress();
if (hasToken()) signIn();
else signOut();
