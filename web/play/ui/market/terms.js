// What the market's forms share: its charges, and the choice of an item and of a duration.

import { make } from "../dom.js";
import { numberInput, offer } from "../forms.js";

/** @import { Game } from "../../game.js" */

/** Rounded up, as the server does it. @type {(amount: number, percent?: number) => number} */
export function share(amount, percent = 0) {
  if (!Number.isSafeInteger(amount)) return 0;
  const millionths = BigInt(amount) * BigInt(Math.round(percent * 10_000));
  return Number((millionths + 999_999n) / 1_000_000n);
}

/** The items that can change hands. @param {Game} game */
export function itemSelect(game) {
  const select = make("select", "");
  game.watch(
    () => [game.catalog],
    () => {
      const ids = game.catalog.templates
        .filter(({ binds }) => binds !== "pickup")
        .map(({ templateId }) => templateId)
        .sort((one, other) => game.itemName(one).localeCompare(game.itemName(other)));
      offer(
        select,
        ids.map((id) => [String(id), game.itemName(id)]),
      );
    },
  );
  return select;
}

/** Left empty, it asks for the longest. @param {Game} game */
export function hoursInput(game) {
  const input = numberInput({ min: "1" });
  game.watch(
    () => [game.catalog],
    () => {
      const hours = game.catalog.market?.hours ?? 0;
      input.placeholder = String(+hours.toFixed(2));
      input.max = String(Math.ceil(hours));
    },
  );
  return input;
}
