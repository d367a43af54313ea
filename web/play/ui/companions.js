// The frames of the player's pet, with its orders, and of those whom the player escorts.

import { lookOf } from "../world/looks.js";
import { effectRow } from "./conditions.js";
import { button, byId, fill, labelled, make, meter } from "./dom.js";
import { toast } from "./toasts.js";
import { portrait } from "./units.js";

/** @import { SeenEntity } from "/sdk/index.js" */
/** @import { Abilities } from "../abilities.js" */
/** @import { Game } from "../game.js" */

/** @type {(game: Game, abilities: Abilities) => void} */
export function showCompanions(game, abilities) {
  /** @type {Map<SeenEntity, ReturnType<typeof meter>>} */
  const bars = new Map();
  /** @type {SeenEntity | undefined} */
  let pet;
  const [orders, effects] = [petOrders(game, abilities), effectRow(game, () => pet)];

  const frame = (/** @type {SeenEntity} */ entity) => {
    const [name, health, isPet] = [game.entityName(entity), meter("health"), entity === pet];
    bars.set(entity, health);
    const face = button(portrait(lookOf(entity)), () => (game.target = entity), "bare");
    const heading = make("h3", "", name, !isPet && make("span", "dim", " · escort"));
    const about = make("div", "grow", heading, health.element, isPet && effects);
    return make(
      "div",
      "card unit companion",
      labelled(`Target ${name}`, face),
      about,
      isPet && orders,
    );
  };
  game.watch(
    () => [game.catalog, ...game.companions()],
    () => {
      bars.clear();
      pet = game.companions().find(({ status }) => !status?.escort);
      fill(byId("companions"), ...game.companions().map(frame));
    },
  );
  game.everyFrame(() => {
    for (const [{ health, maxHealth }, bar] of bars)
      bar.show(health, maxHealth, `${health} / ${maxHealth}`);
  });
}

/** @type {(game: Game, abilities: Abilities) => HTMLElement} */
function petOrders(game, abilities) {
  const attack = () => {
    const enemy = abilities.enemy();
    if (enemy) game.call("C_PetReq", { attack: enemy.entityId });
  };
  const heel = async () =>
    (await game.call("C_PetReq", { heel: true })) && toast("Your pet keeps out of fights.");
  const assist = async () =>
    (await game.call("C_PetReq", { assist: true })) && toast("Your pet joins your fights.");
  return make(
    "div",
    "row even orders",
    button("Attack", attack, "small"),
    button("Heel", heel, "small"),
    button("Assist", assist, "small"),
    button("Dismiss", () => game.call("C_PetReq", { dismiss: true }), "small"),
  );
}
