// docs/tutorial.md, followed from its first block to its last.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { newPlayer, next } from "./support/players.js";
import { BINARY, REPOSITORY, run, Server } from "./support/server.js";

/** Takes the page's code blocks in order. A file's path ends the paragraph before its block. */
async function openTutorial(folder) {
  const page = await readFile(join(REPOSITORY, "docs/tutorial.md"), "utf8");
  const blocks = [...page.matchAll(/(?:`(\S+)`:\n\n)?^```\w*\n(.*?)^```$/gms)];
  const text = () => blocks.shift()[2];
  return {
    blocks,
    text,
    words: () => text().trim().split(" "),
    save() {
      const [, path, content] = blocks.shift();
      return writeFile(join(folder, path), content);
    },
    shell(commands = text()) {
      const script = `zoneline() { "$0" "$@"; }\n${commands}`;
      return run("sh", ["-ec", script, BINARY], { cwd: folder });
    },
  };
}

test("the tutorial leads from an empty world to a finished quest", async (t) => {
  const folder = await mkdtemp(join(tmpdir(), "zoneline-tutorial-"));
  t.after(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }));
  const page = await openTutorial(folder);

  await page.shell();
  for (let file = 0; file < 4; file++) await page.save(); // the NPC, the zone, the item, the quest
  await assert.rejects(page.shell("zoneline check my-game"), { code: 1, stderr: page.text() });

  await page.save(); // the script
  await page.save(); // its test
  const [{ stdout: report }, expected] = [await page.shell(), page.text()];
  assert.equal(report.slice(-expected.length), expected);

  const [, , world, ...flags] = page.words();
  const server = await Server.serve(folder, world, flags);
  try {
    const listener = await newPlayer(t, server.url);
    const [heard] = await Promise.all([next(listener, "S_Chat"), page.save()]); // the hint
    assert.match(heard.text, /^The wind whispers/);
    await listener.close();

    // Stands in for `npm install`, which package.test.js covers.
    await mkdir(join(folder, "node_modules"));
    await symlink(join(REPOSITORY, "clients/js"), join(folder, "node_modules/zoneline-client"));
    await page.save(); // the client
    const { stdout } = await page.shell(`${page.text().trim()} ${server.url}`);
    assert.equal(stdout, page.text());
    assert.ok(existsSync(join(folder, "my-game/zoneline.db")));
  } finally {
    await server.halt();
  }
  assert.deepEqual(page.blocks, []);
});
