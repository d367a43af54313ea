// Recipes, and upgrades of equipment.

import { button, coins, labelled, make, titleOf } from "./dom.js";
import { emptySlot, itemRow, itemSlot, nameOf } from "./items.js";
import { Panel } from "./panel.js";
import { toast } from "./toasts.js";

/** @import { InventoryItem, ItemCount, Recipe } from "/sdk/index.js" */
/** @import { Game } from "../game.js" */

/** @param {Game} game */
export function craftPanel(game) {
  const panel = new Panel(game, "Crafting", "dialog");
  panel.show(
    () => [game.mirror.inventory, game.catalog],
    () => {
      const { equipment, items } = game.mirror.inventory;
      const upgrades = [...equipment, ...items].flatMap((item) => upgradeRows(game, item));
      return [
        ...game.catalog.recipes.map((recipe) => recipeRow(game, recipe)),
        game.catalog.recipes.length === 0 && make("p", "dim", "This world has no recipes."),
        upgrades.length > 0 && make("p", "divider", "upgrades"),
        ...upgrades,
      ];
    },
  );
  return panel;
}

/**
 * @param {Game} game
 * @param {{inputs: ItemCount[], money: number}} price
 */
function costOf(game, { inputs, money }) {
  const parts = inputs.map(({ templateId, quantity }) => ({
    isMet: game.countOf(templateId) >= quantity,
    text: /** @type {string | Node} */ (`${quantity} ${game.templateOf(templateId).name}`),
  }));
  if (money > 0) parts.push({ isMet: game.mirror.inventory.money >= money, text: coins(money) });
  const shown = parts.map(({ isMet, text }) => make("span", isMet ? "dim" : "bad", text));
  return { isMet: parts.every(({ isMet }) => isMet), element: make("p", "cost", ...shown) };
}

/** @type {(game: Game, recipe: Recipe) => HTMLElement} */
function recipeRow(game, recipe) {
  const [title, cost, [output]] = [titleOf(recipe.name), costOf(game, recipe), recipe.outputs];
  const craft = () => game.operate("C_CraftReq", { recipe: recipe.name });
  const action = labelled(`Craft ${title}`, button("Craft", craft, "primary"));
  action.disabled = !cost.isMet;
  return itemRow(output ? itemSlot(game, output) : emptySlot(), title, cost.element, action);
}

/** @type {(game: Game, item: InventoryItem) => HTMLElement[]} */
function upgradeRows(game, item) {
  const [step, name] = [game.catalog.upgrades[item.upgradeLevel], nameOf(game, item)];
  if (!step || game.templateOf(item.templateId).slots.length === 0) return [];
  const cost = costOf(game, step);
  cost.element.append(make("span", "dim", `${Math.round(step.chance * 100)}% chance`));
  const upgrade = async () => {
    const result = await game.operate("C_UpgradeReq", { itemInstanceId: item.itemInstanceId });
    if (result?.upgraded) toast(`${name} is upgraded.`, "good");
    else if (result) toast(`The upgrade of ${name} failed.`, "bad");
  };
  const action = labelled(`Upgrade ${name}`, button("Upgrade", upgrade));
  action.disabled = !cost.isMet;
  return [itemRow(itemSlot(game, item), name, cost.element, action)];
}
