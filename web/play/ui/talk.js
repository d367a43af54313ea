// What NPCs say, and the quests that they offer.

import { button, byId, fill, icon, make, titleOf } from "./dom.js";
import { Panel } from "./panel.js";

/** @import { QuestOffer, S_Talk, SeenEntity } from "/sdk/index.js" */
/** @import { Dealer } from "../controls.js" */
/** @import { Game } from "../game.js" */

const SPEECH_MS = 10_000;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let speechTimer;
let hasQuestSpoken = false;

/** @type {(speaker: string, text: string) => void} */
function speak(speaker, text) {
  const box = byId("speech");
  fill(
    box,
    speaker !== "" && make("h2", "", titleOf(speaker)),
    make("p", speaker ? "" : "narration", text),
  );
  box.hidden = false;
  clearTimeout(speechTimer);
  speechTimer = setTimeout(() => (box.hidden = true), SPEECH_MS);
}

/** @param {Game} game */
export function showSpeech(game) {
  byId("speech").addEventListener("click", () => (byId("speech").hidden = true));
  game.client.on("S_QuestText", ({ speaker, text }) => {
    hasQuestSpoken = true;
    speak(speaker, text);
  });
}

/** @type {(game: Game) => Dealer} */
export function talkDealer(game) {
  const panel = new Panel(game, "Talk", "dialog");
  /** @type {{npc: SeenEntity, talk: S_Talk} | undefined} */
  let meeting;

  /** @type {(npc: SeenEntity, offer: QuestOffer) => HTMLElement} */
  const offerRow = (npc, { quest, title }) => {
    const accept = async () => {
      panel.close();
      // The giver may have walked on.
      if (await game.approach(npc)) game.call("C_QuestStartReq", { quest });
    };
    const name = make("h3", "grow", title || titleOf(quest));
    return make("div", "row entry", icon("scroll"), name, button("Accept", accept, "primary"));
  };
  panel.show(
    () => [meeting],
    () => {
      if (!meeting) return [];
      const { npc, talk } = meeting;
      return [
        make("p", "narration", talk.greeting),
        ...talk.offers.map((offer) => offerRow(npc, offer)),
      ];
    },
  );
  game.everyFrame(
    () => meeting && game.distanceTo(meeting.npc) > game.catalog.reach * 3 && panel.close(),
  );

  return async (npc) => {
    hasQuestSpoken = false;
    const talk = await game.call("C_TalkReq", { entityId: npc.entityId });
    if (talk && talk.offers.length > 0) {
      meeting = { npc, talk };
      panel.open(titleOf(npc.name));
    } else if (talk?.greeting && !hasQuestSpoken) {
      speak(npc.name, talk.greeting);
    }
  };
}
