// Where the player is, and what befalls them or their connection.

import { noteRename } from "../session.js";
import { button, byId, make, phrase } from "./dom.js";
import { describe, toast, toastProblem } from "./toasts.js";

/** @import { Game } from "../game.js" */

/** @param {Game} game */
export function showStatus(game) {
  const { client, mirror } = game;
  showWhereabouts(game);

  client.on("S_Error", toastProblem);
  client.on("S_TransferRefused", toastProblem);
  client.on("S_ActionEnded", (end) => {
    // A fight that ends because its target is gone needs no explaining.
    if (!["NONE", "NO_SUCH_ENTITY", "DEAD"].includes(end.code)) toastProblem(end);
  });
  client.on("S_Notice", ({ kind, source, name, amount }) => {
    if (source !== mirror.me?.entityId) return;
    if (kind === "LEVEL") toast(`You have reached level ${amount}.`, "good");
    if (kind === "ACHIEVEMENT") toast(`Achievement: ${game.named(name)}`, "good");
  });

  let known = mirror.me?.name ?? "";
  client.on("S_ZoneEntered", ({ you }) => {
    if (!you || you.name === known) return;
    toast(phrase`Your name is now ${you.name}.`);
    noteRename(known, you.name);
    known = you.name;
  });

  const death = verdict("You have fallen", "Rise again, at full health.", "Respawn", () =>
    game.call("C_RespawnReq"),
  );
  game.watch(
    () => [mirror.me?.health === 0],
    () => (death.hidden = mirror.me?.health !== 0),
  );

  client.on("reconnecting", () => (byId("banner").hidden = false));
  client.on("resumed", () => {
    byId("banner").hidden = true;
    toast("Reconnected.", "good");
  });
  client.on("closed", (reason) => {
    if (reason.code === "CLOSED") return location.reload();
    byId("banner").hidden = true;
    verdict("Disconnected", describe(reason), "Back to the start", () =>
      location.reload(),
    ).classList.add("final");
  });
}

/** @type {(heading: string, text: string, verb: string, run: () => unknown) => HTMLElement} */
function verdict(heading, text, verb, run) {
  const parts = [make("h1", "", heading), make("p", "", text), button(verb, run, "primary large")];
  return document.body.appendChild(make("div", "verdict", ...parts));
}

/** @param {Game} game */
function showWhereabouts(game) {
  const { client, mirror } = game;
  game.watch(
    () => [mirror.zone, game.catalog],
    () => {
      const { zone, pvp } = mirror.zone;
      byId("zone-name").textContent = game.named(zone) + (pvp ? " (PvP)" : "");
    },
  );
  const line = () => {
    const { x, y, z } = mirror.me
      ? mirror.positionOf(mirror.me, client.serverTick)
      : { x: 0, y: 0, z: 0 };
    const place = [Math.floor(x), Math.floor(y), ...(mirror.zone.isLevel ? [Math.round(z)] : [])];
    return `${place.join(", ")} · ${Math.round(client.roundTripMs)} ms`;
  };
  game.watch(
    () => [line()],
    () => (byId("whereabouts").textContent = line()),
  );
}
