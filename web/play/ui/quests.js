// The quests in progress: beside the world, and in the log.

import { use } from "./bag.js";
import { button, byId, fill, make, meter, titleOf } from "./dom.js";
import { Panel } from "./panel.js";
import { confirm } from "./popups.js";
import { describe, toast } from "./toasts.js";

/** @import { S_Quest } from "/sdk/index.js" */
/** @import { Controls } from "../controls.js" */
/** @import { Game } from "../game.js" */
/** @typedef {{controls: Controls, bag: Panel, craft: Panel}} Guides */

const MAX_TRACKED = 3;

const titleOfQuest = (/** @type {S_Quest} */ { title, quest }) => title || titleOf(quest);

/** @param {S_Quest} quest */
function goalOf({ goal, command, count, needed, blocked, message }) {
  const words = goal.replaceAll("_", " ");
  const isCounted = needed > 1 && !["show reel", "reach_level", "kill_spawned"].includes(command);
  return [
    make("p", "", isCounted ? `${words.replace(/ \(\d+\)$/, "")} (${count}/${needed})` : words),
    blocked !== "NONE" && make("p", "bad", describe({ code: blocked, message })),
  ];
}

/** @type {(game: Game, guides: Guides) => void} */
export function showTracker(game, guides) {
  const entry = (/** @type {S_Quest} */ quest) => {
    const parts = [make("h3", "", titleOfQuest(quest)), ...goalOf(quest)];
    const element = button(parts, () => pursue(game, guides, quest), "card quest");
    element.title = "Click to follow this quest";
    return element;
  };
  game.watch(
    () => [game.mirror.quests],
    () => fill(byId("tracker"), ...[...game.mirror.quests.values()].slice(-MAX_TRACKED).map(entry)),
  );
  game.client.on("S_Quest", (quest) => {
    if (quest.state === "FINISHED") toast(`Quest complete: ${titleOfQuest(quest)}`, "good");
  });
}

/** Takes the obvious next step towards a quest's goal. @type {(game: Game, guides: Guides, quest: S_Quest) => unknown} */
function pursue(game, { controls, bag, craft }, { command, zone, place, subject, templateId }) {
  const here = game.mirror.zone;
  if (zone && zone !== here.zone) {
    const hasPortal = here.portals.some((portal) => portal.zone === zone);
    return hasPortal
      ? game.act({ usePortal: zone })
      : toast(`No portal here leads to ${titleOf(zone)}.`);
  }
  if (place) return controls.walkTo(place);
  if (command === "craft") return craft.open();
  if (command === "equip") return bag.open();
  const item = game.mirror.inventory.items.find((item) => item.templateId === templateId);
  if (command === "use" && item) return use(game, item);
  const [entity] = game.nearest(({ kind, name }) =>
    command === "gather" ? kind === "NODE" : kind === "NPC" && name === subject,
  );
  return entity ? controls.engage(entity) : toast("Nothing in sight helps with that. Look around.");
}

/** @param {Game} game */
export function questPanel(game) {
  const { mirror } = game;
  const panel = new Panel(game, "Quests", "dialog");
  const entry = (/** @type {S_Quest} */ quest) => {
    const abandon = async () => {
      if (await confirm(`Abandon ${titleOfQuest(quest)}?`, "Abandon")) {
        game.call("C_QuestAbandonReq", { quest: quest.quest });
      }
    };
    const progress = meter("experience");
    progress.show(quest.step, quest.steps);
    const about = make(
      "div",
      "grow",
      make("h3", "", titleOfQuest(quest)),
      ...goalOf(quest),
      progress.element,
    );
    return make("div", "row entry", about, button("Abandon", abandon));
  };
  /** @type {(title: string, names: string[]) => HTMLElement[]} */
  const badges = (title, names) => {
    const list = make("p", "cost", ...names.map((name) => make("span", "badge", titleOf(name))));
    return names.length > 0 ? [make("p", "divider", title), list] : [];
  };
  panel.show(
    () => [mirror.quests, mirror.sheet],
    () => [
      ...[...mirror.quests.values()].map(entry),
      mirror.quests.size === 0 &&
        make("p", "dim", "You have no quest. Talk to people to find one."),
      ...badges("finished", mirror.sheet.finishedQuests),
      ...badges("achievements", mirror.sheet.achievements),
      ...badges(
        "skills",
        Object.entries(mirror.sheet.skills).map((skill) => skill.join(" ")),
      ),
    ],
  );
  return panel;
}
