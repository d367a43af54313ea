// Chat on every channel, and the log of what happens to the player.

import { byId, make, titleOf } from "./dom.js";
import { toast } from "./toasts.js";

/** @import { ChatChannel, S_InventorySnapshot } from "/sdk/index.js" */
/** @import { Game } from "../game.js" */
/** @typedef {{whisperTo: (name: string) => void}} Chat */

const MAX_LINES = 200;

/** The channels that a player can speak on, by their commands. @type {Record<string, ChatChannel>} */
const COMMANDS = { s: "NEARBY", z: "ZONE", g: "WORLD", p: "PARTY", w: "WHISPER" };

/** @type {(kind: string, speaker: string, text: string) => void} */
function addLine(kind, speaker, text) {
  const log = byId("chat-log");
  const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 30;
  const name = speaker !== "" && make("b", "", `${speaker}: `);
  log.append(make("p", kind.toLowerCase(), name, make("bdi", "", text)));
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
  text.addEventListener("input", () => {
    const [command, letter, name] = /^\/(?:([szgp])|w (\w+)) /.exec(text.value) ?? [];
    if (!command) return;
    tune(COMMANDS[letter ?? "w"]);
    to.value = name ?? to.value;
    text.value = text.value.slice(command.length);
  });
  text.addEventListener("keydown", ({ key }) => key === "Escape" && text.blur());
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
      to: to.hidden ? "" : to.value,
    };
    text.value = "";
    text.blur();
    if (!line.text) return;
    if (!(await game.call("C_ChatReq", line))) text.value ||= line.text;
    else if (line.channel === "WHISPER") addLine("whisper", `To ${line.to}`, line.text);
  });

  logNews(game);
  return { whisperTo: (name) => (tune("WHISPER"), (to.value = name), text.focus()) };
}

/** @param {Game} game */
function logNews(game) {
  const { client, mirror } = game;
  addLine("news", "", "Press H for the controls, and M to watch the protocol.");
  client.on("S_Chat", ({ channel, from, text }) => {
    const tag = channel === "NEARBY" ? "" : `[${titleOf(channel.toLowerCase())}] `;
    addLine(channel, (tag + from).trim(), text);
    if (channel === "ANNOUNCEMENT") toast(text);
  });
  client.on("S_QuestText", ({ speaker, text }) => addLine("story", titleOf(speaker), text));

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
      if (gains.length > 0) addLine("gain", "", `You receive ${gains.join(", ")}.`);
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
