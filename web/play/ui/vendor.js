// Buying, selling and repairs.

import { button, coins, labelled, make, titleOf } from "./dom.js";
import { acceptDrops } from "./drag.js";
import { itemRow, itemSlot, nameOf } from "./items.js";
import { Panel } from "./panel.js";
import { askQuantity } from "./popups.js";

/** @import { InventoryItem, S_Vendor, Ware } from "/sdk/index.js" */
/** @import { Dealer } from "../controls.js" */
/** @import { Counterpart, Game } from "../game.js" */

/** @type {(game: Game, bag: Panel) => Dealer} */
export function vendorDealer(game, bag) {
  const panel = new Panel(game, "Vendor", "dialog");
  /** @type {S_Vendor} */
  let vendor = { entityId: 0, wares: [] };

  /** @type {Counterpart} */
  const counterpart = {
    verb: "Sell",
    take: ({ itemInstanceId }, quantity) =>
      quantity > 0 &&
      game.operate("C_SellReq", { entityId: vendor.entityId, itemInstanceId, quantity }),
  };

  const wareRow = (/** @type {Ware} */ { templateId, price }) => {
    const { name, maxStack } = game.templateOf(templateId);
    const affordable = Math.min(maxStack, Math.floor(game.mirror.inventory.money / price));
    const buy = async () => {
      const quantity = await askQuantity("Buy", Math.max(1, affordable), 1);
      if (quantity > 0)
        game.operate("C_BuyReq", { entityId: vendor.entityId, templateId, quantity });
    };
    const action = labelled(`Buy ${name}`, button("Buy", buy));
    action.disabled = affordable < 1;
    return itemRow(itemSlot(game, { templateId, quantity: 1 }), name, coins(price), action);
  };

  const repairRows = (/** @type {InventoryItem} */ item) => {
    const { maxDurability, value, name } = game.templateOf(item.templateId);
    if (item.durability >= maxDurability) return [];
    const price = Math.ceil((value * (maxDurability - item.durability)) / maxDurability);
    const { itemInstanceId } = item;
    const repair = () => game.operate("C_RepairReq", { entityId: vendor.entityId, itemInstanceId });
    const action = labelled(`Repair ${name}`, button("Repair", repair));
    return [itemRow(itemSlot(game, item), nameOf(game, item), coins(price), action)];
  };

  panel.show(
    () => [vendor, game.mirror.inventory, game.catalog],
    () => {
      const { equipment, items } = game.mirror.inventory;
      const repairs = [...equipment, ...items].flatMap(repairRows);
      return [
        make("p", "dropzone", "Drag an item here to sell it"),
        ...vendor.wares.map(wareRow),
        repairs.length > 0 && make("p", "divider", "repairs"),
        ...repairs,
      ];
    },
  );
  acceptDrops(panel.body, async ({ item, from }) => {
    if (from === "BAG") counterpart.take(item, await askQuantity("Sell", item.quantity));
  });
  panel.onClose = () => game.counterpart === counterpart && (game.counterpart = undefined);

  return async (entity) => {
    const reply = await game.call("C_VendorOpenReq", { entityId: entity.entityId });
    if (!reply) return;
    vendor = reply;
    bag.open();
    panel.open(titleOf(entity.name), entity);
    game.counterpart = counterpart;
  };
}
