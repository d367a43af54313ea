// Picks a place for a spell that is aimed, with a mouse, a finger or the keyboard.

import { button, byId, fill, make } from "./ui/dom.js";
import { closePanels } from "./ui/panel.js";
import { drawFootprint } from "./world/footprints.js";

/** @import { Footprint, Point, Spell } from "/sdk/index.js" */
/** @import { Game } from "./game.js" */
/** @import { Scene } from "./world/scene.js" */

/** The player is drawn a little off where the server has it. */
const SHARE_OF_RANGE = 0.97;
/** For a spell that covers no ground. */
const SPOT_RADIUS = 0.4;
const AIM_RGB = "124 224 255";

export class Aiming {
  #game;
  #scene;
  /** @type {{spell: Spell, settle: (at?: Point) => void} | undefined} */
  #aim;
  /** Where the pointer is on the page, while it is over the world. @type {Point | undefined} */
  #pointer;
  #isPressed = false;

  /**
   * @param {Game} game
   * @param {Scene} scene
   */
  constructor(game, scene) {
    this.#game = game;
    this.#scene = scene;
    const { canvas } = scene.stage.pen;
    const track = (/** @type {PointerEvent} */ { clientX: x, clientY: y }) =>
      (this.#pointer = { x, y });
    canvas.addEventListener("pointermove", track);
    canvas.addEventListener("pointerleave", () => (this.#pointer = undefined));
    // While aiming, a press is neither a walk nor an attack.
    const press = (/** @type {PointerEvent} */ event) => {
      if (!this.#aim || event.target !== canvas) return;
      event.stopPropagation();
      track(event);
      if (event.button === 0) this.#isPressed = true;
      else this.cancel();
    };
    addEventListener("pointerdown", press, { capture: true });
    // On release, so that a finger can see the area and slide it first.
    canvas.addEventListener("pointerup", (event) => {
      track(event);
      if (this.#isPressed) this.#finish(this.#place());
    });
    game.watch(
      () => [game.mirror.zone, game.mirror.me?.health === 0],
      () => this.cancel(),
    );
    scene.underfoot.push(() => this.#draw());
  }

  /**
   * Resolves with the place, or without one if the player gives up. Asking again for the same
   * spell takes the place that is shown.
   * @param {Spell} spell
   * @returns {Promise<Point | undefined>}
   */
  async ask(spell) {
    if (this.#aim?.spell.name === spell.name) return void this.#finish(this.#place());
    this.cancel();
    // They may cover the place to aim at.
    closePanels("bag", "dialog");
    const words = make("span", "", `Choose where to aim ${this.#game.named(spell.name)}`);
    fill(
      byId("aiming"),
      words,
      button("Cancel", () => this.cancel(), "small"),
    );
    byId("aiming").hidden = false;
    return new Promise((settle) => (this.#aim = { spell, settle }));
  }

  /** Returns whether there was anything to cancel. */
  cancel() {
    const wasAiming = this.#aim !== undefined;
    this.#finish(undefined);
    return wasAiming;
  }

  /** @param {Point | undefined} at */
  #finish(at) {
    this.#aim?.settle(at);
    this.#aim = undefined;
    this.#isPressed = false;
    byId("aiming").hidden = true;
  }

  /** Under the pointer, or else under the enemy that is the target or the nearest, and within range. */
  #place() {
    const [game, scene, pointer] = [this.#game, this.#scene, this.#pointer];
    if (!this.#aim || !game.mirror.me) return undefined;
    const me = scene.actorOf(game.mirror.me);
    const enemies = game.nearest((entity) => game.mirror.isEnemy(entity));
    const mark = enemies.find((enemy) => enemy === game.target) ?? enemies[0];
    /** @type {Point} */
    const wanted = pointer
      ? scene.stage.pointAt(pointer.x, pointer.y)
      : mark
        ? scene.actorOf(mark)
        : { x: me.x + 1, y: me.y };
    const z = wanted.z ?? scene.groundAt(wanted)?.z ?? me.z;
    const [dx, dy, dz] = [wanted.x - me.x, wanted.y - me.y, z - me.z];
    const farthest = this.#aim.spell.range * SHARE_OF_RANGE || Infinity;
    const share = Math.min(1, farthest / Math.hypot(dx, dy, dz));
    const at = { x: me.x + dx * share, y: me.y + dy * share };
    return game.mirror.zone.isLevel ? { ...at, z: scene.groundAt(at)?.z ?? me.z + dz * share } : at;
  }

  #draw() {
    const [at, { me }, spell] = [this.#place(), this.#game.mirror, this.#aim?.spell];
    if (!at || !me || !spell) return;
    const from = this.#scene.actorOf(me);
    const { reach = 0, angle = 0, width = 0 } = spell.footprint ?? {};
    const { x, y } = angle > 0 || width > 0 ? from : at;
    const heading = Math.atan2(at.y - from.y, at.x - from.x);
    /** @type {Footprint} */
    const footprint = { x, y, z: 0, reach: reach || SPOT_RADIUS, heading, angle, width, around: 0 };
    drawFootprint(this.#scene.stage, footprint, AIM_RGB, 0);
  }
}
