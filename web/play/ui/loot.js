// A chest, or loot on the ground.

import { button, coins, make } from "./dom.js";
import { itemRow, itemSlot, nameOf } from "./items.js";
import { Panel } from "./panel.js";

/** @import { S_Container } from "/sdk/index.js" */
/** @import { Dealer } from "../controls.js" */
/** @import { Game } from "../game.js" */

/** @type {(game: Game) => Dealer} */
export function lootDealer(game) {
  const panel = new Panel(game, "Loot", "dialog");
  /** @type {S_Container} */
  let contents = { entityId: 0, items: [], money: 0 };

  const take = async (/** @type {number} */ slotIndex) => {
    const { entityId } = contents;
    await game.operate("C_TakeReq", { entityId, slotIndex });
    // Loot that is empty is gone, and the panel closes with it.
    const fresh = await game.client.call("C_ContainerOpenReq", { entityId }).catch(() => undefined);
    if (fresh?.entityId === contents.entityId) contents = fresh;
  };
  const takeAll = async () => {
    if (await game.operate("C_TakeAllReq", { entityId: contents.entityId })) panel.close();
  };

  panel.show(
    () => [contents, game.catalog],
    () => {
      const { items, money } = contents;
      if (items.length === 0 && money === 0) return [make("p", "dim", "It is empty.")];
      const rows = items.map((item) => {
        const slot = itemSlot(game, item, () => [["Take", () => take(item.slotIndex)]]);
        return itemRow(
          slot,
          nameOf(game, item),
          undefined,
          button("Take", () => take(item.slotIndex)),
        );
      });
      const purse = make("span", "grow", money > 0 && coins(money));
      return [...rows, make("div", "row", purse, button("Take all", takeAll, "primary"))];
    },
  );

  return async (entity) => {
    const reply = await game.call("C_ContainerOpenReq", { entityId: entity.entityId });
    if (!reply) return;
    contents = reply;
    panel.open(game.entityName(entity), entity);
  };
}
