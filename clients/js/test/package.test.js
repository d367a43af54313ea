// The package as a user gets it: packed, installed in a new project, and used as the manual says.

import assert from "node:assert/strict";
import { mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { REPOSITORY, run, Server } from "./support/server.js";

let server, project;
const inProject = (program, ...words) => run(program, words, { cwd: project, timeout: 120_000 });

/** Stands in for `npm install NAME`, which would need a registry. */
async function withPeer(t, name) {
  const link = join(project, "node_modules", name);
  await symlink(join(REPOSITORY, "node_modules", name), link);
  t.after(() => rm(link));
}

before(async () => {
  server = await Server.start();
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
  await writeFile(join(project, file), change(/```js\n(.*?)```/s.exec(manual)[1]));
}

test("the manual's first client runs", async (t) => {
  await withPeer(t, "ws");
  await writeFirstClient("first.js");
  const { stdout } = await inProject("node", "first.js", server.url);
  assert.equal(stdout, "Ann: Hello, town!\n9 potions left\nAnn is in the forest\n");
});

test("it runs in binary, with protobufjs", async (t) => {
  await withPeer(t, "ws");
  await withPeer(t, "protobufjs");
  await writeFirstClient("binary.js", (source) =>
    `import { binaryCodec } from "zoneline-client/binary";\n${source}`
      .replace("connect(url)", "connect(url, { codec: binaryCodec })")
      .replaceAll(/"Ann"/gi, '"Bea"'),
  );
  assert.match(await readFile(join(project, "binary.js"), "utf8"), /codec: binaryCodec/);
  const { stdout } = await inProject("node", "binary.js", server.url);
  assert.match(stdout, /Bea is in the forest/);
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
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022"];
  const { stdout } = await inProject("node", compiler, ...flags, "typed.ts").catch(
    (error) => error,
  );
  assert.equal(stdout, "");
});
