// Makes the release archive for this system. docs/installing.md says what is in it.

import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { buildRelease, databaseFeatures } from "./archive/build.js";
import * as parts from "./archive/parts.js";
import { IS_WINDOWS, REPOSITORY, run } from "./archive/programs.js";

const USAGE = `usage: node tools/archive.js [--out FOLDER] [--nupkg FILE] [--features LIST]
       node tools/archive.js [--out FOLDER] [--nupkg FILE] --server FILE --libraries FOLDER`;
/** @type {Record<string, string>} */
const SYSTEMS = { win32: "windows", darwin: "macos" };

function readArguments() {
  const text = /** @type {const} */ ({ type: "string" });
  const options = { out: text, features: text, server: text, libraries: text, nupkg: text };
  try {
    const { values } = parseArgs({ options });
    if (Boolean(values.server) !== Boolean(values.libraries)) {
      throw new Error("--server and --libraries go together");
    }
    if (values.server && values.features !== undefined) {
      throw new Error("--features is for a build, and --server skips that");
    }
    return values;
  } catch (error) {
    throw new Error(`${/** @type {Error} */ (error).message}\n${USAGE}`);
  }
}

function archiveName() {
  const manifest = readFileSync(join(REPOSITORY, "Cargo.toml"), "utf8");
  const version = /^version = "(.*)"/m.exec(manifest)?.[1];
  return `zoneline-${version}-${SYSTEMS[process.platform] ?? process.platform}-${process.arch}`;
}

/** @type {(parent: string, name: string, out: string) => string} */
function compress(parent, name, out) {
  mkdirSync(out, { recursive: true });
  const file = join(out, name + (IS_WINDOWS ? ".zip" : ".tar.gz"));
  // Git's tar, which may come first on Windows, writes no zip.
  const tar = IS_WINDOWS ? join(process.env.SystemRoot ?? "", "System32/tar.exe") : "tar";
  // Without this variable, macOS adds a ._ file for each.
  run(tar, ["-a", "-c", "-f", file, name], { cwd: parent, env: { COPYFILE_DISABLE: "1" } });
  return file;
}

function makeArchive() {
  const { out, features, server, libraries, nupkg } = readArguments();
  const [parent, name] = [mkdtempSync(join(tmpdir(), "zoneline-archive-")), archiveName()];
  const folder = join(parent, name);
  try {
    // These come first, so that a missing tool shows before the long build.
    parts.addDocuments(folder);
    parts.addConformanceSuite(folder);
    parts.addJavaScript(folder);
    parts.addCSharp(folder, nupkg && resolve(nupkg));
    const built =
      server && libraries
        ? { server: resolve(server), libraries: resolve(libraries) }
        : buildRelease(features?.split(",").filter(Boolean) ?? databaseFeatures());
    parts.addNative(folder, built);
    return compress(parent, name, resolve(out ?? join(REPOSITORY, "target")));
  } finally {
    rmSync(parent, { recursive: true, force: true });
  }
}

try {
  console.log(makeArchive());
} catch (error) {
  console.error(/** @type {Error} */ (error).message);
  process.exitCode = 1;
}
