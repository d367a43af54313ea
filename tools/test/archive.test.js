// The release archive, made from files that are already built, and used from another folder.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { after, before, test } from "node:test";
import { BINARY, REPOSITORY, run } from "../../clients/js/test/support/server.js";
import { freePort, startProgram } from "../../web/test/cluster/services.js";

const { ZONELINE_LIBRARIES = "target/debug/deps", ZONELINE_NUPKG } = process.env;
const C_PROGRAM = `#include <zoneline.h>
int main(void) { zl_free(0); return 0; }
`;

let scratch, unpacked;
const inArchive = (...parts) => join(unpacked, ...parts);
/** A debug build is large, so it gets the quickest compression. */
const TOOL_OPTIONS = { cwd: REPOSITORY, env: { ...process.env, GZIP: "-1" } };
const makeArchive = (...flags) => run("node", ["tools/archive.js", ...flags], TOOL_OPTIONS);

before(async () => {
  scratch = await mkdtemp(join(tmpdir(), "zoneline release "));
  const built = ["--server", BINARY, "--libraries", resolve(REPOSITORY, ZONELINE_LIBRARIES)];
  if (ZONELINE_NUPKG) built.push("--nupkg", ZONELINE_NUPKG);
  const archive = (await makeArchive(...built, "--out", join(scratch, "out"))).stdout.trim();
  await run("tar", ["-x", "-f", archive], { cwd: scratch });
  unpacked = join(scratch, basename(archive, ".tar.gz"));
  // This stands in for `npm install` of the two, which would need a registry.
  await mkdir(join(scratch, "node_modules"));
  for (const name of ["node_modules/ws", "node_modules/protobufjs"]) {
    await symlink(join(REPOSITORY, name), join(scratch, name));
  }
});
after(() => rm(scratch, { recursive: true, force: true }));

test("its server runs the demo, and its manual's first client plays through its SDK", async (t) => {
  const [project, http] = [join(scratch, "game"), `127.0.0.1:${await freePort()}`];
  await mkdir(project);
  const flags = ["--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", "--http", http];
  const options = { cwd: project, env: { ZONELINE_CACHE: project } };
  t.after(await startProgram(inArchive("bin/zoneline"), flags, /the world is running/, options));
  assert.match(await (await fetch(`http://${http}/`)).text(), /Quick start/);

  const [packed] = await readdir(inArchive("javascript"));
  const manual = await readFile(inArchive("docs/js-client.md"), "utf8");
  await writeFile(join(project, "package.json"), "{}");
  await writeFile(join(project, "first.mjs"), /```js\n(.*?)```/s.exec(manual)[1]);
  const install = ["install", "--offline", "--no-audit", inArchive("javascript", packed)];
  await run("npm", install, { cwd: project });
  const { stdout } = await run("node", ["first.mjs", `ws://${http}/ws`], { cwd: project });
  assert.equal(stdout, "Nothing is for sale.\n");
});

test("its C library links and loads, and has its C++ header and CMake package", async () => {
  await writeFile(join(scratch, "main.c"), C_PROGRAM);
  const lib = inArchive("lib");
  const paths = ["-I", inArchive("include"), "-L", lib, `-Wl,-rpath,${lib}`];
  await run("cc", ["-Werror", "main.c", ...paths, "-lzoneline_c", "-o", "main"], { cwd: scratch });
  await run(join(scratch, "main"));
  for (const file of ["include/zoneline.hpp", "lib/cmake/Zoneline/ZonelineConfig.cmake"]) {
    assert.ok(existsSync(inArchive(file)), file);
  }
});

test("it has the NuGet package, and a Unity package with each file's .meta", async () => {
  const nupkg = (await readdir(inArchive("csharp"))).find((name) => name.endsWith(".nupkg"));
  const zip = await readFile(inArchive("csharp", nupkg));
  assert.ok(zip.includes("lib/netstandard2.1/Zoneline.Client.dll"));
  const files = await readdir(inArchive("csharp/unity"), { recursive: true });
  const imported = files.filter((path) => !path.includes("~") && !path.endsWith(".meta"));
  const metas = files.filter((path) => !path.includes("~") && path.endsWith(".meta"));
  assert.deepEqual(metas.sort(), imported.map((path) => `${path}.meta`).sort());
  assert.ok(imported.some((path) => dirname(path) === "Runtime" && path.endsWith(".asmdef")));
});

test("its conformance suite runs with no checkout", async () => {
  const words = ["clients/conformance/run.js", "--only", "lost-reply", "js"];
  const env = { PATH: process.env.PATH, ZONELINE_BIN: "../bin/zoneline" };
  const { stdout } = await run("node", words, { cwd: inArchive("conformance"), env });
  assert.match(stdout, /pass 1\n/);
});

test("flags that contradict each other are refused", async () => {
  await assert.rejects(makeArchive("--server", BINARY), { stderr: /go together\nusage/ });
});
