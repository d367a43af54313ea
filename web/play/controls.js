// The mouse and the keyboard, in the world.

/** @import { EntityKind, Point, SeenEntity } from "/sdk/index.js" */
/** @import { Game } from "./game.js" */
/** @import { Scene } from "./world/scene.js" */

/** Opens the panel for an entity that is within reach. @typedef {(entity: SeenEntity) => unknown} Dealer */

/** By position on the keyboard, whatever its layout. @type {Record<string, number[]>} */
const DIRECTIONS = {
  KeyW: [0, -1],
  KeyA: [-1, 0],
  KeyS: [0, 1],
  KeyD: [1, 0],
  ArrowUp: [0, -1],
  ArrowLeft: [-1, 0],
  ArrowDown: [0, 1],
  ArrowRight: [1, 0],
};
const WALL_PROBE = 0.35;
const HELD_CLICK_REPEAT_MS = 250;
const OPEN_GROUND_SEARCH_TILES = 4;

export class Controls {
  #game;
  #scene;
  #dealers;
  /** @type {Map<string, () => unknown>} */
  #shortcuts = new Map();
  /** @type {Set<string>} */
  #held = new Set();
  /** What the keys last asked for. @type {number | undefined} */
  #heading;
  /** @type {PointerEvent | undefined} */
  #pointer;
  /** When a held button walks again. */
  #nextWalkAt = Infinity;

  /**
   * @param {Game} game
   * @param {Scene} scene
   * @param {Partial<Record<EntityKind, Dealer>>} dealers
   */
  constructor(game, scene, dealers) {
    this.#game = game;
    this.#scene = scene;
    this.#dealers = dealers;
    const { canvas } = scene.stage.pen;
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => (this.#pointer = event));
    canvas.addEventListener("pointerleave", () => (this.#pointer = undefined));
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    addEventListener("pointerup", () => (this.#nextWalkAt = Infinity));
    addEventListener("pointercancel", () => (this.#nextWalkAt = Infinity));
    addEventListener("keydown", (event) => this.#keyDown(event));
    addEventListener("keyup", ({ code }) => this.#held.delete(code) && this.#steer());
    addEventListener("blur", () => (this.#held.clear(), this.#steer()));
    // The body stands still in a new zone, and after a stun, a root or a cast, so held keys speak again.
    const { mirror } = game;
    game.watch(
      () => [mirror.zone, mirror.isHeld, Boolean(mirror.me?.status?.casting)],
      () => mirror.me?.status?.casting || (this.#heading = undefined),
    );
    game.everyFrame((now) => (this.#steer(), this.#hover(now)));
    this.bind("E", () => this.#dealWithNearest());
  }

  /** @type {(key: string, run: () => unknown) => void} */
  bind(key, run) {
    this.#shortcuts.set(key.toUpperCase(), run);
  }

  /** Walks to the open ground nearest to a point. One with no height is on the floor that is drawn. @param {Point} point */
  walkTo(point) {
    const hasFloor = this.#game.mirror.zone.isLevel && point.z !== undefined;
    const moveTo = hasFloor ? point : this.#groundNear(point);
    if (!moveTo) return;
    this.#scene.effects.ripple(moveTo, "255 255 255", 14);
    this.#game.act({ moveTo });
  }

  /** @param {Point} point */
  #groundNear({ x, y }) {
    for (let radius = 0; radius <= OPEN_GROUND_SEARCH_TILES; radius += 0.5) {
      for (let turn = 0; turn < 6.28; turn += 0.785) {
        const near = { x: x + Math.cos(turn) * radius, y: y + Math.sin(turn) * radius };
        const ground = this.#scene.groundAt(near);
        if (ground) return ground;
      }
    }
    return undefined;
  }

  /** Does what a click on it does. @param {SeenEntity} entity */
  async engage(entity) {
    const game = this.#game;
    const dealer = this.#dealers[entity.kind];
    game.target = entity;
    // A pet is only targeted, to be healed.
    if (entity.status?.owner && !entity.status.escort && !game.mirror.isEnemy(entity)) return;
    if (game.mirror.isEnemy(entity)) game.act({ attack: entity.entityId });
    else if (entity.kind === "NODE") game.act({ gather: entity.entityId });
    else if (dealer && (await game.approach(entity))) dealer(entity);
  }

  #dealWithNearest() {
    const game = this.#game;
    const [entity] = game.nearest(
      (other) => other.kind !== "PLAYER" && !other.status?.owner && !game.mirror.isEnemy(other),
    );
    if (entity && game.distanceTo(entity) < game.catalog.reach * 2) this.engage(entity);
  }

  /** @param {PointerEvent} event */
  #press(event) {
    this.#pointer = event;
    const point = this.#scene.stage.pointAt(event.clientX, event.clientY);
    const entity = this.#scene.entityAt(point);
    if (entity) {
      this.engage(entity);
    } else {
      this.walkTo(point);
      this.#nextWalkAt = performance.now() + HELD_CLICK_REPEAT_MS;
    }
  }

  /** @param {number} now */
  #hover(now) {
    const [scene, pointer] = [this.#scene, this.#pointer];
    const point = pointer && scene.stage.pointAt(pointer.clientX, pointer.clientY);
    scene.hovered = point && scene.entityAt(point);
    const cursor =
      scene.hovered && this.#game.mirror.isEnemy(scene.hovered) ? "crosshair" : "pointer";
    scene.stage.pen.canvas.style.cursor = scene.hovered ? cursor : "";
    if (point && now >= this.#nextWalkAt) {
      this.#nextWalkAt = now + HELD_CLICK_REPEAT_MS;
      this.walkTo(point);
    }
  }

  /** @param {KeyboardEvent} event */
  #keyDown(event) {
    const isTyping =
      event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    // Some layouts have their digits behind Shift.
    const [, digit] = /^Digit(\d)$/.exec(event.code) ?? [];
    const shortcut = this.#shortcuts.get(digit ?? event.key.toUpperCase());
    if (event.code in DIRECTIONS) {
      this.#held.add(event.code);
      this.#steer();
    } else if (!shortcut) {
      return;
    } else if (!event.repeat) {
      shortcut();
    }
    event.preventDefault();
  }

  #steer() {
    const { client, mirror } = this.#game;
    const sum = (/** @type {number} */ axis) =>
      Math.sign([...this.#held].reduce((total, code) => total + DIRECTIONS[code][axis], 0));
    let [dx, dy] = [sum(0), sum(1)];
    if (dx && dy && mirror.me && !mirror.zone.isLevel) {
      // On a flat map a body stops dead at a wall, so a slanting walk is turned along it.
      const { x, y } = this.#scene.actorOf(mirror.me);
      const isBarred = (/** @type {Point} */ to) =>
        !mirror.isOpen(to.x, to.y) || mirror.isFenced({ x, y }, to);
      if (isBarred({ x: x + dx * WALL_PROBE, y })) dx = 0;
      else if (isBarred({ x, y: y + dy * WALL_PROBE })) dy = 0;
    }
    const heading = dx || dy ? Math.atan2(dy, dx) : undefined;
    if (heading === this.#heading) return;
    this.#game.giveUpErrand();
    client.steer(heading ?? this.#heading ?? 0, heading === undefined ? 0 : 1);
    this.#heading = heading;
  }
}
