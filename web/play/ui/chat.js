// Chat on every channel, and its commands.

import { button, byId, isolate, make, phrase, titleOf } from "./dom.js";
import { addLine, tell } from "./log.js";
import { inviteToParty } from "./party.js";
import { showMenu } from "./popups.js";
import { reportPlayer } from "./report.js";
import { setStanding } from "./social/friends.js";
import { toast } from "./toasts.js";

/** @import { ChatChannel } from "/sdk/index.js" */
/** @import { Game } from "../game.js" */
/** @typedef {{whisperTo: (name: string) => void}} Chat */

/** The channels that a player can speak on, with their commands. @type {[ChatChannel, string[]][]} */
const CHANNELS = [
  ["NEARBY", ["s", "say"]],
  ["ZONE", ["z", "zone"]],
  ["WORLD", ["g", "world"]],
  ["PARTY", ["p", "party"]],
  ["GUILD", ["gu", "guild"]],
  ["WHISPER", ["w", "whisper", "t", "tell", "msg"]],
];
/** East Asian keyboards type a wide slash. */
const COMMAND = /^\s*[/／](\S*)(\s*)(.*)$/s;

/** @type {(game: Game) => Chat} */
export function showChat(game) {
  const box = new ChatBox(game);
  const { client, mirror } = game;
  addLine("news", [], "Press H for the controls, and M to watch the protocol.");
  client.on("S_Chat", ({ channel, from, text }) => {
    const tag = channel !== "NEARBY" && `[${titleOf(channel.toLowerCase())}]${from && " "}`;
    const isOther = from !== "" && from !== mirror.me?.name && channel !== "ANNOUNCEMENT";
    addLine(channel, [tag, isOther ? speakerButton(game, box, from) : isolate(from)], text);
    if (channel === "ANNOUNCEMENT") toast(text);
  });
  client.on("S_QuestText", ({ speaker, text }) =>
    addLine("story", speaker ? [game.named(speaker)] : [], text),
  );
  return box;
}

class ChatBox {
  #game;
  #channel = /** @type {HTMLSelectElement} */ (byId("chat-channel"));
  #to = /** @type {HTMLInputElement} */ (byId("chat-to"));
  #text = /** @type {HTMLInputElement} */ (byId("chat-text"));

  /** @param {Game} game */
  constructor(game) {
    this.#game = game;
    const [channel, to, text] = [this.#channel, this.#to, this.#text];
    for (const [name] of CHANNELS) channel.add(new Option(titleOf(name.toLowerCase()), name));
    const guild = channel.options[CHANNELS.findIndex(([name]) => name === "GUILD")];
    game.watch(
      () => [game.catalog],
      () => (guild.hidden = guild.disabled = !game.catalog.guilds),
    );
    channel.addEventListener("change", () => {
      this.#tune(channel.value);
      (to.hidden ? text : to).focus();
    });
    // What an input method is still composing has spaces of its own, and takes Escape for itself.
    text.addEventListener(
      "input",
      (event) => /** @type {InputEvent} */ (event).isComposing || this.#takeChannel(text.value),
    );
    text.addEventListener("compositionend", () => this.#takeChannel(text.value));
    text.addEventListener(
      "keydown",
      ({ key, isComposing }) => key === "Escape" && !isComposing && text.blur(),
    );
    addEventListener("keydown", (event) => {
      if (event.target !== document.body || (event.key !== "Enter" && event.key !== "/")) return;
      if (event.key === "Enter") event.preventDefault();
      this.#focus();
    });
    byId("chat-toggle").addEventListener(
      "click",
      () => byId("chat").classList.toggle("open") && text.focus(),
    );
    byId("chat-form").addEventListener("submit", (event) => (event.preventDefault(), this.#send()));
  }

  /** @param {string} name */
  whisperTo(name) {
    this.#tune("WHISPER");
    this.#to.value = name;
    this.#focus();
  }

  #focus() {
    byId("chat").classList.add("open");
    this.#text.focus();
  }

  /** @param {string} channel */
  #tune(channel) {
    this.#channel.value = channel;
    this.#to.hidden = channel !== "WHISPER";
  }

  /** Takes a channel's command off the input, once a space has ended it. @param {string} typed */
  #takeChannel(typed) {
    const [, command, space, rest] = COMMAND.exec(typed) ?? [];
    const [channel] = (space && CHANNELS.find(([, names]) => names.includes(plain(command)))) || [];
    if (!channel) return;
    const [addressee, name] = channel === "WHISPER" ? (/^(\S+)\s/.exec(rest) ?? []) : [""];
    if (addressee === undefined) return;
    this.#tune(channel);
    this.#to.value = name ?? this.#to.value;
    this.#text.value = rest.slice(addressee.length);
  }

  async #send() {
    const [game, input] = [this.#game, this.#text];
    this.#takeChannel(`${input.value} `);
    const text = input.value.trim();
    input.value = "";
    input.blur();
    if (!text) return;
    const [, command, , rest] = COMMAND.exec(text) ?? [];
    if (command !== undefined) return this.#obey(plain(command), rest);
    const channel = /** @type {ChatChannel} */ (this.#channel.value);
    const to = this.#to.hidden ? "" : this.#to.value.trim();
    if (!(await game.call("C_ChatReq", { channel, text, to }))) input.value ||= text;
    else if (channel === "WHISPER") addLine("whisper", [phrase`To ${to}`], text);
  }

  /** A line that starts with a slash is never said: it may be meant for one reader. @type {(command: string, rest: string) => void} */
  #obey(command, rest) {
    const [name] = rest.split(/\s/, 1);
    if (command === "report") reportPlayer(this.#game, name, rest.slice(name.length).trim());
    else if (command === "invite" && name) inviteToParty(this.#game, name);
    else
      tell(
        phrase`Not sent: ${`/${command}`} is unknown, or lacks a name. Help lists the commands.`,
        "bad",
      );
  }
}

/** @param {string} command */
function plain(command) {
  return command.normalize("NFKC").toLowerCase();
}

/** Another player's name, which opens what can be done about them. @type {(game: Game, chat: Chat, name: string) => HTMLElement} */
function speakerButton(game, chat, name) {
  const element = button(isolate(name), () =>
    showMenu(
      element,
      [make("h3", "", isolate(name))],
      [
        ["Whisper", () => chat.whisperTo(name)],
        ["Add friend", () => setStanding(game, name, "FRIEND")],
        ["Block", () => setStanding(game, name, "BLOCKED")],
        ["Report", () => reportPlayer(game, name)],
      ],
    ),
  );
  return element;
}
