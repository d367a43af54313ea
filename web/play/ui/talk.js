// What NPCs say, what the player can answer, and the quests that they offer.

import { button, byId, fill, icon, make } from "./dom.js";
import { Panel } from "./panel.js";
import { offerHeading } from "./quests.js";

/** @import { Choice, QuestOffer, S_Talk, SeenEntity } from "/sdk/index.js" */
/** @import { Dealer } from "../controls.js" */
/** @import { Game } from "../game.js" */

const SPEECH_MS = 10_000;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let speechTimer;
let hasQuestSpoken = false;

/** @type {(speaker: string, text: string) => void} */
function speak(speaker, text) {
  const box = byId("speech");
  fill(box, speaker !== "" && make("h2", "", speaker), make("p", speaker ? "" : "narration", text));
  box.hidden = false;
  clearTimeout(speechTimer);
  speechTimer = setTimeout(() => (box.hidden = true), SPEECH_MS);
}

/** @param {Game} game */
export function showSpeech(game) {
  byId("speech").addEventListener("click", () => (byId("speech").hidden = true));
  game.client.on("S_QuestText", ({ speaker, text }) => {
    hasQuestSpoken = true;
    speak(game.named(speaker), text);
  });
}

/** @type {(game: Game) => Dealer} */
export function talkDealer(game) {
  const panel = new Panel(game, "Talk", "dialog");
  /** @type {{npc: SeenEntity, talk: S_Talk} | undefined} */
  let meeting;

  /** @type {(npc: SeenEntity, talk: S_Talk | undefined) => void} */
  const hear = (npc, talk) => {
    if (talk && talk.offers.length + talk.answers.length > 0) {
      meeting = { npc, talk };
      panel.open(game.entityName(npc));
      return;
    }
    panel.close();
    if (talk?.greeting && !hasQuestSpoken) speak(game.entityName(npc), talk.greeting);
  };
  /** @type {(npc: SeenEntity, answer: Choice) => HTMLElement} */
  const answerButton = (npc, { id, text }) => {
    const answer = async () => {
      // The next line may have an answer of the same id, so this one is given only once.
      panel.close();
      if (!(await game.approach(npc))) return;
      hasQuestSpoken = false;
      const talk = await game.call("C_AnswerReq", { entityId: npc.entityId, answer: id });
      if (talk?.greeting) hear(npc, talk);
    };
    return button(text, answer, "answer");
  };
  /** @type {(npc: SeenEntity, offer: QuestOffer) => HTMLElement} */
  const offerRow = (npc, offer) => {
    const accept = async () => {
      panel.close();
      // The giver may have walked on.
      if (await game.approach(npc)) game.call("C_QuestStartReq", { quest: offer.quest });
    };
    const name = make("div", "grow", offerHeading(game, offer));
    return make("div", "row entry", icon("scroll"), name, button("Accept", accept, "primary"));
  };
  panel.show(
    () => [meeting],
    () => {
      if (!meeting) return [];
      const { npc, talk } = meeting;
      return [
        make("p", "narration", talk.greeting),
        ...talk.answers.map((answer) => answerButton(npc, answer)),
        ...talk.offers.map((offer) => offerRow(npc, offer)),
      ];
    },
  );
  game.everyFrame(
    () => meeting && game.distanceTo(meeting.npc) > game.catalog.reach * 3 && panel.close(),
  );

  return async (npc) => {
    hasQuestSpoken = false;
    hear(npc, await game.call("C_TalkReq", { entityId: npc.entityId }));
  };
}
