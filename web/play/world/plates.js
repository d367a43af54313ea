// What hangs over a head: the name, health, a cast, a quest's mark and speech. The origin is the
// head's top, and each bar and caption moves it up, so that they pile.

import { font, INK } from "./pen.js";

/** @import { Mirror, SeenEntity } from "/sdk/index.js" */
/** @import { Mark } from "../leads.js" */
/** @import { Pen } from "./pen.js" */

const BUBBLE_WIDTH = 130;
const BUBBLE_LINES = 3;
const BUBBLE_TEXT_SIZE = 9.5;

/** @type {Record<Mark, string>} */
export const MARK_RGB = { goal: "255 214 80", offer: "255 214 80", repeat: "110 200 255" };

/** @type {(mirror: Mirror, entity: SeenEntity) => string} */
export function colourOf(mirror, entity) {
  const { kind, name, status } = entity;
  if (entity === mirror.me) return "#ffffff";
  if (mirror.isEnemy(entity)) return "#ff9484";
  if (kind === "PLAYER") return mirror.party.includes(name) ? "#9cf0a8" : "#9cd4ff";
  if (status?.owner) return status.owner === mirror.me?.entityId ? "#9cf0a8" : "#9cd4ff";
  return kind === "NPC" || kind === "VENDOR" ? "#ffe08c" : "#e8e2d0";
}

/** @type {(pen: Pen, colour: string, share: number) => void} */
export function bar(pen, colour, share) {
  pen.box("rgb(18 14 26 / 0.85)", -15, -6.5, 30, 5, 2.5);
  pen.box(colour, -14, -5.5, 28 * Math.min(1, share), 3, 1.5);
  pen.context.translate(0, -5);
}

/** @type {(pen: Pen, text: string, colour: string, size: number) => void} */
export function caption(pen, text, colour, size) {
  pen.label(colour, size, text, 0, -4);
  pen.context.translate(0, -size - 2);
}

/** A giver has `!`, and a goal `?`. @type {(pen: Pen, mark: Mark, seconds: number) => void} */
export function questMark(pen, mark, seconds) {
  const y = -7 + Math.sin(seconds * 4) * 2;
  pen.glow(MARK_RGB[mark], 0.5, 0, y - 8, 16);
  pen.label(`rgb(${MARK_RGB[mark]})`, 22, mark === "goal" ? "?" : "!", 0, y);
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
