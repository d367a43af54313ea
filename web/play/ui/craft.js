// Recipes, and upgrades of equipment.

import { button, coins, labelled, make } from "./dom.js";
import { atMost, emptySlot, isBroken, itemRow, itemSlot, nameOf } from "./items.js";
import { tell } from "./log.js";
import { Panel } from "./panel.js";
import { confirm } from "./popups.js";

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
    text: /** @type {string | Node} */ (`${quantity} ${game.itemName(templateId)}`),
  }));
  if (money > 0) parts.push({ isMet: game.mirror.inventory.money >= money, text: coins(money) });
  const shown = parts.map(({ isMet, text }) => make("span", isMet ? "dim" : "bad", text));
  return { isMet: parts.every(({ isMet }) => isMet), element: make("p", "cost", ...shown) };
}

/** @type {(game: Game, recipe: Recipe) => HTMLElement} */
function recipeRow(game, recipe) {
  const [title, cost, [output]] = [game.named(recipe.name), costOf(game, recipe), recipe.outputs];
  const craft = () =>
    game.operate("C_CraftReq", { recipe: recipe.name, maxPrice: atMost(recipe.money) });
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
  const wears = step.chance < 1 && game.templateOf(item.templateId).maxDurability > 0;
  const loss = wears ? Math.min(step.wear, item.durability) : 0;
  const mayBreak = loss > 0 && loss === item.durability;
  const risk = mayBreak ? "Failing breaks it" : loss > 0 && `Failing costs ${loss} durability`;
  const warning = isBroken(game, item) ? "Repair it first" : risk;
  if (warning) cost.element.append(make("span", "bad", warning));
  const upgrade = async () => {
    if (mayBreak && !(await confirm(`If this fails, ${name} breaks.`, "Upgrade"))) return;
    const { itemInstanceId } = item;
    const result = await game.operate("C_UpgradeReq", {
      itemInstanceId,
      maxPrice: atMost(step.money),
    });
    const harm = loss > 0 ? `, and cost it ${loss} durability` : "";
    if (result?.upgraded) tell(`${name} is upgraded.`, "good");
    else if (result) tell(`The upgrade of ${name} failed${harm}.`, "bad");
  };
  const action = labelled(`Upgrade ${name}`, button("Upgrade", upgrade));
  action.disabled = !cost.isMet || isBroken(game, item);
  return [itemRow(itemSlot(game, item), name, cost.element, action)];
}
