// The package as a user gets it: packed, installed in a new project, and used as the manual says.

import assert from "node:assert/strict";
import { mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { newPlayer, POTION } from "./support/players.js";
import { REPOSITORY, run, Server } from "./support/server.js";

const MAX_LINES = 30;
const MARKET = [19.5, 19.5];

let server, project;
const inProject = (program, ...words) => run(program, words, { cwd: project, timeout: 300_000 });

/** Stands in for `npm install NAME`, which would need a registry. */
async function withPeer(t, name) {
  const link = join(project, "node_modules", name);
  await symlink(join(REPOSITORY, "node_modules", name), link);
  t.after(() => rm(link));
}

before(async () => {
  const quick = (text) => text.replace("[characters]\n", "[characters]\nspeed = 15\n");
  server = await Server.start({ "world.toml": quick });
  project = await mkdtemp(join(tmpdir(), "zoneline-project-"));
  await writeFile(join(project, "package.json"), '{"type": "module"}');
  const packed = await inProject("npm", "pack", "--silent", join(REPOSITORY, "clients/js"));
  await inProject("npm", "install", "--offline", "--no-audit", `./${packed.stdout.trim()}`);
});

after(async () => {
  await server?.stop();
  await rm(project, { recursive: true, force: true });
});

async function writeFirstClient(file, change = (source) => source) {
  const manual = await readFile(join(REPOSITORY, "docs/js-client.md"), "utf8");
  const [, source] = /```js\n(.*?)```/s.exec(manual);
  assert.ok(source.trimEnd().split("\n").length <= MAX_LINES);
  await writeFile(join(project, file), change(source));
}

/** Another account puts two potions on the market, for 7 coins. */
async function listPotions(t) {
  const seller = await newPlayer(t, server.url);
  await server.api("teleport", { character: seller.mirror.me.name, zone: "town", at: MARKET });
  await seller.waitUntil((mirror) => mirror.positionOf(mirror.me).y === MARKET[1]);
  const { itemInstanceId } = seller.mirror.inventory.items.find((it) => it.templateId === POTION);
  await seller.operate("C_MarketSellReq", { itemInstanceId, quantity: 2, price: 7 });
  return seller;
}

test("the manual's first client walks to the market, and buys what another has listed", async (t) => {
  await withPeer(t, "ws");
  await writeFirstClient("first.js");
  const play = async () => (await inProject("node", "first.js", server.url)).stdout;
  assert.equal(await play(), "Nothing is for sale.\n");
  const seller = await listPotions(t);
  assert.equal(await play(), `Bought 2 from ${seller.mirror.me.name}. 93 coins are left.\n`);
  assert.deepEqual((await seller.call("C_MarketSearchReq", { own: true })).listings, []);
});

test("it runs in binary, with protobufjs", async (t) => {
  await withPeer(t, "ws");
  await withPeer(t, "protobufjs");
  await writeFirstClient("binary.js", (source) =>
    `import { binaryCodec } from "zoneline-client/binary";\n${source}`
      .replace(/connect\((.*)\)/, "connect($1, { codec: binaryCodec })")
      .replaceAll(/"Ann"/gi, '"Bea"'),
  );
  assert.match(await readFile(join(project, "binary.js"), "utf8"), /codec: binaryCodec/);
  await listPotions(t);
  const { stdout } = await inProject("node", "binary.js", server.url);
  assert.match(stdout, /^Bought 2 from .* 93 coins/);
});

test("it needs no other package, and says what to do where there is no WebSocket", async () => {
  const script = `delete globalThis.WebSocket;
    await (await import("zoneline-client")).Client.connect(process.argv[2]);`;
  await writeFile(join(project, "bare.js"), script);
  await assert.rejects(inProject("node", "bare.js", server.url), /npm install ws/);
});

test("its types accept what is right, and refuse what is wrong", async () => {
  const source = `
    import { Client, type InventoryItem, type Mirror, ZonelineError } from "zoneline-client";
    import { binaryCodec } from "zoneline-client/binary";
    const client = await Client.connect("ws://localhost/ws", { codec: binaryCodec });
    const mirror: Mirror = client.mirror;
    export const items: InventoryItem[] = (await client.call("C_InventorySnapshotReq")).items;
    export const name: string = (await client.waitUntil(() => mirror.me)).name;
    await client.operate("C_EquipReq", { itemInstanceId: 1, slot: "HEAD" });
    await client.call("C_ActReq", { cast: { spell: "mend" } });
    client.on("S_Chat", ({ text }) => text.length);
    client.on("closed", (reason) => reason instanceof ZonelineError && reason.code === "KICKED");
    // @ts-expect-error
    client.call("C_ChatReq", { channel: "LOUD" });
    // @ts-expect-error
    client.operate("C_ChatReq", {});
    // @ts-expect-error
    client.on("S_Chat", ({ txt }) => txt);
    // @ts-expect-error
    mirror.apply("S_Done", {});
    // @ts-expect-error
    new Client();
  `;
  await writeFile(join(project, "typed.ts"), source);
  const compiler = join(REPOSITORY, "node_modules/typescript/bin/tsc");
  const flags = [
    "--noEmit",
    "--strict",
    "--skipDefaultLibCheck",
    "--module",
    "nodenext",
    "--target",
    "es2022",
  ];
  const { stdout } = await inProject("node", compiler, ...flags, "typed.ts").catch(
    (error) => error,
  );
  assert.equal(stdout, "");
});
