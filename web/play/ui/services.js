// The mailbox, the market and the guild hall: which object is which, by the catalog.

/** @import { SeenEntity } from "/sdk/index.js" */
/** @import { Dealer } from "../controls.js" */
/** @import { Game } from "../game.js" */
/** @import { Choice } from "./popups.js" */
/** @typedef {"mail" | "market" | "guilds"} Service */

import { byId } from "./dom.js";
import { showMenu } from "./popups.js";

/** @type {[Service, string][]} */
const TITLES = [
  ["mail", "Mail"],
  ["market", "Market"],
  ["guilds", "Guild"],
];

/** @type {(game: Game, entity: SeenEntity, service: Service) => boolean} */
function offers({ catalog }, { kind, properties }, service) {
  const at = catalog[service]?.at;
  return kind === "OBJECT" && Boolean(at) && properties.class === at;
}

/** Whether the player can use it from where it stands. @type {(game: Game, service: Service) => boolean} */
export function isAtHand(game, service) {
  if (game.catalog[service]?.at === "") return true;
  const [nearest] = game.nearest((entity) => offers(game, entity, service));
  return nearest !== undefined && game.distanceTo(nearest) <= game.catalog.reach;
}

/** @type {(game: Game, dealers: Record<Service, Dealer>) => Dealer} */
export function objectDealer(game, dealers) {
  return (entity) => {
    const { entityId } = entity;
    /** @type {Choice[]} */
    const choices = TITLES.filter(([service]) => offers(game, entity, service)).map(
      ([service, title]) => [title, () => dealers[service](entity)],
    );
    if (choices.length === 0) return game.call("C_UseObjectReq", { entityId });
    // The world's scripts hear of it all the same.
    game.client.call("C_UseObjectReq", { entityId }).catch(() => {});
    return choices.length > 1 ? showMenu(byId("hotbar"), [], choices) : choices[0][1]();
  };
}
