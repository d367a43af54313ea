// The world as a list, which also makes the game playable without a pointer.

import { lookOf } from "../world/looks.js";
import { button, icon, isolate, labelled, make, nameInput, titleOf } from "./dom.js";
import { Panel } from "./panel.js";
import { inviteToParty } from "./party.js";
import { playerActions, portrait } from "./units.js";

/** @import { EntityKind, SeenEntity } from "/sdk/index.js" */
/** @import { Controls } from "../controls.js" */
/** @import { Game } from "../game.js" */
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

/** @type {(game: Game, controls: Controls, chat: Chat) => Panel} */
export function nearbyPanel(game, controls, chat) {
  const panel = new Panel(game, "Nearby", "dialog");
  const rank = (/** @type {SeenEntity} */ { kind, hostile }) =>
    hostile ? Object.keys(VERBS).length : Object.keys(VERBS).indexOf(kind);
  // Not by distance, or the rows would move under the pointer.
  const listed = () =>
    game
      .nearest(({ kind }) => kind in VERBS)
      .slice(0, MAX_LISTED)
      .sort((one, other) => rank(one) - rank(other) || one.entityId - other.entityId);

  const entityRow = (/** @type {SeenEntity} */ entity) => {
    const isPlayer = entity.kind === "PLAYER";
    const name = isPlayer ? entity.name : titleOf(entity.name || "loot");
    const verb = entity.hostile ? "Attack" : VERBS[entity.kind];
    const actions = isPlayer
      ? playerActions(game, chat, entity)
      : [button(verb, () => controls.engage(entity), "small")];
    for (const action of actions) labelled(`${action.textContent}: ${name}`, action);
    const [face, heading] = [portrait(lookOf(entity)), make("h3", "grow", isolate(name))];
    if (!isPlayer) return make("div", "row entry", face, heading, ...actions);
    const about = make("div", "grow", heading, make("div", "row even", ...actions));
    return make("div", "row entry", face, about);
  };
  const portalRow = (/** @type {string} */ zone) => {
    const travel = button("Travel", () => game.act({ usePortal: zone }), "small");
    const name = titleOf(zone);
    return make(
      "div",
      "row entry",
      icon("door"),
      make("h3", "grow", name),
      labelled(`Travel: ${name}`, travel),
    );
  };

  const list = make("div", "stack compact");
  panel.body.append(list, inviteForm(game));
  panel.show(
    () => [game.mirror.zone, ...listed()],
    () => [
      ...listed().map(entityRow),
      ...[...new Set(game.mirror.zone.portals.map(({ zone }) => zone))].map(portalRow),
    ],
    list,
  );
  return panel;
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
