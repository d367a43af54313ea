// Chat on every channel, and the log of what happens to the player.

import { button, byId, isolate, make, phrase, titleOf } from "./dom.js";
import { showMenu } from "./popups.js";
import { reportPlayer } from "./report.js";
import { toast } from "./toasts.js";

/** @import { ChatChannel, S_InventorySnapshot } from "/sdk/index.js" */
/** @import { Game } from "../game.js" */
/** @import { Child } from "./dom.js" */
/** @typedef {{whisperTo: (name: string) => void}} Chat */

const MAX_LINES = 200;

/** The channels that a player can speak on, by their commands. @type {Record<string, ChatChannel>} */
const COMMANDS = { s: "NEARBY", z: "ZONE", g: "WORLD", p: "PARTY", w: "WHISPER" };

/** @type {(kind: string, speaker: Child[], text: string) => void} */
function addLine(kind, speaker, text) {
  const log = byId("chat-log");
  const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 30;
  const name = speaker.length > 0 && make("b", "", ...speaker, ": ");
  log.append(make("p", kind.toLowerCase(), name, isolate(text)));
  if (log.children.length > MAX_LINES) log.firstElementChild?.remove();
  if (isAtEnd) log.scrollTop = log.scrollHeight;
}

/** @type {(game: Game) => Chat} */
export function showChat(game) {
  const channel = /** @type {HTMLSelectElement} */ (byId("chat-channel"));
  const [to, text] = /** @type {HTMLInputElement[]} */ ([byId("chat-to"), byId("chat-text")]);
  for (const name of Object.values(COMMANDS))
    channel.add(new Option(titleOf(name.toLowerCase()), name));

  const tune = (/** @type {string} */ name) => {
    channel.value = name;
    to.hidden = name !== "WHISPER";
  };
  channel.addEventListener("change", () => (tune(channel.value), (to.hidden ? text : to).focus()));
  const takeCommand = () => {
    const [command, letter, name] = /^\/(?:([szgp])|w\s+(\S+))\s/.exec(text.value) ?? [];
    if (!command) return;
    tune(COMMANDS[letter ?? "w"]);
    to.value = name ?? to.value;
    text.value = text.value.slice(command.length);
  };
  // What an input method is still composing has spaces of its own, and takes Escape for itself.
  text.addEventListener(
    "input",
    (event) => /** @type {InputEvent} */ (event).isComposing || takeCommand(),
  );
  text.addEventListener("compositionend", takeCommand);
  text.addEventListener(
    "keydown",
    ({ key, isComposing }) => key === "Escape" && !isComposing && text.blur(),
  );
  addEventListener("keydown", (event) => {
    if (event.target !== document.body || (event.key !== "Enter" && event.key !== "/")) return;
    if (event.key === "Enter") event.preventDefault();
    text.focus();
  });

  byId("chat-form").addEventListener("submit", async (event) => {
    event.preventDefault();
    const line = {
      channel: /** @type {ChatChannel} */ (channel.value),
      text: text.value.trim(),
      to: to.hidden ? "" : to.value.trim(),
    };
    text.value = "";
    text.blur();
    if (!line.text) return;
    // On no channel, least of all where the accused would read it.
    const [isReport, accused] = /^\/report(?:\s+(\S+)|$)/i.exec(line.text) ?? [];
    if (isReport) return reportPlayer(game, accused, line.text.slice(isReport.length).trim());
    if (!(await game.call("C_ChatReq", line))) text.value ||= line.text;
    else if (line.channel === "WHISPER") addLine("whisper", [phrase`To ${line.to}`], line.text);
  });

  /** @type {Chat} */
  const chat = { whisperTo: (name) => (tune("WHISPER"), (to.value = name), text.focus()) };
  logNews(game, chat);
  return chat;
}

/** Another player's name, which opens what can be done about them. @type {(game: Game, chat: Chat, name: string) => HTMLElement} */
function speakerButton(game, chat, name) {
  const element = button(isolate(name), () =>
    showMenu(element, isolate(name), [
      ["Whisper", () => chat.whisperTo(name)],
      ["Report", () => reportPlayer(game, name)],
    ]),
  );
  return element;
}

/** @type {(game: Game, chat: Chat) => void} */
function logNews(game, chat) {
  const { client, mirror } = game;
  addLine("news", [], "Press H for the controls, and M to watch the protocol.");
  client.on("S_Chat", ({ channel, from, text }) => {
    const tag = channel !== "NEARBY" && `[${titleOf(channel.toLowerCase())}]${from && " "}`;
    const isOther = from !== "" && from !== mirror.me?.name && channel !== "ANNOUNCEMENT";
    addLine(channel, [tag, isOther ? speakerButton(game, chat, from) : isolate(from)], text);
    if (channel === "ANNOUNCEMENT") toast(text);
  });
  client.on("S_QuestText", ({ speaker, text }) =>
    addLine("story", speaker ? [titleOf(speaker)] : [], text),
  );

  let before = mirror.inventory;
  game.watch(
    () => [mirror.inventory],
    () => {
      const [had, has] = [holdings(before), holdings(mirror.inventory)];
      const gains = [...has]
        .filter(([id, count]) => count > (had.get(id) ?? 0))
        .map(([id, count]) => `${count - (had.get(id) ?? 0)} × ${game.templateOf(id).name}`);
      const money = mirror.inventory.money - before.money;
      if (money > 0) gains.push(money === 1 ? "1 coin" : `${money} coins`);
      if (gains.length > 0) addLine("gain", [], `You receive ${gains.join(", ")}.`);
      before = mirror.inventory;
    },
  );
}

/** How many there are of each template. @param {S_InventorySnapshot} inventory */
function holdings({ items, equipment }) {
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (const { templateId, quantity } of [...items, ...equipment]) {
    counts.set(templateId, (counts.get(templateId) ?? 0) + quantity);
  }
  return counts;
}
