// Plays the clip of a `show reel` step: a camera flight under titles. Then it tells the server.

import { button, fill, make, phrase } from "./dom.js";

/** @import { S_Quest } from "/sdk/index.js" */
/** @import { Game } from "../game.js" */
/** @import { Scene } from "../world/scene.js" */

const CAPTION_MS = 2800;
const FLIGHT_TILES = 8;
const REPORT_RETRY_MS = 2000;

/** @type {(game: Game, scene: Scene) => void} */
export function playReels(game, scene) {
  /** The step that was shown last, which the server may repeat before it has the report. */
  let shown = "";
  let isBusy = false;
  game.everyFrame(async () => {
    if (isBusy || !scene.land) return;
    const quest = [...game.mirror.quests.values()].find(({ command }) => command === "show reel");
    if (!quest) return;
    isBusy = true;
    const step = `${quest.quest} ${quest.step}`;
    if (step !== shown) await play(scene, captionsOf(game, quest));
    shown = step;
    // A report that was lost is sent again, for as long as the quest waits for it.
    await game.client.call("C_ReelPlayedReq", { reel: quest.needed }).catch(() => {});
    setTimeout(() => (isBusy = false), REPORT_RETRY_MS);
  });
}

/** @type {(game: Game, quest: S_Quest) => (string | Node)[][]} */
function captionsOf(game, { title, quest, step, steps }) {
  const { mirror } = game;
  const [name, place] = [title || game.named(quest), game.named(mirror.zone.zone)];
  const hero = mirror.me?.name ?? "";
  if (step === steps - 1) return [[name, phrase`${place} will remember ${hero}.`]];
  if (mirror.sheet.finishedQuests.length > 0 || step > 0) return [[name, place]];
  return [
    [place, phrase`Welcome, ${hero}.`],
    [name, "Click or use W A S D to walk. Click your quest to follow it."],
  ];
}

/** @type {(scene: Scene, captions: (string | Node)[][]) => Promise<void>} */
function play(scene, captions) {
  const [start, length] = [performance.now(), captions.length * CAPTION_MS];
  const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;
  let [isSkipped, showing] = [false, -1];
  const titles = make("div", "titles");
  const screen = make(
    "div",
    "reel",
    titles,
    button("Skip", () => (isSkipped = true)),
  );
  const skipOnEscape = (/** @type {KeyboardEvent} */ { key }) => (isSkipped ||= key === "Escape");
  addEventListener("keydown", skipOnEscape);
  document.body.append(screen);
  document.body.classList.add("watching");
  return new Promise((resolve) => {
    requestAnimationFrame(function frame(now) {
      const progress = isSkipped ? 1 : Math.min(1, Math.max(0, now - start) / length);
      const distance = isCalm ? 0 : FLIGHT_TILES * (0.5 + Math.cos(progress * Math.PI) / 2);
      scene.pan = { x: -distance * Math.cos(progress * 2.5), y: -distance * 0.7 };
      if (progress === 1) {
        screen.remove();
        removeEventListener("keydown", skipOnEscape);
        document.body.classList.remove("watching");
        return resolve();
      }
      const index = Math.floor(progress * captions.length);
      if (index !== showing) {
        const [heading, line] = captions[(showing = index)];
        fill(titles, make("h1", "", heading), make("p", "", line));
      }
      requestAnimationFrame(frame);
    });
  });
}
