// Mail, the market, guilds, friends and leaderboards, between a client of each codec.

import assert from "node:assert/strict";
import { test } from "node:test";
import { CODECS, failsWith, newPlayer, next, POTION, potions } from "./support/players.js";
import { Server } from "./support/server.js";

const PAGE = 50;
const ORE = 3001;
/** Beyond 32 bits. */
const FORTUNE = 2 ** 33 + 1;
const WORLD = {
  "world.toml": (text) =>
    text
      .replace(/^at = "\w+"\n/gm, "")
      .replace("[market]\n", "[market]\nmax_listings = 100\n")
      .replace("1001, quantity = 10", "1001, quantity = 99"),
};

const stackOf = ({ mirror }, id) => mirror.inventory.items.find((it) => it.templateId === id);
const some = (client, id, quantity) => ({
  itemInstanceId: stackOf(client, id).itemInstanceId,
  quantity,
});

async function mail(ann, bob) {
  const notice = next(bob, "S_MailNotice");
  const draft = { to: bob.mirror.me.name, subject: "Hi", items: [some(ann, POTION, 2)] };
  const { holderId } = await ann.operate("C_MailSendReq", { ...draft, price: FORTUNE });
  await notice;
  const [{ letterId, price }] = (await bob.call("C_MailListReq")).letters;
  assert.deepEqual([letterId, price, potions(ann)], [holderId, FORTUNE, 97]);
  await failsWith("NOT_ENOUGH_MONEY", bob.operate("C_MailTakeReq", { letterId, price }));
  await bob.call("C_MailReturnReq", { letterId });
  const [back] = (await ann.call("C_MailListReq")).letters;
  await ann.operate("C_MailTakeReq", { letterId: back.letterId });
  assert.deepEqual([back.occasion, potions(ann)], ["RETURNED", 99]);
}

async function market(ann, bob) {
  const auction = { ...some(ann, POTION, 1), price: 4, firstBid: 1 };
  for (let count = 0; count <= PAGE; count++) await ann.operate("C_MarketSellReq", auction);
  for (const client of [ann, bob]) {
    const first = await client.call("C_MarketSearchReq", { name: "potion" });
    const last = await client.call("C_MarketSearchReq", { name: "potion", after: first.next });
    const ids = new Set([...first.listings, ...last.listings].map((it) => it.listingId));
    assert.deepEqual([last.listings.length, ids.size, last.next.length], [1, PAGE + 1, 0]);
  }
  const [one, two, three] = (await bob.call("C_MarketSearchReq")).listings;
  await bob.operate("C_MarketBuyReq", { listingId: one.listingId, price: 4 });
  await bob.operate("C_MarketBidReq", { listingId: two.listingId, amount: 2 });
  await ann.operate("C_MarketCancelReq", { listingId: three.listingId });
  assert.deepEqual([potions(ann), potions(bob), bob.mirror.inventory.money], [49, 100, 94]);

  await bob.operate("C_MarketOrderReq", { templateId: ORE, quantity: 2, unitPrice: 3 });
  const [{ orderId, unitPrice }] = (await ann.call("C_MarketOrdersReq")).orders;
  await ann.operate("C_MarketFillReq", { orderId, unitPrice, ...some(ann, ORE, 2) });
  const [{ units, lowest }] = (await ann.call("C_MarketHistoryReq", { templateId: ORE })).days;
  assert.deepEqual([units, lowest], [2, 3]);
}

async function guild(ann, bob) {
  const characterName = ann.mirror.me.name;
  await bob.operate("C_GuildCreateReq", { name: "Watch" });
  const ranks = [{ name: "Chief" }, { name: "Hand", mayWithdraw: true }, { name: "New" }];
  await bob.call("C_GuildConfigureReq", { admission: "BY_APPLICATION", ranks });
  const change = next(ann, "S_GuildChanged");
  await bob.call("C_GuildInviteReq", { characterName });
  await change;
  await ann.call("C_GuildAcceptReq", { name: "Watch" });
  await bob.call("C_GuildPromoteReq", { characterName, rank: 1 });
  await bob.call("C_GuildMessageReq", { text: "Welcome" });
  const { admission, message, size } = await ann.call("C_GuildReq");
  assert.deepEqual([admission, message, size], ["BY_APPLICATION", "Welcome", 2]);

  await bob.operate("C_GuildDepositReq", { money: 10 });
  await ann.operate("C_GuildWithdrawReq", { money: 4 });
  for (const client of [ann, bob]) {
    const { money, log } = await client.call("C_GuildVaultReq");
    assert.deepEqual([money, log.map((move) => move.change)], [6, [-4, 10]]);
  }
  await bob.call("C_GuildRemoveReq", { characterName });
  await failsWith("NO_GUILD", ann.call("C_GuildLeaveReq"));
}

async function contacts(ann, bob) {
  const [her, him] = [ann.mirror.me.name, bob.mirror.me.name];
  const request = next(bob, "S_ContactsChanged");
  await ann.call("C_ContactReq", { characterName: him, standing: "FRIEND" });
  await request;
  await bob.call("C_ContactReq", { characterName: her, standing: "FRIEND" });
  const { friends } = await ann.call("C_ContactListReq");
  assert.deepEqual(friends, [{ name: him, mutual: true, online: true }]);
  let presence;
  ann.on("S_Presence", (news) => (presence = news));
  await bob.close();
  await ann.waitUntil(() => presence?.name === him && !presence.online);
}

test("two clients write, deal, share a guild and befriend each other", async (t) => {
  const server = await Server.start(WORLD);
  t.after(() => server.stop());
  const ann = await newPlayer(t, server.url, { codec: CODECS.json });
  const bob = await newPlayer(t, server.url, { codec: CODECS.binary });
  for (const part of [mail, market, guild, contacts]) await part(ann, bob);
  const { placings, endsMs } = await ann.call("C_LeaderboardReq", { board: "Hunters" });
  assert.deepEqual([placings, endsMs > 2 ** 32], [[], true]);
});
