// The frames of the player and of the target.

import { lookOf } from "../world/looks.js";
import { Pen } from "../world/pen.js";
import { castBar, effectRow } from "./conditions.js";
import { button, byId, fill, isolate, make, meter } from "./dom.js";
import { gearOf } from "./items.js";
import { inviteToParty } from "./party.js";
import { reportPlayer } from "./report.js";
import { tradeWith } from "./trade.js";

/** @import { SeenEntity } from "/sdk/index.js" */
/** @import { Game } from "../game.js" */
/** @import { Look } from "../world/looks.js" */
/** @import { Chat } from "./chat.js" */

const PORTRAIT_PIXELS = 112;

/** @param {Look} look */
export function portrait({ art, height, girth }) {
  const pen = Pen.offscreen(PORTRAIT_PIXELS, PORTRAIT_PIXELS);
  const isUpright = height > girth * 4;
  const scale = PORTRAIT_PIXELS / (isUpright ? 36 : Math.max(height, girth * 2.2) + 14);
  const middle = isUpright ? height - 16 : height / 2;
  pen.place(PORTRAIT_PIXELS / 2, PORTRAIT_PIXELS / 2 + middle * scale, scale);
  art(pen, { stride: 0, swing: 0, view: "front", seconds: 0 });
  pen.canvas.className = "portrait";
  return pen.canvas;
}

/** What the player can do with another. @type {(game: Game, chat: Chat, other: SeenEntity) => HTMLElement[]} */
export function playerActions(game, chat, other) {
  return [
    button("Trade", () => tradeWith(game, other), "small"),
    button("Invite", () => inviteToParty(game, other.name), "small"),
    button("Whisper", () => chat.whisperTo(other.name), "small"),
    button("Report", () => reportPlayer(game, other.name), "small"),
  ];
}

/** @type {(game: Game, chat: Chat) => void} */
export function showUnits(game, chat) {
  showPlayer(game);
  const [frame, health] = [byId("target"), meter("health")];
  const [effects, cast] = [effectRow(game, () => game.target), castBar(game, () => game.target)];
  const isEnemy = () => game.target !== undefined && game.mirror.isEnemy(game.target);
  game.watch(
    () => [game.target, game.target?.status?.faction, isEnemy(), game.catalog],
    () => {
      const { target } = game;
      frame.hidden = !target;
      if (!target) return;
      const isPlayer = target.kind === "PLAYER";
      health.element.classList.toggle("hostile", isEnemy());
      const faction = target.status?.faction;
      const about = make(
        "div",
        "grow",
        make("h2", "", isolate(game.entityName(target))),
        faction && make("p", isEnemy() ? "faction bad" : "faction dim", game.named(faction)),
        (isPlayer || target.kind === "NPC") && health.element,
        cast,
        effects,
        isPlayer && make("div", "row even", ...playerActions(game, chat, target)),
      );
      fill(frame, portrait(lookOf(target)), about);
    },
  );
  game.watch(
    () => [game.target?.health, game.target?.maxHealth],
    () => game.target && showAmount(health, game.target.health, game.target.maxHealth),
  );
}

/** @type {(bar: ReturnType<typeof meter>, value: number, most: number) => void} */
function showAmount(bar, value, most) {
  bar.show(value, most, `${value} / ${most}`);
}

/** @param {Game} game */
function showPlayer(game) {
  const { mirror } = game;
  const [health, mana, experience] = ["health", "mana", "experience"].map(meter);
  const [face, level, name] = [make("div", "face"), make("b", "rank"), make("h2", "")];
  const effects = effectRow(game, () => mirror.me);
  const dismount = button("Dismount", () => game.call("C_DismountReq"), "small dismount");
  game.watch(
    () => [mirror.me?.status?.mount],
    () => (dismount.hidden = !mirror.me?.status?.mount),
  );
  fill(
    byId("player"),
    face,
    make("div", "grow", name, health.element, mana.element, experience.element, effects, dismount),
  );
  game.watch(
    () => [mirror.me?.name],
    () => fill(name, isolate(mirror.me?.name ?? "")),
  );
  game.watch(
    () => [mirror.inventory, game.catalog, mirror.me?.name],
    () => mirror.me && fill(face, portrait(lookOf(mirror.me, gearOf(game))), level),
  );
  game.watch(
    () => [mirror.me?.health, mirror.me?.maxHealth, mirror.sheet],
    () => {
      const { me, sheet } = mirror;
      showAmount(health, me?.health ?? 0, me?.maxHealth ?? 0);
      showAmount(mana, sheet.mana, sheet.stats.mana ?? 0);
      mana.element.hidden = !sheet.stats.mana;
      experience.show(sheet.experience, sheet.nextLevelExperience);
      experience.element.title = `Experience: ${sheet.experience} / ${sheet.nextLevelExperience}`;
      level.textContent = String(sheet.level);
    },
  );
}
