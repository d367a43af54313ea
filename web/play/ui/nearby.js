// The world as a list, which also makes the game playable without a pointer.

import { lookOf } from "../world/looks.js";
import { button, icon, isolate, labelled, make, nameInput } from "./dom.js";
import { Panel } from "./panel.js";
import { inviteToParty } from "./party.js";
import { playerActions, portrait } from "./units.js";

/** @import { EntityKind, SeenEntity } from "/sdk/index.js" */
/** @import { Controls } from "../controls.js" */
/** @import { Game } from "../game.js" */
/** @import { Leads, Mark } from "../leads.js" */
/** @import { Chat } from "./chat.js" */

const MAX_LISTED = 24;

/** In the order of the list. @type {Partial<Record<EntityKind, string>>} */
const VERBS = {
  PLAYER: "",
  LOOT: "Open",
  NPC: "Talk",
  VENDOR: "Shop",
  BANK: "Open",
  CHEST: "Open",
  NODE: "Gather",
  OBJECT: "Use",
};

/** @type {(game: Game, controls: Controls, chat: Chat, leads: Leads) => Panel} */
export function nearbyPanel(game, controls, chat, leads) {
  const panel = new Panel(game, "Nearby", "dialog");
  const rank = (/** @type {SeenEntity} */ entity) =>
    game.mirror.isEnemy(entity)
      ? Object.keys(VERBS).length
      : Object.keys(VERBS).indexOf(entity.kind);
  // Not by distance, or the rows would move under the pointer.
  const listed = () =>
    game
      .nearest(({ kind }) => kind in VERBS)
      .slice(0, MAX_LISTED)
      .sort((one, other) => rank(one) - rank(other) || one.entityId - other.entityId);

  const entityRow = (/** @type {SeenEntity} */ entity) => {
    const isPlayer = entity.kind === "PLAYER";
    const [name, isEnemy] = [game.entityName(entity), game.mirror.isEnemy(entity)];
    const isPet = entity.status?.owner && !entity.status.escort;
    const verb = isEnemy ? "Attack" : isPet ? "Target" : VERBS[entity.kind];
    const actions = [
      ...(verb ? [button(verb, () => controls.engage(entity), "small")] : []),
      ...(isPlayer ? playerActions(game, chat, entity) : []),
    ];
    for (const action of actions) labelled(`${action.textContent}: ${name}`, action);
    const [face, heading] = [
      portrait(lookOf(entity)),
      make("h3", "grow", isolate(name), badgeOf(leads.markOf(entity))),
    ];
    if (!isPlayer) return make("div", "row entry", face, heading, ...actions);
    const about = make("div", "grow", heading, make("div", "row even", ...actions));
    return make("div", "row entry", face, about);
  };
  const portalRow = (/** @type {string} */ zone) => {
    const travel = button("Travel", () => game.act({ usePortal: zone }), "small");
    const name = game.named(zone);
    return make(
      "div",
      "row entry",
      icon("door"),
      make("h3", "grow", name, leads.passesThrough(zone) && badgeOf("goal")),
      labelled(`Travel: ${name}`, travel),
    );
  };

  const list = make("div", "stack compact");
  panel.body.append(list, inviteForm(game));
  panel.show(
    () => [
      game.mirror.zone,
      game.catalog,
      leads.all,
      ...listed().flatMap((it) => [it, game.mirror.isEnemy(it)]),
    ],
    () => [
      ...listed().map(entityRow),
      ...[...new Set(game.mirror.zone.portals.map(({ zone }) => zone))].map(portalRow),
    ],
    list,
  );
  return panel;
}

/** What the mark over its head says. @param {Mark | undefined} mark */
function badgeOf(mark) {
  return mark && make("span", `badge ${mark}`, mark === "goal" ? "Goal" : "Quest");
}

/** @param {Game} game */
function inviteForm(game) {
  const name = nameInput("Name to invite", "Anyone online");
  const form = make("form", "row", name, make("button", "", "Invite to party"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    inviteToParty(game, name.value.trim());
    form.reset();
    name.blur();
  });
  return form;
}
