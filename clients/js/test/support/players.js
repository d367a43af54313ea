// Characters for tests, which log out when their test ends.

import assert from "node:assert/strict";
import { binaryCodec } from "../../src/binary.js";
import { Client } from "../../src/index.js";

export const CODECS = { json: undefined, binary: binaryCodec };
export const PASSWORD = "correct horse";
export const POTION = 1001;
/** Generous, for a debug build on a busy machine. */
export const TIMEOUT_MS = 60_000;

let count = 0;

export async function connect(test, url, options) {
  const client = await Client.connect(url, { timeoutMs: TIMEOUT_MS, ...options });
  test.after(() => client.close());
  return client;
}

/** A new character, in the game. */
export async function newPlayer(test, url, options) {
  const [client, name] = [await connect(test, url, options), `Tester${++count}`];
  await client.register(name, PASSWORD);
  await client.enter(name, { create: true });
  return client;
}

export function potions(client) {
  const stacks = client.mirror.inventory.items.filter(({ templateId }) => templateId === POTION);
  return stacks.reduce((sum, { quantity }) => sum + quantity, 0);
}

export function drink(client, fields, options) {
  const [{ itemInstanceId, slotIndex }] = client.mirror.inventory.items;
  return client.operate("C_InventoryUseReq", { itemInstanceId, slotIndex, ...fields }, options);
}

/** The next event of this name. */
export function next(client, name) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`no ${name} event`)), TIMEOUT_MS);
    const stop = client.on(name, (event) => (clearTimeout(timer), stop(), resolve(event)));
  });
}

/** The names of these events, as they happen. */
export function record(client, ...names) {
  const seen = [];
  for (const name of names) client.on(name, () => seen.push(name));
  return seen;
}

export function failsWith(code, promise) {
  return assert.rejects(promise, { name: "ZonelineError", code });
}

export function entityNamed({ entities }, name) {
  return [...entities.values()].find((entity) => entity.name === name);
}

/** `seller` gives three potions, and `buyer` 25 coins. */
export async function trade(seller, buyer) {
  const sides = [seller, buyer];
  await seller.waitUntil(({ entities }) => entities.has(buyer.mirror.me.entityId));
  await seller.call("C_TradeOpenReq", { entityId: buyer.mirror.me.entityId });
  const { tradeId } = await buyer.call("C_TradeOpenReq", { entityId: seller.mirror.me.entityId });
  const { itemInstanceId } = seller.mirror.inventory.items.find((it) => it.templateId === POTION);
  await seller.call("C_TradeOfferReq", { tradeId, items: [{ itemInstanceId, quantity: 3 }] });
  const { version } = await buyer.call("C_TradeOfferReq", { tradeId, money: 25 });
  for (const side of sides) await side.call("C_TradeLockReq", { tradeId, version });
  for (const side of sides) await side.operate("C_TradeConfirmReq", { tradeId, version });
  for (const side of sides) await side.waitUntil(({ trade }) => trade.state === "COMPLETED");
}
