// The list of controls.

import { make } from "./dom.js";
import { Panel } from "./panel.js";

const CONTROLS = [
  ["Click", "Walk, fight, talk, open or gather"],
  ["W A S D", "Walk"],
  ["E", "Talk to or open what is nearest"],
  ["1 to 9", "Attack, use an item, cast a spell"],
  ["Right click", "Use or equip an item"],
  ["Shift-drag", "Split a stack"],
  ["Enter", "Chat"],
  ["/s /z /g /p", "Speak nearby, to the zone, world or party"],
  ["/w Name", "Whisper"],
  ["/report", "Report a player, or click their name in the chat"],
  ["Esc", "Close a panel"],
];

/** @param {import("../game.js").Game} game */
export function helpPanel(game) {
  const panel = new Panel(game, "Help", "dialog");
  const rows = CONTROLS.flatMap(([key, effect]) => [
    make("dt", "", make("kbd", "", key)),
    make("dd", "", effect),
  ]);
  const tip = "To play with a second hero, open this page in another window.";
  panel.body.append(make("dl", "keys", ...rows), make("p", "dim", tip));
  return panel;
}
