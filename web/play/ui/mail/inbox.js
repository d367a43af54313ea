// The letters that have arrived: reading, taking and returning them.

import { button, coins, icon, isolate, make, phrase } from "../dom.js";
import { slotGroup } from "../goods.js";
import { Inquiry, note, Pages } from "../inquiry.js";
import { iconOf, itemSlot } from "../items.js";
import { confirm } from "../popups.js";
import { isShown, live } from "../tabs.js";
import { moment, timeUntil } from "../times.js";

/** @import { Letter, Occasion } from "/sdk/index.js" */
/** @import { Game } from "../../game.js" */
/** @import { Panel } from "../panel.js" */

/** What comes before the subject. @type {Partial<Record<Occasion, string>>} */
const OCCASIONS = {
  RETURNED: "Returned",
  PAID: "Paid",
  SOLD: "Sold",
  BOUGHT: "Bought",
  OUTBID: "Outbid",
  EXPIRED: "Expired",
  GUILD_ENDED: "Guild ended",
};
const OF_THE_MARKET = ["SOLD", "BOUGHT", "OUTBID", "EXPIRED"];

/** @type {(game: Game, panel: Panel, notices: () => number, answer: (to: string, subject: string) => void) => HTMLElement} */
export function inbox(game, panel, notices, answer) {
  /** @type {Pages<number>} */
  const pages = new Pages();
  let openId = 0;
  const list = new Inquiry(
    game,
    () => isShown(element) && [pages.trail, notices()],
    () => game.client.call("C_MailListReq", { after: pages.after }),
  );

  const actions = (/** @type {Letter} */ letter) => {
    const { letterId, price, from, subject, occasion } = letter;
    const take = async () => {
      const question = make("span", "", "Pay ", coins(price), phrase` to ${from}?`);
      if (price > 0 && !(await confirm(question, "Pay"))) return;
      await game.operate("C_MailTakeReq", { letterId, price });
      list.refresh();
    };
    const giveBack = async () => (await game.call("C_MailReturnReq", { letterId }), list.refresh());
    const isEmpty = letter.items.length === 0 && letter.money === 0;
    return make(
      "div",
      "row answers",
      button("Back", () => (openId = 0)),
      occasion === "UNSPECIFIED" && from !== "" && button("Reply", () => answer(from, subject)),
      letter.expiresMs > 0 && !isEmpty && button("Return", giveBack),
      button(isEmpty ? "Delete" : price > 0 ? "Pay and take" : "Take", take, "primary"),
    );
  };

  /** @type {HTMLElement} */
  const element = live(
    panel,
    () => [list.state, openId, game.catalog],
    () =>
      list.show(({ letters, next }) => {
        const open = letters.find(({ letterId }) => letterId === openId);
        if (open) return [make("article", "stack", ...contentsOf(game, open), actions(open))];
        return [
          ...letters.map((letter) => letterRow(game, letter, () => (openId = letter.letterId))),
          letters.length === 0 && note("No letters."),
          pages.controls(next || undefined),
        ];
      }),
  );
  game.watch(
    () => [panel.isOpen],
    () => panel.isOpen || ((openId = 0), pages.rewind()),
  );
  return element;
}

/** @type {(game: Game, letter: Letter) => HTMLElement} */
function subjectOf(game, { occasion, subject }) {
  const words = OF_THE_MARKET.includes(occasion) ? game.named(subject) : subject;
  const prefix = OCCASIONS[occasion];
  return make("h3", "", prefix && `${prefix}: `, isolate(words || "No subject"));
}

/** A player cannot pass for the game, whose letters have a badge. @param {Letter} letter */
function senderOf({ from, occasion, sentMs }) {
  const nobody = OF_THE_MARKET.includes(occasion) ? "The market" : "No sender";
  const badge = occasion === "FROM_THE_GAME" && make("span", "badge good", "Official");
  const name = from ? isolate(from) : !badge && nobody;
  return make("p", "dim", name, " ", badge, ` · ${moment(sentMs)}`);
}

/** @type {(game: Game, letter: Letter, open: () => unknown) => HTMLElement} */
function letterRow(game, letter, open) {
  const [item] = letter.items;
  const picture = item
    ? iconOf(game.templateOf(item.templateId))
    : icon(letter.money > 0 ? "coin" : "letter");
  const words = make("div", "grow", subjectOf(game, letter), senderOf(letter));
  const cost = letter.price > 0 && make("span", "bad", "Costs ", coins(letter.price));
  return button([picture, words, cost], open, "row entry");
}

/** @type {(game: Game, letter: Letter) => (HTMLElement | false)[]} */
function contentsOf(game, letter) {
  const { text, items, money, price, expiresMs } = letter;
  const slots = items.map((item) => itemSlot(game, item));
  const fate = items.length > 0 || money > 0 ? "goes back" : "is thrown away";
  return [
    make("div", "", subjectOf(game, letter), senderOf(letter)),
    text !== "" && make("p", "prose", isolate(text)),
    slots.length > 0 && slotGroup("Enclosed", slots),
    money > 0 && make("p", "", "Enclosed: ", coins(money)),
    price > 0 && make("p", "bad", "Cash on delivery: taking this costs ", coins(price)),
    expiresMs > 0 && make("p", "dim", `It ${fate} in ${timeUntil(expiresMs)}.`),
  ];
}
