// Buying, selling, buying back and repairs. Each request names the price that was shown.

import { handOver } from "./bag.js";
import { button, coins, labelled, make } from "./dom.js";
import { acceptDrops } from "./drag.js";
import { section } from "./inquiry.js";
import { atMost, itemRow, itemSlot, nameOf, priceTag, worthOf } from "./items.js";
import { Panel } from "./panel.js";
import { askQuantity } from "./popups.js";

/** @import { InventoryItem, S_Vendor, Sale, Ware } from "/sdk/index.js" */
/** @import { Dealer } from "../controls.js" */
/** @import { Counterpart, Game } from "../game.js" */

/** @type {(game: Game, bag: Panel) => Dealer} */
export function vendorDealer(game, bag) {
  const panel = new Panel(game, "Vendor", "dialog");
  /** @type {S_Vendor} */
  let vendor = { entityId: 0, wares: [], buyBack: [] };

  /** @type {Counterpart} */
  const counterpart = {
    verb: "Sell",
    prepare(item) {
      const [{ entityId }, { itemInstanceId }, minPrice] = [vendor, item, worthOf(game, item)];
      return (quantity) =>
        game.operate("C_SellReq", { entityId, itemInstanceId, quantity, minPrice });
    },
  };

  panel.show(
    () => [vendor, game.mirror.inventory, game.catalog],
    () => {
      const { entityId, wares, buyBack } = vendor;
      const { equipment, items } = game.mirror.inventory;
      return [
        make("p", "dropzone", "Drag an item here to sell it"),
        ...wares.map((ware) => wareRow(game, entityId, ware)),
        ...section(
          "repairs",
          [...equipment, ...items].flatMap((item) => repairRows(game, entityId, item)),
        ),
        ...section(
          "buy back",
          buyBack.flatMap((sale) => saleRows(game, entityId, sale)),
        ),
      ];
    },
  );
  acceptDrops(panel.body, ({ item, from }) => from === "BAG" && handOver(counterpart, item));
  panel.onClose = () => game.counterpart === counterpart && (game.counterpart = undefined);

  // A sale changes the buy-back list. A refusal, which brings a bag too, may mean a new price.
  game.watch(
    () => [game.mirror.inventory, game.catalog],
    async () => {
      if (!panel.isOpen) return;
      const { entityId } = vendor;
      const fresh = await game.client.call("C_VendorOpenReq", { entityId }).catch(() => undefined);
      if (fresh?.entityId === vendor.entityId) vendor = fresh;
    },
  );

  return async (entity) => {
    const reply = await game.call("C_VendorOpenReq", { entityId: entity.entityId });
    if (!reply) return;
    vendor = reply;
    bag.open();
    panel.open(game.entityName(entity), entity);
    game.counterpart = counterpart;
  };
}

/** @type {(game: Game, entityId: number, ware: Ware) => HTMLElement} */
function wareRow(game, entityId, { templateId, price, currency }) {
  const [name, { maxStack }] = [game.itemName(templateId), game.templateOf(templateId)];
  const means = currency ? game.countOf(currency) : game.mirror.inventory.money;
  const affordable = Math.min(maxStack, price > 0 ? Math.floor(means / price) : Infinity);
  const buy = async () => {
    const quantity = await askQuantity("Buy", affordable, 1);
    const terms = { maxPrice: atMost(price), currency };
    if (quantity > 0) game.operate("C_BuyReq", { entityId, templateId, quantity, ...terms });
  };
  const action = labelled(`Buy ${name}`, button("Buy", buy));
  action.disabled = affordable < 1;
  const slot = itemSlot(game, { templateId, quantity: 1 });
  return itemRow(slot, name, priceTag(game, price, currency), action);
}

/** @type {(game: Game, entityId: number, item: InventoryItem) => HTMLElement[]} */
function repairRows(game, entityId, item) {
  const { maxDurability, value } = game.templateOf(item.templateId);
  if (item.durability >= maxDurability) return [];
  const price = Math.ceil((value * (maxDurability - item.durability)) / maxDurability);
  const { itemInstanceId } = item;
  const repair = () =>
    game.operate("C_RepairReq", { entityId, itemInstanceId, maxPrice: atMost(price) });
  const action = labelled(`Repair ${game.itemName(item.templateId)}`, button("Repair", repair));
  return [itemRow(itemSlot(game, item), nameOf(game, item), coins(price), action)];
}

/** @type {(game: Game, entityId: number, sale: Sale) => HTMLElement[]} */
function saleRows(game, entityId, { item, price, saleId }) {
  if (!item) return [];
  const [name, undo] = [
    nameOf(game, item),
    () => game.operate("C_BuyBackReq", { entityId, saleId }),
  ];
  const action = labelled(`Buy back ${name}`, button("Buy back", undo));
  action.disabled = price > game.mirror.inventory.money;
  return [itemRow(itemSlot(game, item), name, coins(price), action)];
}
