// Short messages at the top of the screen, and invitations that want an answer.

import { button, byId, make } from "./dom.js";

const MAX_TOASTS = 4;
const TOAST_MS = 4000;
const MAX_INVITATIONS = 3;
const INVITATION_MS = 45_000;

/** Where the server's own words would not tell a player what to do. @type {Record<string, string>} */
const ADVICE = {
  REVISION_MISMATCH: "Your bag has just changed. Try again.",
  TIMEOUT: "The server has not answered. That may still happen.",
  INTERRUPTED: "The connection broke. Try again.",
  PRICE_CHANGED: "The price has just changed. Nothing was paid.",
  DISCONNECTED: "The server cannot be reached.",
  RESUME_EXPIRED: "Your session has ended. Enter the game again.",
  LOGGED_IN_ELSEWHERE: "This character has entered the game somewhere else.",
};

/** @param {unknown} problem An error, or a message with a code. */
export function describe(problem) {
  const { code = "", message = "" } = /** @type {{code?: string, message?: string}} */ (problem);
  // An operator wrote these, and a full stop would spoil an address at the end.
  if (message && (code === "MAINTENANCE" || code === "CLIENT_TOO_OLD")) return message;
  const text = ADVICE[code] ?? (message || code.toLowerCase().replaceAll("_", " "));
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? "" : ".");
}

/** @type {(text: string | Node, tone?: "" | "good" | "bad") => void} */
export function toast(text, tone = "") {
  const [list, element] = [byId("toasts"), make("p", `card toast ${tone}`, text)];
  [...list.children].find(({ textContent }) => textContent === element.textContent)?.remove();
  list.append(element);
  if (list.children.length > MAX_TOASTS) list.firstElementChild?.remove();
  setTimeout(() => element.remove(), TOAST_MS);
}

/** @type {(problem: unknown) => undefined} */
export function toastProblem(problem) {
  toast(describe(problem), "bad");
}

/**
 * @param {HTMLElement} text
 * @param {() => unknown} accept
 * @param {() => unknown} [decline]
 */
export function invite(text, accept, decline) {
  const list = byId("invitations");
  const answer = (/** @type {(() => unknown) | undefined} */ run) => () => (card.remove(), run?.());
  /** @type {HTMLElement} */
  const card = make(
    "div",
    "card row invitation",
    text,
    button("Accept", answer(accept), "primary"),
    button("Decline", answer(decline)),
  );
  [...list.children]
    .find(({ firstChild }) => firstChild?.textContent === text.textContent)
    ?.remove();
  list.append(card);
  if (list.children.length > MAX_INVITATIONS) list.firstElementChild?.remove();
  setTimeout(() => card.remove(), INVITATION_MS);
  return card;
}
