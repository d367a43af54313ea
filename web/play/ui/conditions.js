// The parts of a frame that show a status: its effects, and its cast.

import { effectLook } from "../world/spell-looks.js";
import { byId, countdown, fill, icon, labelled, make, meter, setText } from "./dom.js";
import { addLine } from "./log.js";
import { showMenu, withTooltip } from "./popups.js";
import { describe } from "./toasts.js";

/** @import { Casting, Effect, EffectKind, SeenEntity } from "/sdk/index.js" */
/** @import { Game } from "../game.js" */

const INTERRUPTION_MS = 1200;

/** @type {Partial<Record<EffectKind, string>>} */
const KINDS = { STUN: "Stunned", ROOT: "Rooted", SILENCE: "Silenced" };

/** @param {Effect} effect */
function meaningOf({ kind, harmful, amount }) {
  if (kind === "SHIELD") return `Absorbs ${amount} more`;
  if (kind === "OVER_TIME") return harmful ? "Damage over time" : "Healing over time";
  return KINDS[kind] ?? (harmful ? "Weakened" : "Strengthened");
}

/** A row of icons, each with its stacks and its time left. @type {(game: Game, who: () => SeenEntity | undefined) => HTMLElement} */
export function effectRow(game, who) {
  const row = make("div", "effects");
  /** @type {[HTMLElement, Effect][]} */
  let clocks = [];
  const chip = (/** @type {Effect} */ effect) => {
    const { name, stacks, harmful } = effect;
    const [look, clock] = [effectLook(effect), make("span", "")];
    const title = game.named(name) + (stacks > 1 ? ` × ${stacks}` : "");
    const count = stacks > 1 && make("b", "", `${stacks}`);
    const element = make(
      "div",
      harmful ? "effect harmful" : "effect",
      icon(look.icon, `rgb(${look.rgb})`),
      count,
      clock,
    );
    const explain = () => [make("h3", "", title), make("p", "", meaningOf(effect))];
    element.role = "img";
    element.addEventListener("click", () => showMenu(element, explain(), []));
    clocks.push([clock, effect]);
    return withTooltip(labelled(`${title}: ${meaningOf(effect)}`, element), explain);
  };
  game.watch(
    () => [who()?.status, game.catalog],
    () => {
      clocks = [];
      fill(row, ...(who()?.status?.effects ?? []).map(chip));
    },
  );
  game.everyFrame(() => {
    for (const [clock, { endTick }] of clocks)
      setText(clock, countdown(game.secondsUntil(endTick)));
  });
  return row;
}

/** How much of its time has passed, from 0 to 1. @type {(game: Game, casting: Casting) => number} */
export function progressOf({ client }, { startTick, endTick }) {
  return Math.max(0, Math.min(1, (client.serverTick - startTick) / (endTick - startTick || 1)));
}

/**
 * Fills for a cast, drains for a channel, and stays a moment after an interruption.
 * @type {(game: Game, who: () => SeenEntity | undefined) => HTMLElement}
 */
export function castBar(game, who) {
  const bar = meter("cast");
  let broken = { caster: 0, until: 0 };
  game.client.on("S_CastInterrupted", ({ caster }) => {
    if (caster === who()?.entityId) broken = { caster, until: performance.now() + INTERRUPTION_MS };
  });
  game.everyFrame((now) => {
    const casting = who()?.status?.casting;
    const isBroken = !casting && broken.caster === who()?.entityId && now < broken.until;
    bar.element.hidden = !casting && !isBroken;
    bar.element.classList.toggle("broken", isBroken);
    bar.element.classList.toggle("channel", Boolean(casting?.channelled));
    if (isBroken) bar.show(1, 1, "Interrupted");
    if (!casting) return;
    const [progress, left] = [progressOf(game, casting), game.secondsUntil(casting.endTick)];
    const caption = `${game.named(casting.spell)} · ${left.toFixed(1)}`;
    bar.show(casting.channelled ? 1 - progress : progress, 1, caption);
  });
  return bar.element;
}

/** @param {Game} game */
export function showOwnCast(game) {
  const { client, mirror } = game;
  byId("casting").append(castBar(game, () => mirror.me));
  client.on("S_CastInterrupted", (news) => {
    if (news.caster !== mirror.me?.entityId) return;
    addLine(
      "bad",
      [],
      `${game.named(news.spell)} was interrupted. ${describe({ message: news.message })}`,
    );
  });
}
