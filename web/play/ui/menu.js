// The buttons and keys that open panels.

import { button, byId, fill, icon, labelled, make } from "./dom.js";
import { closeTopPanel } from "./panel.js";
import { closeMenu, confirm, withTooltip } from "./popups.js";

/** @import { Aiming } from "../aiming.js" */
/** @import { Controls } from "../controls.js" */
/** @import { Game } from "../game.js" */
/** @import { Panel } from "./panel.js" */

/** @type {(game: Game, controls: Controls, aiming: Aiming, entries: {panel: Panel, icon: string, key: string}[]) => void} */
export function showMenu(game, controls, aiming, entries) {
  const buttons = entries.map(({ panel, icon: picture, key }) => {
    const element = button([icon(picture), make("kbd", "", key)], () => panel.toggle(), "slot");
    element.dataset.repeats = "";
    controls.bind(key, () => panel.toggle());
    game.watch(
      () => [panel.isOpen],
      () => element.setAttribute("aria-pressed", String(panel.isOpen)),
    );
    return withTooltip(labelled(panel.title, element), () => [panel.title]);
  });
  const logOut = async () => (await confirm("Leave the game?", "Log out")) && game.client.close();
  const exit = withTooltip(labelled("Log out", button(icon("door"), logOut, "slot")), () => [
    "Log out",
  ]);
  fill(byId("menu"), ...buttons, exit);
  controls.bind(
    "Escape",
    () => closeMenu() || aiming.cancel() || closeTopPanel() || (game.target = undefined),
  );
}
