// A new letter. It is kept after a refusal, so that what was written is not lost.

import { coins, make, nameInput, phrase } from "../dom.js";
import { field, form, numberIn, numberInput, textArea, textInput } from "../forms.js";
import { goodsOf, goodsPicker, slotGroup } from "../goods.js";
import { itemSlot } from "../items.js";
import { tell } from "../log.js";
import { live } from "../tabs.js";
import { span } from "../times.js";
import { toast } from "../toasts.js";

/** @import { InventoryItem } from "/sdk/index.js" */
/** @import { Game } from "../../game.js" */
/** @import { Panel } from "../panel.js" */

const MAX_SUBJECT = 80;
const MAX_TEXT = 2000;

/** @type {(game: Game, panel: Panel) => {element: HTMLElement, address: (to: string, subject: string) => void}} */
export function writingDesk(game, panel) {
  const [to, subject] = [nameInput("To", "Name"), textInput({ maxLength: MAX_SUBJECT })];
  const text = textArea(MAX_TEXT);
  const [money, price] = [numberInput({ placeholder: "0" }), numberInput({ placeholder: "0" })];
  /** @type {InventoryItem[]} */
  let enclosed = [];
  const without = (/** @type {InventoryItem} */ { itemInstanceId }) =>
    enclosed.filter((item) => item.itemInstanceId !== itemInstanceId);

  const attach = (/** @type {InventoryItem} */ item) => {
    const most = game.catalog.mail?.maxStacks ?? 0;
    if (without(item).length < most) enclosed = [...without(item), item];
    else toast(`A letter holds up to ${most} stacks.`, "bad");
  };
  const send = async () => {
    const name = to.value.trim();
    const isSent = await game.operate("C_MailSendReq", {
      to: name,
      subject: subject.value.trim(),
      text: text.value.trim(),
      items: enclosed.map(({ itemInstanceId, quantity }) => ({ itemInstanceId, quantity })),
      money: numberIn(money),
      price: numberIn(price),
    });
    if (!isSent) return;
    tell(phrase`Your letter to ${name} is on its way.`, "good");
    element.reset();
    enclosed = [];
  };
  // A stack may be used up or sold while the letter is being written.
  game.watch(
    () => [game.mirror.inventory],
    () => {
      const left = new Map(goodsOf(game).map((item) => [item.itemInstanceId, item.quantity]));
      enclosed = enclosed.filter((item) => item.quantity <= (left.get(item.itemInstanceId) ?? 0));
    },
  );

  const parcel = live(
    panel,
    () => [enclosed, game.catalog],
    () => {
      const slots = enclosed.map((item) =>
        itemSlot(game, item, () => [["Take back", () => (enclosed = without(item))]]),
      );
      return slots.length > 0
        ? [make("p", "divider", "enclosed"), slotGroup("Enclosed", slots)]
        : [];
    },
  );
  const postage = live(
    panel,
    () => [enclosed, game.catalog],
    () => {
      const { fee = 0, stackFee = 0, delaySeconds = 0 } = game.catalog.mail ?? {};
      const delay = delaySeconds > 0 && make("span", "dim", ` Arrives in ${span(delaySeconds)}.`);
      return ["Postage: ", coins(fee + stackFee * enclosed.length), delay];
    },
    "grow",
  );
  const element = form("stack", send);
  element.append(
    make("div", "row even", field("To", to), field("Subject", subject)),
    field("Text", text),
    goodsPicker(game, panel, element, "Attach", attach),
    parcel,
    make("div", "row even", field("Money to send", money), field("Cash on delivery", price)),
    make("div", "row", postage, make("button", "primary", "Send letter")),
  );
  return {
    element,
    address(name, about) {
      to.value = name;
      subject.value = [...`Re: ${about.replace(/^Re: /, "")}`].slice(0, MAX_SUBJECT).join("");
    },
  };
}
