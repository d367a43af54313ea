// Each manual's first client, built outside the checkout against the package that a user gets.

import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, test } from "node:test";
import { install, scratchFolder } from "../../cpp/test/support.js";
import { newPlayer, next, POTION, TIMEOUT_MS } from "../../js/test/support/players.js";
import { REPOSITORY, run, Server } from "../../js/test/support/server.js";
import { buildAgainstPackedCrates } from "./packed-crates.js";

const MAX_LINES = 30;

async function firstBlock(page, language) {
  const manual = await readFile(join(REPOSITORY, "docs", page), "utf8");
  const [, source] = new RegExp(`\`\`\`${language}\n(.*?)\n\`\`\``, "s").exec(manual);
  assert.ok(source.split("\n").length <= MAX_LINES, `${page} has a longer ${language} block`);
  return `${source}\n`;
}

async function buildWithCMake(t, language, compiler, flags) {
  const [project, prefix] = [await scratchFolder(t), await install(t)];
  const script = (await firstBlock("cpp-client.md", "cmake"))
    .replace("CXX", compiler)
    .replace("first.cpp", `first.${language}`);
  await writeFile(join(project, "CMakeLists.txt"), script);
  const source = await firstBlock(`${language}-client.md`, language);
  await writeFile(join(project, `first.${language}`), source);
  const strict = `-DCMAKE_${compiler}_FLAGS=-Wall -Wextra -Werror ${flags}`;
  await run("cmake", ["-B", "build", `-DCMAKE_PREFIX_PATH=${prefix}`, strict], { cwd: project });
  await run("cmake", ["--build", "build"], { cwd: project });
  return join(project, "build/first");
}

const BUILDS = {
  async Rust(t) {
    const source = await firstBlock("rust-client.md", "rust");
    const { program, compiled } = await buildAgainstPackedCrates(await scratchFolder(t), source);
    t.diagnostic(`compiled ${compiled.join(", ")}`);
    return program;
  },
  C: (t) => buildWithCMake(t, "c", "C", ""),
  "C++": (t) => buildWithCMake(t, "cpp", "CXX", "-fno-exceptions -fno-rtti"),
};

/** Another account offers three potions for 7 coins. */
async function listPotions(t, server) {
  const seller = await newPlayer(t, server.url);
  const walk = seller.call("C_ActReq", { moveTo: { x: 19.5, y: 18.5 } });
  await Promise.all([walk, next(seller, "S_ActionEnded")]);
  const [{ itemInstanceId }] = seller.mirror.inventory.items;
  await seller.operate("C_MarketSellReq", { itemInstanceId, quantity: 3, price: 7 });
  await seller.close();
}

describe("the first client", { concurrency: true }, () => {
  for (const [language, build] of Object.entries(BUILDS)) {
    test(`in ${language} logs in, walks, and buys from the market`, async (t) => {
      const program = await build(t);
      const server = await Server.start();
      t.after(() => server.stop());
      const play = () => run(program, [server.addresses.game], { timeout: 2 * TIMEOUT_MS });
      await assert.rejects(play(), ({ stdout, stderr }) => /Nothing is for/.test(stdout + stderr));

      await listPotions(t, server);
      // Out of the market's reach, so that only a client that walks can buy.
      await server.api("teleport", { character: "Ann", zone: "town", at: [20, 14] });
      assert.equal((await play()).stdout, "Bought for 7 coins\n");
      const { money, items } = await server.api("character?name=Ann");
      const { quantity } = items.find(({ template }) => template === POTION);
      assert.deepEqual({ money, quantity }, { money: 93, quantity: 13 });
    });
  }
});
