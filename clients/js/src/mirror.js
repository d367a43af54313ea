// The client's copy of what the server has told it.

import { blowsOf } from "./blows.js";
import { poseAt, turned } from "./motion.js";
import { emptyMessage } from "./shape.js";
import { Terrain, wholeTiles } from "./terrain.js";

/** @import * as M from "./messages.js" */

/** @typedef {M.Entity & {motion: M.Motion}} SeenEntity */

/**
 * The visible world and the character's state. All is empty until the game is entered. `zone`, `doors`,
 * `inventory`, `sheet`, `trade`, `quests` and `party` are replaced when they change, so comparing
 * with `===` finds news. Entities change in place.
 * @typedef {Readonly<Pick<WorldMirror, "zone" | "tick" | "me" | "inventory" | "sheet" | "trade"
 *   | "quests" | "party" | "doors" | "positionOf" | "isOpen" | "isFenced" | "isEnemy" | "isHeld">
 *   & {entities: ReadonlyMap<number, SeenEntity>}>} Mirror
 */

export class WorldMirror {
  /** The zone, as it was described on entering it. @type {M.S_ZoneEntered & {bounds: M.Area}} */
  zone = { ...emptyMessage("S_ZoneEntered"), bounds: emptyMessage("Area") };
  /** The zone's doors, as they stand now. @type {readonly M.Door[]} */
  doors = [];
  /** The latest tick that the server has mentioned. The mirror is exact for it. */
  tick = 0;
  /** Every entity in view, the player's own included. @type {Map<number, SeenEntity>} */
  entities = new Map();
  /** The player's own entity. @type {SeenEntity | undefined} */
  me;
  /** The bag, the equipment and the money. @type {M.S_InventorySnapshot} */
  inventory = emptyMessage("S_InventorySnapshot");
  /** Level, stats, spell book and achievements. @type {M.S_CharacterSheet} */
  sheet = emptyMessage("S_CharacterSheet");
  /** The trade or invitation that the server mentioned last. @type {M.S_Trade | undefined} */
  trade;
  /** The quests in progress, by name. @type {ReadonlyMap<string, M.S_Quest>} */
  quests = new Map();
  /** The party's members, the leader first. Empty outside a party. @type {readonly string[]} */
  party = [];

  terrain = new Terrain(this.zone.bounds, []);
  inputAck = 0;
  /** The player's, at full throttle. */
  speed = 0;

  /**
   * Where the server has `entity` at `tick`, if its motion holds until then.
   * @param {SeenEntity} entity
   * @param {number} [tick] The mirror's own, unless given.
   * @returns {Required<M.Point>}
   */
  positionOf(entity, tick = this.tick) {
    const { x, y, z } = poseAt(entity.motion, tick, this.zone.tickHz);
    return { x, y, z };
  }

  /**
   * Whether a body can stand at this point. Of a level, it knows only the bounds.
   * @param {number} x
   * @param {number} y
   */
  isOpen(x, y) {
    return this.terrain.isOpen(x, y);
  }

  /**
   * Whether a fence lies across the line between two points.
   * @param {M.Point} from
   * @param {M.Point} to
   */
  isFenced(from, to) {
    return this.terrain.isFenced(from, to);
  }

  /**
   * Whether it and the player are on opposite sides. A pet or an escort is on its owner's. If both
   * have a team, that alone decides. Otherwise, in a `pvp` zone, players may also fight those who
   * are not.
   * @param {SeenEntity} entity
   */
  isEnemy(entity) {
    const side = this.entities.get(entity.status?.owner ?? 0) ?? entity;
    if (side === this.me) return false;
    const [theirTeam, ourTeam] = [entity.status?.team, this.me?.status?.team];
    if (theirTeam && ourTeam) return theirTeam !== ourTeam;
    const faction = side.status?.faction ?? "";
    if (this.sheet.enemyFactions.includes(faction)) return true;
    return side.hostile && !(faction && this.me?.status?.faction);
  }

  /** Whether the player is stunned or rooted, and so cannot walk. */
  get isHeld() {
    return this.me?.status?.effects.some(({ kind }) => kind === "STUN" || kind === "ROOT") ?? false;
  }

  /**
   * @param {string} type
   * @param {any} body
   */
  apply(type, body) {
    switch (type) {
      case "S_ZoneEntered":
        return this.#enter(body);
      case "S_WorldUpdate":
        return this.#update(body);
      case "S_DoorChanged":
        return this.#setDoors(
          this.doors.map((door) => (door.name === body.name ? { ...door, open: body.open } : door)),
        );
      case "S_Quest":
        return this.#noteQuest(body);
      case "S_PingRes":
        this.tick = Math.max(this.tick, body.tick);
        break;
      case "S_InventorySnapshot":
        this.inventory = body;
        break;
      case "S_InventoryOperationResult":
      case "S_TradeConfirmRes":
        this.inventory = body.snapshot ?? this.inventory;
        break;
      case "S_CharacterSheet":
        this.sheet = body;
        this.speed = body.speed;
        break;
      case "S_Trade":
        this.trade = body;
        break;
      case "S_Party":
        this.party = body.members;
        break;
      case "S_ResumeRes":
        // The server sends again whatever still holds.
        this.trade = undefined;
        this.quests = new Map();
        this.party = [];
    }
  }

  /** @param {M.S_ZoneEntered} zone */
  #enter(zone) {
    this.zone = { ...zone, bounds: zone.bounds ?? emptyMessage("Area") };
    this.terrain = new Terrain(
      zone.isLevel ? wholeTiles(this.zone.bounds) : this.zone.bounds,
      zone.wallRuns,
      zone.fences,
    );
    this.#setDoors(zone.doors);
    this.tick = zone.tick;
    this.speed = zone.speed;
    this.inputAck = 0;
    this.entities = new Map();
    this.me = zone.you && this.#add(zone.you);
  }

  /** @param {M.Door[]} doors */
  #setDoors(doors) {
    this.doors = doors;
    // On a level, a door may be on another floor.
    if (this.zone.isLevel) return;
    this.terrain.barriers = doors.flatMap(({ open, area }) => (open || !area ? [] : [area]));
  }

  /** @param {M.Entity} entity */
  #add(entity) {
    const seen = { ...entity, motion: entity.motion ?? emptyMessage("Motion") };
    this.entities.set(entity.entityId, seen);
    return seen;
  }

  /** @param {M.S_WorldUpdate} update */
  #update(update) {
    this.tick = update.tick;
    this.inputAck = update.inputAck || this.inputAck;
    for (const id of update.removed) this.entities.delete(id);
    for (const entity of update.appeared) this.#add(entity);
    for (const motion of update.motions) {
      const entity = this.entities.get(motion.entityId);
      if (entity) entity.motion = motion;
    }
    update.turnedIds.forEach((id, index) => {
      const [entity, heading] = [this.entities.get(id), update.turnedHeadings[index]];
      if (entity) entity.motion = turned(entity.motion, update.tick, this.zone.tickHz, heading);
    });
    for (const { target, amount } of blowsOf(update)) {
      const entity = this.entities.get(target);
      if (entity) entity.health = Math.max(entity.health - amount, 0);
    }
    for (const { entityId, health, maxHealth } of update.healths) {
      const entity = this.entities.get(entityId);
      if (entity) Object.assign(entity, { health, maxHealth });
    }
    for (const status of update.statuses) {
      const entity = this.entities.get(status.entityId);
      if (entity) entity.status = status;
    }
    for (const { entityId, values, whole } of update.properties) {
      const entity = this.entities.get(entityId);
      if (!entity) continue;
      const all = Object.entries({ ...(whole ? {} : entity.properties), ...values });
      entity.properties = Object.fromEntries(all.filter(([, value]) => value !== ""));
    }
  }

  /** @param {M.S_Quest} quest */
  #noteQuest(quest) {
    const quests = new Map(this.quests);
    if (quest.state === "ACTIVE") quests.set(quest.quest, quest);
    else quests.delete(quest.quest);
    this.quests = quests;
  }
}
