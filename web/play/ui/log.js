// The lines above the chat's input.

import { byId, isolate, make } from "./dom.js";
import { toast } from "./toasts.js";

/** @import { Child } from "./dom.js" */

const MAX_LINES = 200;

/** @type {(kind: string, speaker: Child[], text: string | Node) => void} */
export function addLine(kind, speaker, text) {
  const log = byId("chat-log");
  const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 30;
  const name = speaker.length > 0 && make("b", "", ...speaker, ": ");
  log.append(make("p", kind.toLowerCase(), name, typeof text === "string" ? isolate(text) : text));
  if (log.children.length > MAX_LINES) log.firstElementChild?.remove();
  if (isAtEnd) log.scrollTop = log.scrollHeight;
}

/** A toast that also stays in the log, for what a player must not miss. @type {typeof toast} */
export function tell(text, tone = "") {
  toast(text, tone);
  addLine(tone || "news", [], typeof text === "string" ? text : text.cloneNode(true));
}
