// The letters that nobody has taken yet, and those to all.

import { sendLetter, sendToAll } from "../../commands/mail.js";
import { Templates } from "../../data/templates.js";
import { badge, button, el, isolate } from "../../ui/dom.js";
import { formatCount, formatPercent, formatTime } from "../../ui/format.js";
import { contentsOf } from "./contents.js";
import { noteIfOff, societyPage } from "./frame.js";
import { holderCard } from "./holders.js";
import { nameSearch, queryOf } from "./search.js";

/** @import { Mailing } from "../../data/society-types.js" */
/** @import { View, Visit } from "../../router.js" */
/** @import { Search } from "./holders.js" */

/** By the protocol's `Occasion`. */
const OCCASIONS = [
  "",
  "",
  "returned",
  "paid",
  "sold",
  "bought",
  "outbid",
  "expired",
  "guild ended",
];

/**
 * @param {Visit} visit
 * @returns {View}
 */
export function lettersView({ monitor, params, signal }) {
  const [query, templates] = [queryOf(params, "character", "from"), new Templates()];
  const search = { query, templates, signal };
  const cards = [letterCard(search)];
  if (Object.keys(query).length === 0) cards.unshift(mailingCard(search));

  /** @param {string} label @param {() => Promise<unknown>} run */
  const offer = (label, run) =>
    monitor.may("mail") &&
    button(label, async () => {
      // A letter with no item can go without their names.
      await templates.load().catch(() => {});
      if (!signal.aborted) await run();
      for (const { refresh } of cards) refresh();
    });
  const tools = el(
    "div",
    "heading",
    nameSearch("letters", query, { character: "Reader", from: "Sender" }),
    offer("Send letter", () => sendLetter(templates.all, query.character ?? "")),
    offer("Send to all", () => sendToAll(templates.all)),
  );
  return societyPage("Letters", noteIfOff("mail", signal), tools, ...cards.map((it) => it.element));
}

/** @param {Search} search */
const letterCard = (search) =>
  holderCard(search, {
    kind: "letter",
    title: "Letters",
    none: "No letter waits. One is gone once it has been taken.",
    headings: ["Sent", "From", "To", "Letter", "Holds", "Goes back"],
    cellsOf: ({ terms: letter, ...holder }, who) => [
      el(
        "time",
        {},
        formatTime(letter.sent_ms),
        letter.arrives_ms > letter.sent_ms &&
          el("small", {}, `arrives ${formatTime(letter.arrives_ms)}`),
      ),
      el(
        "div",
        {},
        letter.from === null ? signatureOf(letter) : who(letter.from),
        el("small", "dim", OCCASIONS[letter.occasion]),
      ),
      who(letter.to),
      wordsOf(letter),
      el(
        "div",
        {},
        contentsOf(holder, search.templates),
        letter.price > 0 && el("small", "warn", `${formatCount(letter.price)} on delivery`),
      ),
      el("time", {}, letter.expires_ms === null ? "Never" : formatTime(letter.expires_ms)),
    ],
  });

/** @param {Search} search */
const mailingCard = (search) =>
  holderCard(search, {
    kind: "mailing",
    title: "Letters to all",
    none: "None has been sent.",
    headings: ["Progress", "From", "Letter", "Each holds", "Key"],
    cellsOf: ({ terms: { key, parcel, left } }) => {
      const items = parcel.items.map(([template, quantity]) => ({ template, quantity }));
      const contents = contentsOf({ money: parcel.money, items }, search.templates);
      return [progressOf(left), signatureOf(parcel), wordsOf(parcel), contents, isolate(key)];
    },
  });

/** It goes by characters' ids, which have gaps. @param {Mailing["left"]} left */
const progressOf = (left) =>
  badge(left ? [`About ${formatPercent(left[0] / (left[1] || 1))}`, "warn"] : ["Sent", "good"]);

/** @param {{signature: string}} letter */
const signatureOf = ({ signature }) =>
  signature ? isolate(signature) : el("span", "dim", "unsigned");

/** @param {{subject: string, text: string}} letter */
const wordsOf = ({ subject, text }) =>
  el("div", "words", el("b", {}, isolate(subject)), el("p", "message", text && isolate(text)));
