// A guild's vault and its log.

import { button, coins, isolate, make } from "../dom.js";
import { field, numberIn, numberInput } from "../forms.js";
import { goodsPicker, slotGroup } from "../goods.js";
import { Inquiry, note, section } from "../inquiry.js";
import { itemSlot, lotOf } from "../items.js";
import { askQuantity, confirm } from "../popups.js";
import { isAtHand } from "../services.js";
import { isShown, live } from "../tabs.js";
import { moment } from "../times.js";
import { limitsOf } from "./ranks.js";

/** @import { InventoryItem, S_GuildVault, VaultMove } from "/sdk/index.js" */
/** @import { Game } from "../../game.js" */
/** @import { Panel } from "../panel.js" */
/** @import { Membership } from "./guild.js" */

/** @type {(game: Game, panel: Panel, own: Membership) => HTMLElement} */
export function vaultView(game, panel, own) {
  const [element, inside, afar] = [make("div", ""), make("div", "stack"), note()];
  game.everyFrame(() => {
    if (!isShown(element) || inside.hidden !== isAtHand(game, "guilds")) return;
    [afar.hidden, inside.hidden] = [inside.hidden, !inside.hidden];
    afar.textContent = `The vault is at the ${game.named(game.catalog.guilds?.at ?? "")}.`;
  });
  const vault = new Inquiry(
    game,
    () => isShown(inside) && [game.mirror.inventory, own.guild],
    () => game.client.call("C_GuildVaultReq"),
  );

  const withdraw = async (/** @type {InventoryItem} */ { itemInstanceId, quantity: most }) => {
    const quantity = await askQuantity("Withdraw", most);
    if (quantity > 0) game.operate("C_GuildWithdrawReq", { itemInstanceId, quantity });
  };
  /** @type {(verb: "Deposit" | "Withdraw", most: number, isAllowed?: boolean) => HTMLElement} */
  const moneyButton = (verb, most, isAllowed) => {
    const move = async () => {
      const amount = numberInput({ min: "1", max: `${most}`, required: true });
      if (!(await confirm(`${verb} how much?`, verb, field("Coins", amount)))) return;
      game.operate(`C_Guild${verb}Req`, { money: numberIn(amount) });
    };
    return Object.assign(button(`${verb} coins`, move, "small"), { disabled: !isAllowed || !most });
  };
  const contents = (/** @type {S_GuildVault} */ { items, money, capacity }) => {
    const { mayDeposit, mayWithdraw } = own.rights;
    const slots = items.map((item) =>
      itemSlot(game, item, () => (mayWithdraw ? [["Withdraw", () => withdraw(item)]] : [])),
    );
    const limits = limitsOf(own.rights);
    return [
      make(
        "div",
        "row",
        make("span", "grow", coins(money)),
        moneyButton("Deposit", game.mirror.inventory.money, mayDeposit),
        moneyButton("Withdraw", money, mayWithdraw),
      ),
      make("p", "divider", `${items.length} of ${capacity} slots`),
      slots.length > 0 && slotGroup("In the vault", slots),
      mayWithdraw
        ? limits !== "" && note(`You may take ${limits}.`)
        : note("Your rank may not withdraw."),
    ];
  };
  const select = () => [vault.state, game.catalog];
  inside.append(
    live(panel, select, () => vault.show(contents), "stack"),
    goodsPicker(game, panel, inside, "Deposit", ({ itemInstanceId, quantity }) =>
      game.operate("C_GuildDepositReq", { itemInstanceId, quantity }),
    ),
    live(panel, select, () => section("log", vault.reply?.log.map((it) => logRow(game, it)) ?? [])),
  );
  afar.hidden = true;
  element.append(afar, inside);
  return element;
}

/** @type {(game: Game, move: VaultMove) => HTMLElement} */
function logRow(game, { name, templateId, change, unixMs }) {
  const quantity = Math.abs(change);
  const what = templateId ? lotOf(game, { templateId, quantity }) : coins(quantity);
  const deed = [isolate(name || "Someone"), change > 0 ? " put in " : " took ", what];
  return make("div", "row", make("p", "grow", ...deed), make("span", "dim", moment(unixMs)));
}
