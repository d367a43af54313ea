// What goes into an archive. Each function adds its part to the folder that becomes one.

import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { SERVER } from "./build.js";
import { IS_WINDOWS, REPOSITORY, run, runScript } from "./programs.js";

/** @import { Built } from "./build.js" */

/** The suite, and what it imports. They keep their places, so that the imports hold. */
const CONFORMANCE = [
  ...["run.js", "src", "scenarios", "world", "drivers"].map((it) => `clients/conformance/${it}`),
  ...["package.json", "conformance.json", "src"].map((it) => `clients/js/${it}`),
  "clients/js/test/support/server.js",
  "tests/support/private-database.sh",
  "web/test/cluster/services.js",
];
const UNITY = ["package.json", "README.md", "Runtime", "Samples~"];

/** @type {(paths: string[], to: string, from?: string) => void} */
function copy(paths, to, from = REPOSITORY) {
  for (const path of paths) cpSync(join(from, path), join(to, path), { recursive: true });
}

/** @param {string} folder */
export function addDocuments(folder) {
  const schemas = readdirSync(join(REPOSITORY, "proto")).filter((it) => it.endsWith(".proto"));
  copy(["README.md", "LICENSE", "docs", "deploy/zoneline.service"], folder);
  copy(schemas, join(folder, "proto"), join(REPOSITORY, "proto"));
}

/** @param {string} folder */
export function addConformanceSuite(folder) {
  const suite = join(folder, "conformance");
  copy(CONFORMANCE, suite);
  const workspace = JSON.parse(readFileSync(join(REPOSITORY, "package.json"), "utf8"));
  const { protobufjs, ws } = workspace.devDependencies;
  const manifest = { private: true, type: "module", dependencies: { protobufjs, ws } };
  writeFileSync(join(suite, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
}

/** @param {string} folder */
export function addJavaScript(folder) {
  if (!existsSync(join(REPOSITORY, "node_modules/typescript"))) {
    throw new Error("TypeScript writes the package's types: run `npm ci`");
  }
  const destination = join(folder, "javascript");
  mkdirSync(destination, { recursive: true });
  // On Windows npm needs a shell, which would split a path with a space among the arguments.
  const env = { npm_config_pack_destination: destination };
  run("npm", ["pack", "--loglevel=error", "./clients/js"], { env, shell: IS_WINDOWS });
}

/** @type {(folder: string, nupkg?: string) => void} */
export function addCSharp(folder, nupkg) {
  const [source, destination] = [join(REPOSITORY, "clients/csharp"), join(folder, "csharp")];
  // Unity ignores what has no .meta file, and a folder with a tilde needs none.
  const metas = UNITY.filter((path) => !path.endsWith("~")).map((path) => `${path}.meta`);
  copy([...UNITY, ...metas], join(destination, "unity"), source);
  if (nupkg) return cpSync(nupkg, join(destination, basename(nupkg)));
  const flags = ["--disable-build-servers", "--verbosity", "quiet", "--output", destination];
  run("dotnet", ["pack", "Zoneline.Client.csproj", ...flags], { cwd: source });
}

/** @type {(folder: string, built: Built) => void} */
export function addNative(folder, { server, libraries }) {
  cpSync(server, join(folder, "bin", SERVER), { dereference: true });
  runScript(join(REPOSITORY, "clients/cpp/install.sh"), libraries, folder);
}
