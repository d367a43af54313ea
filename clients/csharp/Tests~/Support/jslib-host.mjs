// Loads Zoneline.jslib as Emscripten does, and makes the call that each line of the input names.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { runInNewContext } from "node:vm";

const POINTER = 64;
const HEAPU8 = new Uint8Array(1 << 20);
const library = {};
const source = readFileSync(new URL("../../Runtime/Transports/Zoneline.jslib", import.meta.url));
const LibraryManager = { library };
runInNewContext(`${source}`, { LibraryManager, mergeInto: Object.assign, autoAddDeps() {} });

// Emscripten copies only each member's text, so a function sees no other variable of the file.
const zoneline = JSON.parse(JSON.stringify(library.$zoneline));
const UTF8ToString = (at) => Buffer.from(HEAPU8.subarray(at, HEAPU8.indexOf(0, at))).toString();
const scope = { zoneline, HEAPU8, UTF8ToString, WebSocket, console };
const functions = {};

for await (const line of createInterface(process.stdin)) {
  const [name, id, offset, count, base64] = line.split(" ");
  const array = Buffer.from(base64, "base64");
  HEAPU8.set(array, POINTER);
  HEAPU8[POINTER + array.length] = 0;
  functions[name] ??= runInNewContext(`(${library[`Zoneline${name}`]})`, { ...scope });
  const values = name === "Open" ? [POINTER] : [Number(id), POINTER, Number(offset), Number(count)];
  const result = functions[name](...values) ?? 0;
  const after = Buffer.from(HEAPU8.subarray(POINTER, POINTER + array.length));
  console.log(`${result} ${after.toString("base64")}`);
}
