// A trade with another player: invite, offer, lock, confirm.

import { button, coins, icon, labelled, make, phrase } from "./dom.js";
import { acceptDrops } from "./drag.js";
import { emptySlot, itemSlot } from "./items.js";
import { Panel } from "./panel.js";
import { askQuantity } from "./popups.js";
import { describe, invite, toast } from "./toasts.js";

/** @import { OfferedItem, S_Trade, SeenEntity, TradeSide } from "/sdk/index.js" */
/** @import { Counterpart, Game } from "../game.js" */

const SLOTS_IN_A_ROW = 8;
/** @type {TradeSide} */
const NOTHING = { items: [], money: 0, locked: false, confirmed: false };

/** Invites a player, or accepts their invitation. @type {(game: Game, partner: SeenEntity) => Promise<void>} */
export async function tradeWith(game, partner) {
  const isInReach = game.distanceTo(partner) < game.catalog.reach * 0.9;
  if (isInReach || (await game.approach(partner))) {
    game.call("C_TradeOpenReq", { entityId: partner.entityId });
  }
}

/** @type {(game: Game, bag: Panel) => void} */
export function showTrade(game, bag) {
  const table = new TradeTable(game, bag);
  /** By the ids of their trades. @type {Map<number, HTMLElement>} */
  const invitations = new Map();
  /** @type {S_Trade | undefined} */
  let seen;

  /** Several can come in one frame, so this follows messages as well as the mirror. */
  const follow = () => {
    const { trade, entities } = game.mirror;
    if (trade === seen) return;
    seen = trade;
    for (const [id, card] of invitations) {
      if (trade && id !== trade.tradeId && card.isConnected) continue;
      card.remove();
      invitations.delete(id);
    }
    if (!trade) return table.end();
    const { tradeId, state, code } = trade;
    const partner = entities.get(trade.partnerEntityId);
    const name = partner?.name ?? "The other player";
    if (state === "OPEN") {
      table.show(trade, name);
      if (code !== "NONE") toast(describe(trade), "bad");
    } else if (state === "INVITING") {
      toast(phrase`Waiting for ${name} to accept the trade.`);
    } else if (state === "INVITED" && partner) {
      const decline = () => game.call("C_TradeCancelReq", { tradeId });
      const accept = () => tradeWith(game, partner);
      invitations.set(tradeId, invite(phrase`${name} wants to trade.`, accept, decline));
    } else if (state === "COMPLETED") {
      table.end(tradeId);
      toast("The trade is complete.", "good");
    } else {
      table.end(tradeId);
      toast(code === "NONE" ? "The trade was cancelled." : describe(trade));
    }
  };
  game.client.on("S_Trade", follow);
  game.everyFrame(follow);
}

class TradeTable {
  #game;
  #bag;
  #panel;
  /** @type {S_Trade | undefined} */
  #trade;
  #partnerName = "";
  #money = Object.assign(make("input", ""), { type: "number", min: "0", value: "0" });
  /** Each change of the offer builds on the reply to the one before. @type {Promise<unknown>} */
  #offering = Promise.resolve();

  /** @type {Counterpart} */
  #counterpart = {
    verb: "Offer",
    takesCurrency: true,
    prepare:
      ({ itemInstanceId }) =>
      (quantity) =>
        this.#offer(itemInstanceId, quantity),
  };

  /**
   * @param {Game} game
   * @param {Panel} bag
   */
  constructor(game, bag) {
    this.#game = game;
    this.#bag = bag;
    const panel = (this.#panel = new Panel(game, "Trade", "trade"));
    const [mine, rest] = [make("div", "stack"), make("div", "stack")];
    const hint = make("span", "dim grow", "Drag items here from your bag.");
    // The field stays in place while the rest is redrawn, so typing in it is not cut short.
    panel.body.append(
      mine,
      make("div", "row money", hint, icon("coin"), labelled("Money to offer", this.#money)),
      rest,
    );
    const select = () => [this.#trade, game.catalog];
    panel.show(select, () => this.#side("You offer", this.#trade?.mine, true), mine);
    panel.show(select, () => this.#theirs(), rest);
    this.#money.addEventListener("focus", () => this.#money.select());
    this.#money.addEventListener("change", () => this.#offer());
    acceptDrops(panel.body, async ({ item, from }, wantsPart) => {
      const quantity = wantsPart ? await askQuantity("Offer", item.quantity) : item.quantity;
      if (from === "BAG" && quantity > 0) this.#offer(item.itemInstanceId, quantity);
    });
    panel.onClose = () => {
      if (game.counterpart === this.#counterpart) game.counterpart = undefined;
      if (this.#trade) game.call("C_TradeCancelReq", { tradeId: this.#trade.tradeId });
    };
  }

  /** @type {(trade: S_Trade, partnerName: string) => void} */
  show(trade, partnerName) {
    [this.#trade, this.#partnerName] = [trade, partnerName];
    if (!this.#panel.isOpen) {
      this.#money.value = "0";
      this.#bag.open();
      this.#panel.open(phrase`Trade with ${partnerName}`);
    }
    this.#game.counterpart = this.#counterpart;
  }

  /** @param {number} [tradeId] Any trade, unless given. */
  end(tradeId = this.#trade?.tradeId) {
    if (tradeId !== this.#trade?.tradeId) return;
    this.#trade = undefined;
    this.#panel.close();
  }

  /** The mirror is a frame fresher, but its news may be of another player's invitation. */
  #latest() {
    const { trade } = this.#game.mirror;
    return trade?.tradeId === this.#trade?.tradeId ? trade : this.#trade;
  }

  /** Accepts the partner's offer as it was shown, and the player's own as last typed. @param {S_Trade} shown */
  async #lock(shown) {
    if (this.#money.valueAsNumber !== shown.mine?.money) this.#offer();
    await this.#offering;
    const latest = this.#latest();
    const goods = (/** @type {S_Trade} */ { theirs = NOTHING }) =>
      JSON.stringify([theirs.items, theirs.money]);
    const isSame = latest?.tradeId === shown.tradeId && goods(latest) === goods(shown);
    const { tradeId, version } = isSame ? latest : shown;
    this.#game.call("C_TradeLockReq", { tradeId, version });
  }

  /** Offers the money in the field, and `quantity` of a stack: 0 takes it back. */
  #offer(itemInstanceId = 0, quantity = 0) {
    this.#offering = this.#offering.then(async () => {
      const [trade, { inventory }] = [this.#latest(), this.#game.mirror];
      if (trade?.state !== "OPEN") return;
      /** @type {OfferedItem[]} */
      const items = [
        ...(trade.mine?.items ?? []).filter((item) => item.itemInstanceId !== itemInstanceId),
        { itemInstanceId, quantity },
      ]
        .filter((item) => item.quantity > 0)
        .map(({ itemInstanceId, quantity }) => ({ itemInstanceId, quantity }));
      const money = Math.max(
        0,
        Math.min(inventory.money, Math.floor(this.#money.valueAsNumber) || 0),
      );
      // Offering the same again would undo the partner's lock.
      const isNews = itemInstanceId !== 0 || money !== trade.mine?.money;
      const offer = { tradeId: trade.tradeId, items, money };
      const reply = isNews ? await this.#game.call("C_TradeOfferReq", offer) : trade;
      if (document.activeElement !== this.#money || money !== this.#money.valueAsNumber) {
        this.#money.value = String((reply ?? trade).mine?.money ?? 0);
      }
    });
  }

  /**
   * @param {string | HTMLElement} title
   * @param {TradeSide | undefined} side
   * @param {boolean} isMine
   */
  #side(title, { items, locked, confirmed } = NOTHING, isMine = false) {
    const slots = items.map((item) =>
      itemSlot(this.#game, item, () =>
        isMine ? [["Take back", () => this.#offer(item.itemInstanceId)]] : [],
      ),
    );
    const blanks = Array.from({ length: SLOTS_IN_A_ROW - (slots.length % SLOTS_IN_A_ROW) }, () =>
      emptySlot(),
    );
    const badge = locked && make("span", "badge good", confirmed ? "Confirmed" : "Locked");
    const heading = make("h3", "grow", title);
    const grid = labelled(heading.textContent ?? "", make("div", "slots", ...slots, ...blanks));
    grid.setAttribute("role", "group");
    return [make("div", "row", heading, badge), grid];
  }

  #theirs() {
    if (!this.#trade) return [];
    // What is accepted is the version on the screen, whatever has come since.
    const shown = this.#trade;
    const { tradeId, version, mine = NOTHING, theirs = NOTHING } = shown;
    const lock = button("Lock offer", () => this.#lock(shown));
    const agree = async () => {
      // The reply is not an S_Trade, so nothing else says that this side has confirmed.
      if (await this.#game.operate("C_TradeConfirmReq", { tradeId, version })) {
        Object.assign(confirm, { disabled: true, textContent: "Confirmed" });
      }
    };
    const confirm = button("Confirm", agree, "primary");
    lock.disabled = mine.locked;
    confirm.disabled = !mine.locked || !theirs.locked || mine.confirmed;
    return [
      ...this.#side(phrase`${this.#partnerName} offers`, theirs),
      make("div", "row", make("span", "grow"), coins(theirs.money)),
      make("div", "row even", lock, confirm),
    ];
  }
}
