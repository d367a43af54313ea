// Unity ignores each file and folder of a package from a git URL that has no .meta beside it.

import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { extname, join } from "node:path";

const WEBGL_PLUGIN = `PluginImporter:
  serializedVersion: 2
  platformData:
  - first:
      WebGL: WebGL
    second:
      enabled: 1
      settings: {}
`;

/**
 * All that Unity sees. A folder's path ends with a slash.
 * @param {string} root
 * @returns {string[]}
 */
export function visiblePaths(root, folder = "") {
  return readdirSync(join(root, folder), { withFileTypes: true })
    .filter(({ name }) => !name.startsWith(".") && !name.endsWith("~"))
    .flatMap((entry) => {
      const path = folder + entry.name;
      return entry.isDirectory() ? [`${path}/`, ...visiblePaths(root, `${path}/`)] : [path];
    });
}

/** The text of each .meta, by its path. A GUID lasts as long as its path. @param {string[]} paths */
export function metaFiles(paths) {
  const assets = paths.filter((path) => !path.endsWith(".meta"));
  return new Map(assets.map((path) => [`${path.replace(/\/$/, "")}.meta`, metaOf(path)]));
}

/** @param {string} path */
function metaOf(path) {
  const guid = createHash("sha256").update(`zoneline/${path}`).digest("hex").slice(0, 32);
  const head = `fileFormatVersion: 2\nguid: ${guid}\n`;
  if (path.endsWith("/")) return `${head}folderAsset: yes\n`;
  return extname(path) === ".jslib" ? head + WEBGL_PLUGIN : head;
}
