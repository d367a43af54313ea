// What every part of the page shares: the client, the catalog, the target and the frame loop.

import { toastProblem } from "./ui/toasts.js";

/** @import * as Z from "/sdk/index.js" */
/** @import { Draft } from "/sdk/client.js" */

/**
 * What an open vendor, bank or trade does with an item of the bag.
 * @typedef {{verb: string, take: (item: Z.InventoryItem, quantity: number) => unknown}} Counterpart
 */

const CATALOG_RETRY_MS = 3000;
/** Dealing starts well within reach, so that a step by either side does not end it. */
const SHARE_OF_REACH = 0.6;

export class Game {
  /** @type {Z.S_Catalog} */
  catalog = { templates: [], recipes: [], upgrades: [], reach: 2 };
  /** Rises when an edit changes the catalog, or the zone's scenery. */
  edition = 0;
  /** @type {Z.SeenEntity | undefined} */
  target;
  /** @type {Counterpart | undefined} */
  counterpart;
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
    this.#loadCatalog();
    client.on("S_CatalogChanged", () => {
      this.edition++;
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
   */
  watch(select, react) {
    /** @type {unknown[] | undefined} */
    let seen;
    this.everyFrame(() => {
      const values = select();
      if (seen?.length === values.length && seen.every((old, at) => old === values[at])) return;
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

  /** How many the bag holds. @param {number} templateId */
  countOf(templateId) {
    const stacks = this.mirror.inventory.items.filter((item) => item.templateId === templateId);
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
   * As `call`.
   * @template {keyof Z.Operations} Type
   * @param {Type} type
   * @param {Draft<Z.ClientMessages[Type]>} body
   */
  operate(type, body) {
    return this.client.operate(type, body).catch(toastProblem);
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
    return Math.hypot(there.x - here.x, there.y - here.y);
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
};
