// The party's members, and invitations to one.

import { button, byId, fill, isolate, labelled, make, meter, phrase } from "./dom.js";
import { invite, toast } from "./toasts.js";

/** @import { Game } from "../game.js" */

/** @type {(game: Game, characterName: string) => Promise<void>} */
export async function inviteToParty(game, characterName) {
  if (await game.call("C_PartyInviteReq", { characterName })) {
    toast(phrase`You have invited ${characterName} to your party.`);
  }
}

/** @param {Game} game */
export function showParty(game) {
  const { client, mirror } = game;
  client.on("S_PartyInvitation", ({ from }) => {
    invite(phrase`${from} invites you to a party.`, () =>
      game.call("C_PartyAcceptReq", { characterName: from }),
    );
  });

  /** @type {Map<string, ReturnType<typeof meter>>} */
  const bars = new Map();
  const member = (/** @type {string} */ name, /** @type {number} */ index) => {
    const [bar, isMe] = [meter("health"), name === mirror.me?.name];
    bars.set(name, bar);
    const remove = () => game.call("C_PartyLeaveReq", { characterName: isMe ? "" : name });
    const label = isMe ? "Leave the party" : `Remove ${name}`;
    const mayRemove = isMe || mirror.party[0] === mirror.me?.name;
    const action = labelled(label, Object.assign(button("×", remove, "close"), { title: label }));
    action.disabled = !mayRemove;
    return make(
      "div",
      "row",
      make("span", index === 0 ? "grow leader" : "grow", isolate(name)),
      bar.element,
      action,
    );
  };
  game.watch(
    () => [mirror.party, mirror.me?.name],
    () => {
      bars.clear();
      byId("party").hidden = mirror.party.length === 0;
      fill(byId("party"), ...mirror.party.map(member));
    },
  );
  game.everyFrame(() => {
    if (bars.size === 0) return;
    const players = [...mirror.entities.values()].filter(({ kind }) => kind === "PLAYER");
    for (const [name, bar] of bars) {
      const seen = players.find((player) => player.name === name);
      bar.show(seen?.health ?? 0, seen?.maxHealth ?? 1, seen ? "" : "far away");
    }
  });
}
