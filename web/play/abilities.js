// Attacks, casts and uses items, at the target that suits each.

import { toast } from "./ui/toasts.js";

/** @import { Point, SeenEntity, Spell } from "/sdk/index.js" */
/** @import { Aiming } from "./aiming.js" */
/** @import { Game } from "./game.js" */

export class Abilities {
  #game;
  #aiming;

  /**
   * @param {Game} game
   * @param {Aiming} aiming
   */
  constructor(game, aiming) {
    this.#game = game;
    this.#aiming = aiming;
  }

  /** The target if it can be fought, or else the nearest enemy. */
  enemy() {
    const game = this.#game;
    const enemy =
      game.target && game.canBeFought(game.target)
        ? game.target
        : game.nearest((entity) => entity.health > 0 && game.mirror.isEnemy(entity))[0];
    if (enemy) game.target = enemy;
    else toast("There is no enemy in sight.");
    return enemy;
  }

  attack() {
    this.#aiming.cancel();
    const enemy = this.enemy();
    if (enemy) this.#game.act({ attack: enemy.entityId });
  }

  /** @param {string} name */
  async cast(name) {
    const spell = this.#game.mirror.sheet.spells.find((spell) => spell.name === name);
    const aim = spell && (await this.#aim(spell));
    if (aim) this.#game.call("C_ActReq", { cast: { spell: name, ...aim } });
  }

  /**
   * @param {number} templateId
   * @param {number} [preferredId] Of the stack to take it from.
   */
  async use(templateId, preferredId) {
    const game = this.#game;
    const { spell } = game.templateOf(templateId);
    const aim = spell && game.countOf(templateId) > 0 ? await this.#aim(spell) : {};
    if (!aim) return;
    // Only now, since the bag may have changed while the player aimed.
    const stacks = game.mirror.inventory.items.filter((item) => item.templateId === templateId);
    const item = stacks.find(({ itemInstanceId }) => itemInstanceId === preferredId) ?? stacks[0];
    if (!item) return toast(`You have no ${game.itemName(templateId)} left.`, "bad");
    const { itemInstanceId, slotIndex } = item;
    game.operate("C_InventoryUseReq", { itemInstanceId, slotIndex, ...aim });
  }

  /** @type {(spell: Spell) => Promise<{entityId?: number, at?: Point} | undefined>} */
  async #aim(spell) {
    if (spell.aimed) {
      const at = await this.#aiming.ask(spell);
      return at && { at };
    }
    this.#aiming.cancel();
    if (spell.range === 0) return {};
    if (spell.harmful) {
      const enemy = this.enemy();
      return enemy && { entityId: enemy.entityId };
    }
    const { target } = this.#game;
    return target && this.#isFriend(target) ? { entityId: target.entityId } : {};
  }

  /** @param {SeenEntity} entity */
  #isFriend(entity) {
    const isOfPlayers = entity.kind === "PLAYER" || Boolean(entity.status?.owner);
    return isOfPlayers && !this.#game.mirror.isEnemy(entity);
  }
}
