// Serves the example on loopback, with its two packages and the demo's level.
// Usage: node serve.js [PORT]

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";

/** @type {Record<string, URL>} */
const FOLDERS = {
  "/three/": new URL("../", import.meta.resolve("three")),
  "/zoneline-client/": new URL("../../clients/js/src/", import.meta.url),
  "/maps/": new URL("../../config/maps/", import.meta.url),
  "/": new URL("./", import.meta.url),
};
/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".gltf": "model/gltf+json" };

/** @param {string} target */
async function fileAt(target) {
  // Parsing takes out every `..`.
  const { pathname } = new URL(target, "http://localhost");
  const path = pathname === "/" ? "/index.html" : pathname;
  const prefix = Object.keys(FOLDERS).find((start) => path.startsWith(start)) ?? "/";
  const body = await readFile(new URL(`./${path.slice(prefix.length)}`, FOLDERS[prefix]));
  return { body, type: TYPES[extname(path)] ?? "text/plain" };
}

const server = createServer((request, response) => {
  fileAt(request.url ?? "/").then(
    ({ body, type }) => response.writeHead(200, { "Content-Type": type }).end(body),
    () => response.writeHead(404).end("Not found.\n"),
  );
});
server.listen(Number(process.argv[2] ?? 8080), "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  console.log(`http://127.0.0.1:${port}/`);
});
