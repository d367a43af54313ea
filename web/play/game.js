// What every part of the page shares: the client, the catalog, the target and the frame loop.

import { recall, remember } from "./session.js";
import { titleOf } from "./ui/dom.js";
import { toastProblem } from "./ui/toasts.js";

/** @import * as Z from "/sdk/index.js" */
/** @import { Draft } from "/sdk/client.js" */

/**
 * What an open vendor, bank or trade does with an item of the bag.
 * @typedef {object} Counterpart
 * @property {string} verb
 * @property {boolean} [takesCurrency]
 * @property {(item: Z.InventoryItem) => (quantity: number) => unknown} prepare Fixes the terms
 *   before the player is asked how many.
 */

const CATALOG_RETRY_MS = 3000;
const MAX_LANGUAGES = 8;
/** Dealing starts well within reach, so that a step by either side does not end it. */
const SHARE_OF_REACH = 0.6;

export class Game {
  /** @type {Z.S_Catalog} */
  catalog = {
    templates: [],
    recipes: [],
    upgrades: [],
    reach: 2,
    rarities: [],
    names: {},
    leaderboards: [],
  };
  /** @type {Z.S_Language} */
  language = { language: "", languages: [] };
  /** Rises when an edit changes the catalog, or the zone's scenery. */
  edition = 0;
  /** @type {Z.SeenEntity | undefined} */
  target;
  /** @type {Counterpart | undefined} */
  counterpart;
  /** Rises whenever the player's body is given something else to do. */
  task = 0;
  /** The operations that await their replies. @type {Set<string>} */
  #underWay = new Set();
  /** @type {((now: number) => void)[]} */
  #frameTasks = [];
  /** @type {{entity: Z.SeenEntity, settle: (hasArrived: boolean) => void} | undefined} */
  #errand;
  /** @type {Map<number, Z.ItemTemplate>} */
  #templates = new Map();

  /** @param {Z.Client} client */
  constructor(client) {
    this.client = client;
    this.mirror = client.mirror;
    this.#askForLanguage();
    this.#loadCatalog();
    client.on("S_CatalogChanged", () => {
      this.edition++;
      // An edit may also have changed the stats and the spells.
      client.call("C_CharacterSheetReq").catch(() => {});
      this.#loadCatalog();
    });
    // The world may have been edited while the server was down.
    client.on("resumed", () => this.#loadCatalog());
    client.on("S_ActionEnded", ({ code }) => code !== "NONE" && this.giveUpErrand());
    this.everyFrame(() => this.#keepUp());
    const frame = (/** @type {number} */ now) => {
      requestAnimationFrame(frame);
      for (const task of this.#frameTasks) task(now);
    };
    requestAnimationFrame(frame);
  }

  /** @param {(now: number) => void} task */
  everyFrame(task) {
    this.#frameTasks.push(task);
  }

  /**
   * Runs `react` at the first frame, and at each in which one of the selected values is another.
   * @param {() => unknown[]} select
   * @param {() => unknown} react
   * @param {Element} [redrawn] `react` waits while this is pressed, since a button that is replaced
   *   between press and release loses its click.
   */
  watch(select, react, redrawn) {
    /** @type {unknown[] | undefined} */
    let seen;
    this.everyFrame(() => {
      const values = select();
      if (seen?.length === values.length && seen.every((old, at) => old === values[at])) return;
      if (redrawn?.matches(":active")) return;
      seen = values;
      react();
    });
  }

  /**
   * @param {number} templateId
   * @returns {Z.ItemTemplate}
   */
  templateOf(templateId) {
    return (
      this.#templates.get(templateId) ?? {
        ...UNKNOWN_TEMPLATE,
        templateId,
        name: `Item ${templateId}`,
      }
    );
  }

  /** What to show for the name of an NPC, a spell, a zone and the like. @param {string} name */
  named(name) {
    return Object.hasOwn(this.catalog.names, name) ? this.catalog.names[name] : titleOf(name);
  }

  /** @param {number} templateId */
  itemName(templateId) {
    const { name } = this.templateOf(templateId);
    return Object.hasOwn(this.catalog.names, name) ? this.catalog.names[name] : name;
  }

  /** A player's name is never translated. @param {Z.SeenEntity} entity */
  entityName({ kind, name }) {
    return kind === "PLAYER" ? name : this.named(name || "loot");
  }

  /** It outranks the browser's languages from now on. @param {string} language */
  chooseLanguage(language) {
    remember("language", language);
    this.#askForLanguage();
  }

  /** Never negative. @param {number} tick */
  secondsUntil(tick) {
    return Math.max(0, (tick - this.client.serverTick) / this.mirror.zone.tickHz);
  }

  /** The player's pets and escorts in view. */
  companions() {
    const { entities, me } = this.mirror;
    return [...entities.values()].filter(({ status }) => me && status?.owner === me.entityId);
  }

  /** How many the bag and the purse hold. @param {number} templateId */
  countOf(templateId) {
    const { items, purse } = this.mirror.inventory;
    const stacks = [...items, ...purse].filter((item) => item.templateId === templateId);
    return stacks.reduce((sum, { quantity }) => sum + quantity, 0);
  }

  /**
   * A failure is shown to the player, and gives `undefined`.
   * @template {keyof Z.Replies} Type
   * @param {Type} type
   * @param {Draft<Z.ClientMessages[Type]>} [body]
   */
  call(type, body) {
    return this.client.call(type, body).catch(toastProblem);
  }

  /**
   * As `call`. An impatient repeat of one that is under way is dropped.
   * @template {keyof Z.Operations} Type
   * @param {Type} type
   * @param {Draft<Z.ClientMessages[Type]>} body
   */
  async operate(type, body) {
    const key = JSON.stringify([type, body]);
    if (this.#underWay.has(key)) return undefined;
    this.#underWay.add(key);
    const reply = await this.client.operate(type, body).catch(toastProblem);
    this.#underWay.delete(key);
    return reply;
  }

  get isOperating() {
    return this.#underWay.size > 0;
  }

  /** Gives the body a new task. @param {Draft<Z.C_ActReq>} action */
  act(action) {
    this.giveUpErrand();
    return this.call("C_ActReq", action);
  }

  /** Infinite for one that is out of view. @param {Z.SeenEntity} entity */
  distanceTo(entity) {
    const { mirror } = this;
    if (!mirror.me || mirror.entities.get(entity.entityId) !== entity) return Infinity;
    const tick = this.client.serverTick;
    const [here, there] = [mirror.positionOf(mirror.me, tick), mirror.positionOf(entity, tick)];
    return Math.hypot(there.x - here.x, there.y - here.y, there.z - here.z);
  }

  /** An enemy, or in a PvP zone a player's side that is neither of the party nor of the team. @param {Z.SeenEntity} entity */
  canBeFought(entity) {
    const { mirror } = this;
    const side = mirror.entities.get(entity.status?.owner ?? 0) ?? entity;
    const team = entity.status?.team;
    const isAlly =
      side === mirror.me ||
      mirror.party.includes(side.name) ||
      (Boolean(team) && team === mirror.me?.status?.team);
    return mirror.isEnemy(entity) || (mirror.zone.pvp && side.kind === "PLAYER" && !isAlly);
  }

  /** The entities in view but the player, nearest first. @param {(entity: Z.SeenEntity) => unknown} matches */
  nearest(matches) {
    return [...this.mirror.entities.values()]
      .filter((entity) => entity !== this.mirror.me && matches(entity))
      .map((entity) => ({ entity, distance: this.distanceTo(entity) }))
      .sort((one, other) => one.distance - other.distance)
      .map(({ entity }) => entity);
  }

  /**
   * Walks up to an entity. Resolves with false if the player does something else first.
   * @param {Z.SeenEntity} entity
   * @returns {Promise<boolean>}
   */
  async approach(entity) {
    if (this.#isBeside(entity)) return true;
    const following = this.act({ follow: entity.entityId });
    return new Promise((settle) => {
      const errand = (this.#errand = { entity, settle });
      following.then((hasBegun) => !hasBegun && this.#errand === errand && this.giveUpErrand());
    });
  }

  giveUpErrand() {
    this.task++;
    this.#errand?.settle(false);
    this.#errand = undefined;
  }

  /** @param {Z.SeenEntity} entity */
  #isBeside(entity) {
    // Following stops at 1.5, which must do in a world with a short reach.
    return this.distanceTo(entity) <= Math.max(1.6, this.catalog.reach * SHARE_OF_REACH);
  }

  #keepUp() {
    if (this.target && this.distanceTo(this.target) === Infinity) this.target = undefined;
    const errand = this.#errand;
    if (errand && this.#isBeside(errand.entity)) {
      this.#errand = undefined;
      this.call("C_ActReq", { stop: true });
      errand.settle(true);
    } else if (errand && this.distanceTo(errand.entity) === Infinity) {
      this.giveUpErrand();
    }
  }

  async #askForLanguage() {
    const languages = [recall("language") ?? [], navigator.languages]
      .flat()
      .slice(0, MAX_LANGUAGES);
    const asking = this.client.call("C_LanguageReq", { languages });
    this.language = await asking.catch(() => this.language);
  }

  async #loadCatalog() {
    try {
      this.catalog = await this.client.call("C_CatalogReq");
      this.#templates = new Map(this.catalog.templates.map((it) => [it.templateId, it]));
    } catch {
      // A session that can be saved is not over.
      if (this.client.save()) setTimeout(() => this.#loadCatalog(), CATALOG_RETRY_MS);
    }
  }
}

/** Until the catalog has come. */
const UNKNOWN_TEMPLATE = {
  maxStack: 1,
  usable: false,
  slots: [],
  twoHanded: false,
  maxDurability: 0,
  value: 0,
  range: 0,
  cooldownMs: 0,
  ammunition: 0,
  custom: {},
  kind: "",
  rarity: "",
  requiredLevel: 0,
  currency: false,
  heal: 0,
  stats: [],
  damageType: "",
  binds: "",
};
