// What hangs over a head: the name, health, a quest's mark and speech. The origin is the head's top.

import { font, INK } from "./pen.js";

/** @import { Entity } from "/sdk/index.js" */
/** @import { Pen } from "./pen.js" */

const BUBBLE_WIDTH = 130;
const BUBBLE_LINES = 3;
const BUBBLE_TEXT_SIZE = 9.5;

/** @type {(entity: Entity, isMe: boolean, isInParty: boolean) => string} */
export function colourOf({ kind, hostile }, isMe, isInParty) {
  if (isMe) return "#ffffff";
  if (kind === "PLAYER") return isInParty ? "#9cf0a8" : "#9cd4ff";
  if (hostile) return "#ff9484";
  return kind === "NPC" || kind === "VENDOR" ? "#ffe08c" : "#e8e2d0";
}

/** @type {(pen: Pen, name: string, colour: string, entity: Entity, showsHealth: boolean) => void} */
export function namePlate(pen, name, colour, { health, maxHealth, hostile }, showsHealth) {
  pen.label(colour, 9, name, 0, showsHealth ? -9 : -4);
  if (!showsHealth) return;
  pen.box("rgb(18 14 26 / 0.85)", -15, -6.5, 30, 5, 2.5);
  pen.box(hostile ? "#f05c50" : "#6cd868", -14, -5.5, 28 * Math.min(1, health / maxHealth), 3, 1.5);
}

/** @type {(pen: Pen, seconds: number) => void} */
export function questMark(pen, seconds) {
  const y = -22 + Math.sin(seconds * 4) * 2;
  pen.glow("255 214 80", 0.5, 0, y - 7, 16);
  pen.outlined(INK, () => {
    pen.polygon("#ffd650", -3, y - 16, 3, y - 16, 1.5, y - 5, -1.5, y - 5);
    pen.oval("#ffd650", 0, y, 2);
  });
}

/** Breaks speech into the lines of a bubble. @type {(pen: Pen, text: string) => string[]} */
export function bubbleLines({ context }, text) {
  context.font = font(BUBBLE_TEXT_SIZE, 500);
  const lines = [""];
  for (const word of text.match(/(?:\S\p{M}{0,4}){1,20}\s*/gu) ?? []) {
    const last = lines.length - 1;
    if (!lines[last] || context.measureText(lines[last] + word).width <= BUBBLE_WIDTH) {
      lines[last] += word;
    } else if (lines.length < BUBBLE_LINES) {
      lines.push(word);
    } else {
      lines[last] = `${lines[last].trimEnd()}…`;
      break;
    }
  }
  return lines.map((line) => line.trimEnd());
}

/** @type {(pen: Pen, lines: string[]) => void} */
export function bubble(pen, lines) {
  const { context } = pen;
  context.font = font(BUBBLE_TEXT_SIZE, 500);
  const width = Math.max(8, ...lines.map((line) => context.measureText(line).width)) + 14;
  const top = -32 - lines.length * 11.5;
  pen.outlined("rgb(42 32 48 / 0.7)", () =>
    pen.box("#fffaf0", -width / 2, top, width, -25 - top, 7),
  );
  pen.polygon("#fffaf0", -4, -26, 4, -26, 0, -19.5);
  context.textAlign = "center";
  context.fillStyle = INK;
  lines.forEach((line, index) => context.fillText(line, 0, top + 12.5 + index * 11.5));
}
