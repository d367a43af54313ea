// For a player with no guild: joining one, or founding one.

import { coins, make, phrase } from "../dom.js";
import { note, section } from "../inquiry.js";
import { tell } from "../log.js";
import { isAtHand } from "../services.js";
import { isShown, live } from "../tabs.js";
import { nameForm, personButton, personRow } from "./people.js";

/** @import { Game } from "../../game.js" */
/** @import { Panel } from "../panel.js" */
/** @import { Membership } from "./guild.js" */

/** @type {(game: Game, panel: Panel, own: Membership) => HTMLElement} */
export function joiningView(game, panel, own) {
  const join = async (/** @type {string} */ name) => {
    if (!(await game.call("C_GuildAcceptReq", { name }))) return false;
    const guild = await game.call("C_GuildReq");
    if (guild?.name === "") tell(phrase`You have applied to ${name}.`);
    return true;
  };
  const invitationRow = (/** @type {string} */ name) =>
    personRow(
      name,
      [],
      personButton("Join", name, () => join(name)),
    );
  const invitations = live(
    panel,
    () => [own.guild],
    () => section("invitations", own.guild?.invitations.map(invitationRow) ?? []),
  );
  const founding = nameForm("Name of the new guild", [
    "Found",
    (name) => game.operate("C_GuildCreateReq", { name }),
  ]);
  const terms = live(
    panel,
    () => [game.catalog, founding.hidden],
    () => {
      const { at = "", fee = 0, maxMembers = 0 } = game.catalog.guilds ?? {};
      return [
        note("It costs ", coins(fee), `, and takes up to ${maxMembers} members.`),
        founding.hidden && note(`Go to the ${game.named(at)} to found one.`),
      ];
    },
  );
  game.watch(
    () => (isShown(terms) ? [isAtHand(game, "guilds")] : []),
    () => (founding.hidden = !isAtHand(game, "guilds")),
  );
  return make(
    "div",
    "stack",
    invitations,
    make("p", "divider", "join a guild"),
    nameForm("Guild to join", ["Join or apply", join]),
    make("p", "divider", "found a guild"),
    founding,
    terms,
  );
}
