// Shows messages as they pass, for people who are learning the protocol.

import { button, isolate, make } from "./dom.js";
import { Panel } from "./panel.js";

/** @import { Frame } from "/sdk/index.js" */
/** @import { Game } from "../game.js" */
/** @typedef {{frame: Frame, direction: "sent" | "received"}} Passage */

const MAX_MESSAGES = 150;
const MAX_PREVIEW_CHARACTERS = 160;
const SECRET = /password|token|ticket|attemptId/i;
const CONSTANT_TRAFFIC =
  /^(S_WorldUpdate|C_PingReq|S_PingRes|C_SteerInput|S_LagProbe|C_LagEchoInput)$/;

/** Hides secrets, and leaves out what is unset. @type {(key: string, value: unknown) => unknown} */
function presentable(key, value) {
  if (value instanceof Uint8Array)
    value = Array.from(value, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const isUnset = !value || value === "NONE" || (Array.isArray(value) && value.length === 0);
  if (isUnset && !/^\d+$/.test(key)) return undefined;
  return SECRET.test(key) ? "••••••••" : value;
}

export class Inspector {
  /** Those that are not on the screen yet. @type {Passage[]} */
  #unshown = [];
  #showsMovement = false;
  #isPaused = false;

  /** @type {(frame: Frame, direction: Passage["direction"]) => void} */
  note(frame, direction) {
    if (this.#isPaused || (!this.#showsMovement && CONSTANT_TRAFFIC.test(frame.type))) return;
    if (this.#unshown.push({ frame, direction }) > MAX_MESSAGES) this.#unshown.shift();
  }

  /** @param {Game} game */
  panel(game) {
    const panel = new Panel(game, "Messages", "inspector");
    const list = make("div", "messages");
    /** @type {(label: string, change: (isOn: boolean) => void) => HTMLElement} */
    const option = (label, change) => {
      const box = Object.assign(make("input", ""), { type: "checkbox" });
      box.addEventListener("change", () => (change(box.checked), box.blur()));
      return make("label", "row", box, label);
    };
    const options = [
      option("Movement and pings", (isOn) => (this.#showsMovement = isOn)),
      option("Pause", (isOn) => (this.#isPaused = isOn)),
    ];
    const clear = button("Clear", () => list.replaceChildren(), "small");
    panel.body.append(make("div", "row", ...options, make("span", "grow"), clear), list);
    game.everyFrame(() => {
      if (!panel.isOpen || this.#unshown.length === 0) return;
      const isAtEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 30;
      list.append(...this.#unshown.splice(0).map(row));
      while (list.children.length > MAX_MESSAGES) list.firstElementChild?.remove();
      if (isAtEnd) list.scrollTop = list.scrollHeight;
    });
    return panel;
  }
}

/** @param {Passage} passage */
function row({ frame: { type, id, body }, direction }) {
  const name = make("b", direction, `${direction === "sent" ? "→" : "←"} ${type}`);
  const preview = JSON.stringify(body, presentable).slice(0, MAX_PREVIEW_CHARACTERS);
  const summary = make(
    "summary",
    "",
    name,
    id > 0 && ` #${id}`,
    make("span", "dim", " ", isolate(preview)),
  );
  const details = make("details", "", summary);
  const unfold = () => details.append(make("pre", "", JSON.stringify(body, presentable, 2)));
  details.addEventListener("toggle", unfold, { once: true });
  return details;
}
