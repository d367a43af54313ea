// Words for what befalls the player without their doing.

import { phrase } from "./dom.js";
import { isBroken, nameOf } from "./items.js";
import { addLine, tell } from "./log.js";

/** @import { ArrivalCause, S_InventorySnapshot } from "/sdk/index.js" */
/** @import { Game } from "../game.js" */

/** @type {Partial<Record<ArrivalCause, string>>} */
const ARRIVALS = {
  OPERATOR: "A game master has moved you.",
  ZONE_CLOSED: "The zone that you were in has closed.",
  LEFT_THE_PARTY: "That place belongs to a party that you have left.",
};
/** A mute that ends later than this is as good as for ever. */
const YEARS_MS = 10 * 365 * 86_400_000;

/** @param {Game} game */
export function showNews(game) {
  const { client, mirror } = game;
  const arrive = () => {
    const why = ARRIVALS[mirror.zone.cause];
    if (why) tell(`${why} You are now in ${game.named(mirror.zone.zone)}.`);
  };
  arrive();
  client.on("S_ZoneEntered", arrive);
  followMute(game);
  followParty(game);
  followSpells(game);
  followBag(game);
}

/** @param {Game} game */
function followMute(game) {
  const until = () =>
    game.mirror.sheet.mutedUntilMs > Date.now() ? game.mirror.sheet.mutedUntilMs : 0;
  let wasMuted = false;
  game.watch(
    () => [until()],
    () => {
      if (until() > 0) {
        const end =
          until() - Date.now() < YEARS_MS ? ` until ${new Date(until()).toLocaleString()}` : "";
        tell(`A moderator has muted you${end}. You cannot chat or invite.`, "bad");
      } else if (wasMuted) {
        tell("You can chat again.", "good");
      }
      wasMuted = until() > 0;
    },
  );
}

/** @param {Game} game */
function followParty({ client, mirror }) {
  let before = mirror.party;
  client.on("S_Party", ({ members }) => {
    if (members.length === 0) {
      if (before.length > 0) tell("You are no longer in a party.");
    } else if (before.length === 0) {
      const others = members.filter((name) => name !== mirror.me?.name);
      tell(phrase`You are in a party with ${others.join(", ")}.`);
    } else {
      for (const name of before)
        if (!members.includes(name)) tell(phrase`${name} has left the party.`);
      for (const name of members)
        if (!before.includes(name)) tell(phrase`${name} has joined the party.`);
      if (members[0] !== before[0]) tell(phrase`${members[0]} now leads the party.`);
    }
    before = members;
  });
}

/** @param {Game} game */
function followSpells(game) {
  let before = game.mirror.sheet;
  game.client.on("S_CharacterSheet", (sheet) => {
    const learnt = sheet.spells.filter(
      ({ name }) => !before.spells.some((old) => old.name === name),
    );
    // Level 0 is the empty sheet from before the first.
    if (before.level > 0 && learnt.length > 0) {
      addLine("gain", [], `You learn ${learnt.map(({ name }) => game.named(name)).join(", ")}.`);
    }
    before = sheet;
  });
}

/** @param {Game} game */
function followBag(game) {
  const { client, mirror } = game;
  let before = mirror.inventory;
  /** Whether another hand than the player's has changed the bag. */
  let isOthersDoing = false;
  client.on("S_InventorySnapshot", () => (isOthersDoing = !game.isOperating));
  game.watch(
    () => [mirror.inventory],
    () => {
      const now = mirror.inventory;
      const [gains, losses] = [excess(game, now, before), excess(game, before, now, true)];
      if (isOthersDoing && losses) addLine("news", [], `You part with ${losses}.`);
      if (gains) addLine("gain", [], `You receive ${gains}.`);
      const whole = carried(before).filter((item) => !isBroken(game, item));
      for (const item of carried(now).filter((item) => isBroken(game, item))) {
        if (!whole.some(({ itemInstanceId }) => itemInstanceId === item.itemInstanceId)) continue;
        tell(`${nameOf(game, item)} has broken. A vendor can repair it.`, "bad");
      }
      [before, isOthersDoing] = [now, false];
    },
  );
}

/** @param {S_InventorySnapshot} inventory */
const carried = ({ items, equipment, purse }) => [...items, ...equipment, ...purse];

/**
 * What `one` has more of than `other`, in words.
 * @type {(game: Game, one: S_InventorySnapshot, other: S_InventorySnapshot, skipsAmmunition?: boolean) => string}
 */
function excess(game, one, other, skipsAmmunition = false) {
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (const { templateId: id, quantity } of carried(one))
    counts.set(id, (counts.get(id) ?? 0) + quantity);
  for (const { templateId: id, quantity } of carried(other))
    counts.set(id, (counts.get(id) ?? 0) - quantity);
  if (skipsAmmunition) {
    for (const { templateId } of one.equipment)
      counts.delete(game.templateOf(templateId).ammunition);
  }
  const parts = [...counts]
    .filter(([, count]) => count > 0)
    .map(([id, count]) => `${count} × ${game.itemName(id)}`);
  const money = one.money - other.money;
  if (money > 0) parts.push(money === 1 ? "1 coin" : `${money} coins`);
  return parts.join(", ");
}
