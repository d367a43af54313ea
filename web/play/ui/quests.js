// The quests in progress, beside the world and in the log, and those on offer.

import { button, byId, countdown, fill, labelled, make, meter, setText } from "./dom.js";
import { tell } from "./log.js";
import { Panel } from "./panel.js";
import { confirm } from "./popups.js";
import { describe } from "./toasts.js";

/** @import { QuestOffer, S_Quest } from "/sdk/index.js" */
/** @import { Game } from "../game.js" */
/** @import { Guide } from "../guide.js" */
/** @import { Leads } from "../leads.js" */

const MAX_TRACKED = 3;
const UNCOUNTED = ["show reel", "reach_level", "kill_spawned"];

/** @type {(game: Game, quest: {title: string, quest: string}) => string} */
const titleOfQuest = (game, { title, quest }) => title || game.named(quest);

/** A quest's title, and whether it comes back. @type {(game: Game, offer: QuestOffer) => HTMLElement} */
export function offerHeading(game, offer) {
  const badge =
    offer.repeatable && make("span", "badge repeat", offer.daily ? "Daily" : "Repeatable");
  return make("h3", "", titleOfQuest(game, offer), badge && " ", badge);
}

/** @type {(game: Game, quest: S_Quest) => (HTMLElement | false)[]} */
function summaryOf(game, quest) {
  const { goal, command, count, needed, blocked, message, deadlineTick } = quest;
  const words = goal.replaceAll("_", " ");
  const isCounted = needed > 1 && !UNCOUNTED.includes(command);
  const clock = make("p", "deadline");
  clock.dataset.tick = String(deadlineTick);
  return [
    make("h3", "", titleOfQuest(game, quest)),
    make("p", "", isCounted ? `${words.replace(/ \(\d+\)$/, "")} (${count}/${needed})` : words),
    deadlineTick > 0 && clock,
    blocked !== "NONE" && make("p", "bad", describe({ code: blocked, message })),
  ];
}

/** @type {(game: Game, quest: S_Quest) => HTMLElement[]} */
function optionsOf(game, { quest, options }) {
  return options.map(({ id, text }) =>
    button(text, () => game.call("C_QuestChooseReq", { quest, option: id }), "answer"),
  );
}

/** @type {(game: Game, guide: Guide, log: Panel) => void} */
export function showTracker(game, guide, log) {
  const { client, mirror } = game;
  const entry = (/** @type {S_Quest} */ quest) => {
    const follow = () => (quest.options.length > 0 ? log.open() : guide.follow(quest));
    const card = button(summaryOf(game, quest), follow, "card quest");
    card.title = "Click to follow this quest";
    return make("div", "tracked", card, ...optionsOf(game, quest));
  };
  // What waits for an answer, or runs out, comes last: a small screen shows only that one.
  const urgency = (/** @type {S_Quest} */ { options, deadlineTick }) =>
    options.length > 0 ? 2 : Math.sign(deadlineTick);
  game.watch(
    () => [mirror.quests, game.catalog],
    () => {
      const quests = [...mirror.quests.values()].sort(
        (one, other) => urgency(one) - urgency(other),
      );
      fill(byId("tracker"), ...quests.slice(-MAX_TRACKED).map(entry));
    },
    byId("tracker"),
  );
  const clocks = /** @type {HTMLCollectionOf<HTMLElement>} */ (
    document.getElementsByClassName("deadline")
  );
  game.everyFrame(() => {
    for (const clock of clocks) {
      setText(clock, `Time left: ${countdown(game.secondsUntil(Number(clock.dataset.tick)))}`);
    }
  });
  client.on("S_Quest", (quest) => {
    const title = titleOfQuest(game, quest);
    if (quest.state === "FINISHED") tell(`Quest complete: ${title}`, "good");
    if (quest.failure)
      tell(`Quest failed: ${title}. ${describe({ message: quest.failure })}`, "bad");
  });
}

/** @type {(game: Game, guide: Guide, leads: Leads) => Panel} */
export function questPanel(game, guide, leads) {
  const { mirror } = game;
  const panel = new Panel(game, "Quests", "dialog");
  const entry = (/** @type {S_Quest} */ quest) => {
    const title = titleOfQuest(game, quest);
    const abandon = async () => {
      if (await confirm(`Abandon ${title}?`, "Abandon")) {
        game.call("C_QuestAbandonReq", { quest: quest.quest });
      }
    };
    const progress = meter("experience");
    progress.show(quest.step, quest.steps);
    const follow = button("Follow", () => (panel.close(), guide.follow(quest)), "small");
    const actions = make(
      "div",
      "stack compact",
      quest.options.length === 0 && labelled(`Follow ${title}`, follow),
      labelled(`Abandon ${title}`, button("Abandon", abandon, "small")),
    );
    const about = make(
      "div",
      "grow",
      ...summaryOf(game, quest),
      ...optionsOf(game, quest),
      progress.element,
    );
    return make("div", "row entry", about, actions);
  };
  const offerRow = (/** @type {QuestOffer} */ offer) => {
    const { quest, giver } = offer;
    const action = giver
      ? button("Go", () => (panel.close(), guide.findGiver(quest)), "small")
      : button("Accept", () => game.call("C_QuestStartReq", { quest }), "small primary");
    labelled(`${action.textContent}: ${titleOfQuest(game, offer)}`, action);
    const where =
      giver &&
      make(
        "p",
        "dim",
        [giver.name, giver.zone]
          .filter(Boolean)
          .map((name) => game.named(name))
          .join(", "),
      );
    return make("div", "row entry", make("div", "grow", offerHeading(game, offer), where), action);
  };
  /** @type {(title: string, names: string[]) => HTMLElement[]} */
  const badges = (title, names) => {
    const list = make("p", "cost", ...names.map((name) => make("span", "badge", name)));
    return names.length > 0 ? [make("p", "divider", title), list] : [];
  };
  const honours = () => {
    const { finishedQuests, achievements, skills } = mirror.sheet;
    return {
      finished: finishedQuests.map((name) => game.named(name)),
      achievements: achievements.map((name) => game.named(name)),
      skills: Object.entries(skills)
        .sort()
        .map(([name, rank]) => `${game.named(name)} ${rank}`),
    };
  };
  panel.show(
    () => [mirror.quests, leads.offers, JSON.stringify(honours())],
    () => [
      ...[...mirror.quests.values()].map(entry),
      mirror.quests.size === 0 && make("p", "dim", "You have no quest."),
      leads.offers.length > 0 && make("p", "divider", "on offer"),
      ...leads.offers.map(offerRow),
      ...Object.entries(honours()).flatMap(([title, names]) => badges(title, names)),
    ],
  );
  return panel;
}
