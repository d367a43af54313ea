// Shows the mirror on the stage.

import { progressOf } from "../ui/conditions.js";
import { gearOf } from "../ui/items.js";
import { Actor } from "./actor.js";
import { drawAuras } from "./auras.js";
import { Effects } from "./effects.js";
import { drawFences } from "./fences.js";
import { Land } from "./land.js";
import { BAND, bandOf, isSameFloor, Level } from "./level.js";
import { lookOf } from "./looks.js";
import { gate } from "./machinery.js";
import { portal } from "./objects.js";
import { UNITS } from "./pen.js";
import { bar, bubble, bubbleLines, caption, colourOf, MARK_RGB, questMark } from "./plates.js";

/** @import { Area, Point, SeenEntity } from "/sdk/index.js" */
/** @import { Game } from "../game.js" */
/** @import { Leads } from "../leads.js" */
/** @import { Stage } from "./stage.js" */

/** In a crowd, only the nearest have their names shown. */
const MAX_PLATES = 30;
const SPEECH_MS = 6000;
const SCENERY_TIMEOUT_MS = 3000;
/** A navmesh may be megabytes, and there is nothing to draw in its place. */
const LEVEL_TIMEOUT_MS = 30_000;
const OTHER_FLOOR_OPACITY = 0.45;

/** @type {(area: Area) => Point} */
export const centreOf = ({ left, top, width, height }) => ({
  x: left + width / 2,
  y: top + height / 2,
});

/** @type {(area: Area, x: number, y: number) => boolean} */
const holds = ({ left, top, width, height }, x, y) =>
  x >= left && x < left + width && y >= top && y < top + height;

export class Scene {
  effects = new Effects();
  /** @type {Map<SeenEntity, Actor>} */
  actors = new Map();
  /** Absent while a new zone's scenery loads. @type {Land | Level | undefined} */
  land;
  /** @type {SeenEntity | undefined} */
  hovered;
  /** Moves the camera off the player, in tiles. */
  pan = { x: 0, y: 0 };
  /** What others draw on the ground. @type {((now: number) => void)[]} */
  underfoot = [];
  /** What others draw over the bodies. @type {((now: number) => void)[]} */
  overhead = [];
  #game;
  #leads;
  #landName = "";
  #loads = 0;
  /** @type {WeakMap<SeenEntity, {lines: string[], until: number}>} */
  #speech = new WeakMap();

  /**
   * @param {Game} game
   * @param {Stage} stage
   * @param {Leads} leads
   */
  constructor(game, stage, leads) {
    this.#leads = leads;
    this.#game = game;
    this.stage = stage;
    const { mirror } = game;
    game.watch(
      () => [mirror.zone, game.edition],
      () => this.#loadLand(),
    );
    game.watch(
      () => [mirror.me, mirror.inventory, game.catalog],
      () => mirror.me && (this.actorOf(mirror.me).look = lookOf(mirror.me, gearOf(game))),
    );
    game.everyFrame((now) => this.#draw(now));
  }

  /** @param {SeenEntity} entity */
  actorOf(entity) {
    let actor = this.actors.get(entity);
    if (!actor) {
      this.actors.set(entity, (actor = new Actor(lookOf(entity))));
      actor.follow(this.#game.client.poseOf(entity));
    }
    return actor;
  }

  /** Where a body can stand at a point, on the floor that is drawn there. @type {(point: Point) => Point | undefined} */
  groundAt({ x, y }) {
    const { land } = this;
    if (land instanceof Level && !land.isBlank) return land.floorAt({ x, y });
    return this.#game.mirror.isOpen(x, y) ? { x, y } : undefined;
  }

  /** What is on another floor is dimmed, or hidden if that floor is. @param {Point} point */
  opacityAt({ x, y, z }) {
    const { land } = this;
    if (!(land instanceof Level) || z === undefined || isSameFloor(z, land.eye * BAND)) return 1;
    return this.#showsFloor({ x, y }, z) ? OTHER_FLOOR_OPACITY : 0;
  }

  /** For a door or a portal, which may reach through several floors. @param {{area?: Area, bottom: number, top: number}} thing */
  opacityOf({ area, bottom, top }) {
    const { me } = this.#game.mirror;
    if (!area || !me) return 0;
    const { z } = this.actorOf(me);
    return z >= bottom && z < top ? 1 : this.opacityAt({ ...centreOf(area), z: bottom });
  }

  /** Whether no floor but that of this height is drawn at a point. @type {(point: Point, z: number) => boolean} */
  #showsFloor(point, z) {
    return isSameFloor(this.groundAt(point)?.z ?? z, z);
  }

  /** The entity drawn at a point of the world, other than the player. @param {Point} point */
  entityAt({ x, y }) {
    let [found, least] = [/** @type {SeenEntity | undefined} */ (undefined), 1];
    for (const [entity, actor] of this.actors) {
      const halfWidth = Math.max(0.5, (actor.look.girth * actor.look.scale) / UNITS + 0.15);
      const halfHeight = actor.height / 2 + 0.25;
      const miss = Math.hypot(
        (x - actor.x) / halfWidth,
        (y - actor.y + actor.height / 2) / halfHeight,
      );
      // A monster comes before the loot that it stands on.
      const rank = this.#game.mirror.isEnemy(entity) ? miss - 1 : miss;
      if (miss >= 1 || rank >= least || entity === this.#game.mirror.me) continue;
      // One on another floor takes no click that is meant for the floor behind its picture.
      if (actor.opacity === 1 || (actor.opacity > 0 && this.#showsFloor({ x, y }, actor.z)))
        [found, least] = [entity, rank];
    }
    return found;
  }

  /** @type {(entity: SeenEntity, text: string) => void} */
  say(entity, text) {
    const lines = bubbleLines(this.stage.pen, text);
    this.#speech.set(entity, { lines, until: performance.now() + SPEECH_MS });
  }

  async #loadLand() {
    const { mirror } = this.#game;
    const [{ zone, bounds, isLevel }, load] = [mirror.zone, ++this.#loads];
    if (zone !== this.#landName) {
      this.land = undefined;
      this.effects.clear();
    }
    const signal = AbortSignal.timeout(isLevel ? LEVEL_TIMEOUT_MS : SCENERY_TIMEOUT_MS);
    // Without scenery, the walls alone are drawn.
    const scenery = await fetch(`/scenery/${encodeURIComponent(zone)}`, { signal })
      .then((response) => (response.ok ? response.json() : undefined))
      .catch(() => undefined);
    if (load !== this.#loads) return;
    const isFloor = (/** @type {number} */ x, /** @type {number} */ y) =>
      mirror.isOpen(x, y) || mirror.doors.some(({ area }) => area && holds(area, x, y));
    this.land = isLevel ? new Level(scenery) : new Land(bounds, isFloor, scenery);
    this.#landName = zone;
    document.body.classList.toggle("underground", this.land.isUnderground);
  }

  /** @param {number} now */
  #draw(now) {
    const [{ client, mirror }, { stage, land }] = [this.#game, this];
    document.body.classList.toggle("travelling", !land);
    for (const entity of this.actors.keys()) {
      if (mirror.entities.get(entity.entityId) !== entity) this.actors.delete(entity);
    }
    for (const entity of mirror.entities.values()) {
      const actor = this.actorOf(entity);
      actor.follow(client.poseOf(entity, now));
      actor.isDead = entity.kind === "PLAYER" && entity.health === 0;
      actor.mount = entity.status?.mount ?? "";
    }
    if (!land || !mirror.me) return;

    const me = this.actorOf(mirror.me);
    stage.camera = { x: me.x + this.pan.x, y: me.y - 0.5 + this.pan.y };
    if (land instanceof Level) land.eye = bandOf(me.z);
    for (const actor of this.actors.values()) actor.opacity = this.opacityAt(actor);
    const shown = [...this.actors].filter(([, actor]) => actor.opacity > 0 && stage.shows(actor));
    stage.drawGround(land, now);
    drawFences(stage, mirror.zone.fences);
    for (const draw of this.underfoot) draw(now);
    this.#drawMarks(now / 1000);
    stage.drawUprights(
      land,
      shown.map(([, actor]) => actor),
      now,
      me,
    );
    for (const [{ status }, { x, y, height, look, opacity }] of shown) {
      if (!status) continue;
      stage.faded(opacity, () =>
        drawAuras(stage.penAt(x, y), status, height * UNITS, look.girth * look.scale, now / 1000),
      );
    }
    for (const draw of this.overhead) draw(now);
    this.#drawPortalNames();
    this.#drawPlates(shown, me, now);
    this.effects.draw(stage, now, (at) => this.opacityAt(at));
  }

  /** Doors, portals, the places of quests, and rings under the target. @param {number} seconds */
  #drawMarks(seconds) {
    const [{ mirror, target }, { stage }] = [this.#game, this];
    for (const door of mirror.doors) {
      const { area, open } = door;
      if (!area || !stage.shows(centreOf(area), Math.max(area.width, area.height))) continue;
      stage.faded(this.opacityOf(door), () =>
        gate(stage.penAt(area.left, area.top), area.width * UNITS, area.height * UNITS, open),
      );
    }
    for (const way of mirror.zone.portals) {
      const { area, instanced } = way;
      if (!area || !stage.shows(centreOf(area), Math.max(area.width, area.height))) continue;
      const [rx, ry] = [area.width, area.height].map((side) => (side * UNITS) / 2);
      stage.faded(this.opacityOf(way), () =>
        portal(stage.penAt(centreOf(area).x, centreOf(area).y), rx, ry, instanced, seconds),
      );
    }
    for (const { at, mark } of this.#leads.places()) {
      const [pen, pulse] = [stage.penAt(at.x, at.y), seconds % 1];
      // It shows the way, so no floor hides it.
      stage.faded(this.opacityAt(at) || OTHER_FLOOR_OPACITY, () => {
        pen.ring(`rgb(${MARK_RGB[mark]})`, 2, 0, 0, 22, 12);
        pen.ring(
          `rgb(${MARK_RGB[mark]} / ${1 - pulse})`,
          2,
          0,
          0,
          22 + pulse * 20,
          12 + pulse * 11,
        );
        questMark(pen, mark, seconds);
      });
    }
    for (const entity of new Set([this.hovered, target])) {
      const actor = entity && this.actors.get(entity);
      if (!entity || !actor?.opacity) continue;
      const radius = actor.look.girth * actor.look.scale + 5;
      const colour = entity === target ? colourOf(mirror, entity) : "rgb(255 255 255 / 0.6)";
      stage.penAt(actor.x, actor.y).ring(colour, 1.8, 0, 0, radius, radius / 2);
    }
  }

  #drawPortalNames() {
    for (const way of this.#game.mirror.zone.portals) {
      if (!way.area) continue;
      const pen = this.stage.penAt(centreOf(way.area).x, way.area.top);
      this.stage.faded(this.opacityOf(way), () =>
        pen.label("#c8f0ff", 11, this.#game.named(way.zone), 0, -4),
      );
    }
  }

  /** @type {(entity: SeenEntity, actor: Actor, now: number) => void} */
  #drawPlate(entity, actor, now) {
    const [game, { mirror }] = [this.#game, this.#game];
    const { kind, health, maxHealth, status, properties } = entity;
    const pen = this.stage.penAt(actor.x, actor.y - actor.height);
    const [isEnemy, fights] = [mirror.isEnemy(entity), kind === "PLAYER" || kind === "NPC"];
    if (fights && maxHealth > 0 && (isEnemy || health < maxHealth)) {
      bar(pen, isEnemy ? "#f05c50" : "#6cd868", health / maxHealth);
    }
    if ((kind !== "NODE" && kind !== "LOOT") || entity === game.target || entity === this.hovered) {
      const name = game.entityName(entity) + (properties.title ? `, ${properties.title}` : "");
      caption(pen, name, colourOf(mirror, entity), 9);
    }
    if (status?.casting && entity !== mirror.me) {
      const [{ spell, channelled }, progress] = [status.casting, progressOf(game, status.casting)];
      bar(pen, channelled ? "#c08cf8" : "#ffc850", channelled ? 1 - progress : progress);
      caption(pen, game.named(spell), "#ffe8b0", 8);
    }
    const mark = this.#leads.markOf(entity);
    if (mark) questMark(pen, mark, now / 1000);
  }

  /** @type {(shown: [SeenEntity, Actor][], me: Actor, now: number) => void} */
  #drawPlates(shown, me, now) {
    const { target } = this.#game;
    const remoteness = (/** @type {[SeenEntity, Actor]} */ [entity, { x, y }]) =>
      entity === target || entity === this.hovered ? 0 : Math.hypot(x - me.x, y - me.y);
    const nearest = shown.sort((one, other) => remoteness(one) - remoteness(other));
    /** @type {[SeenEntity, Actor][]} */
    const plated = [];
    for (const entry of nearest.slice(0, MAX_PLATES)) {
      const [{ kind }, { x, y }] = entry;
      const isCovered = plated.some(
        ([, other]) => Math.abs(other.x - x) < 1.1 && Math.abs(other.y - y) < 0.4,
      );
      if (kind !== "PLAYER" || !isCovered || remoteness(entry) === 0) plated.unshift(entry);
    }
    for (const [entity, actor] of plated) {
      this.stage.faded(actor.opacity, () => this.#drawPlate(entity, actor, now));
    }
    for (const [entity, actor] of nearest.slice(0, MAX_PLATES).reverse()) {
      const speech = this.#speech.get(entity);
      if (speech && now < speech.until) {
        bubble(this.stage.penAt(actor.x, actor.y - actor.height), speech.lines);
      }
    }
  }
}
