// Makes the demo's level, config/maps/keep.gltf: a bridge over a ravine, and a tower.
// With --check, it only says whether that file is up to date.
//
// Coordinates here are Zoneline's, with z for the height. glTF has y for that.

import { readFileSync, writeFileSync } from "node:fs";

const FILE = new URL("../config/maps/keep.gltf", import.meta.url);
const RAVINE = -4;
const ROOF = 3.2;

/** @typedef {[number, number]} Span */
/** @typedef {[number, number, number]} Point */

/** @type {object[]} */
const nodes = [];

/** @param {Point} point @returns {number[]} */
const inGltf = ([x, y, z]) => [x, z, y].map((number) => Number(number.toFixed(3)));

/**
 * Every solid thing is the one cube, moved and stretched.
 * @param {string} name
 * @param {[Span, Span, Span]} spans
 * @param {object} [extras]
 */
function box(name, [x, y, z], extras) {
  const scale = inGltf([x[1] - x[0], y[1] - y[0], z[1] - z[0]]);
  nodes.push({ name, mesh: 0, translation: inGltf([x[0], y[0], z[0]]), scale, extras });
}

/** @param {string} name @param {Point} at @param {object} [extras] */
const mark = (name, at, extras) => nodes.push({ name, translation: inGltf(at), extras });

/**
 * @param {string} name
 * @param {(step: number) => [Span, Span, Span]} spansOf
 * @param {number} count
 */
function stairs(name, count, spansOf) {
  for (let step = 0; step < count; step++) box(`${name} ${step + 1}`, spansOf(step));
}

// prettier-ignore
{
  box("West bank", [[-20, -4], [-12, 13], [RAVINE, 0]]);
  box("East bank", [[4, 22], [-12, 13], [RAVINE, 0]]);
  box("Ravine", [[-4, 4], [-12, 13], [RAVINE - 1, RAVINE]]);
  box("Bridge", [[-4, 4], [-2, 2], [-0.4, 0]]);
  box("North rail", [[-4, 4], [-2, -1.8], [0, 0.9]]);
  box("South rail", [[-4, 4], [1.8, 2], [0, 0.9]]);
  box("Landing", [[-4, -1.6], [3, 5], [RAVINE, 0]]);
  stairs("Step down", 19, (step) => [[-4, -1.6], [5 + step * 0.3, 5.3 + step * 0.3], [RAVINE, -0.2 - step * 0.2]]);
  mark("Ladder", [3.5, -8, RAVINE], { class: "ladder", to: "Ladder top" });
  mark("Ladder top", [4.5, -8, 0]);

  box("North wall", [[9, 17], [-4, -3.6], [0, ROOF + 0.8]]);
  box("South wall", [[9, 17], [3.6, 4], [0, ROOF + 0.8]]);
  box("East wall", [[16.6, 17], [-4, 4], [0, ROOF + 0.8]]);
  box("Left of the gate", [[9, 9.4], [-4, -1.2], [0, ROOF + 0.8]]);
  box("Right of the gate", [[9, 9.4], [1.2, 4], [0, ROOF + 0.8]]);
  box("Lintel", [[9, 9.4], [-1.2, 1.2], [2.6, ROOF + 0.8]]);
  stairs("Step up", 16, (step) => [[10.8 + step * 0.25, 11.05 + step * 0.25], [1.4, 3.6], [0, 0.2 + step * 0.2]]);
  box("Head of the stairs", [[14.8, 16.6], [1.4, 3.6], [0, ROOF]]);
  box("Roof", [[9.4, 16.6], [-3.6, 1.4], [ROOF - 0.3, ROOF]]);
  box("Banner", [[12.9, 13.1], [-1.1, -0.9], [ROOF, ROOF + 4]], { class: "scenery" });
  mark("Leap", [16, -2, ROOF], { class: "drop", to: "Heap of straw" });
  mark("Heap of straw", [18.5, -2, 0]);

  mark("camp", [-14, 0, 0], { class: "spawn", width: 3 });
  mark("to_town", [-18.5, 0, 0], { class: "portal", width: 2, depth: 4, zone: "town", x: 36, y: 5 });
  mark("under_the_bridge", [1, 0, RAVINE], { class: "npc", width: 3, npc: "Bat", count: 2 });
  mark("sentry", [14, -1.5, ROOF], { class: "npc", npc: "Skeleton" });
  mark("Watchman's Chest", [10.6, -2.4, ROOF], { class: "chest", loot: "camp" });
}

const corners = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((bits) => [bits & 1, (bits >> 1) & 1, bits >> 2]);
const faces = ["0462", "1375", "0154", "2673", "0231", "4576"].map((face) => [...face].map(Number));
const indices = faces.flatMap(([a, b, c, d]) => [a, b, c, a, c, d]);
const bytes = Buffer.concat([Buffer.from(new Float32Array(corners).buffer), Buffer.from(indices)]);

const positions = { type: "VEC3", count: 8, min: [0, 0, 0], max: [1, 1, 1] };
const rest = {
  asset: { version: "2.0", generator: "tools/keep.js" },
  scene: 0,
  scenes: [{ nodes: nodes.map((_, index) => index) }],
  meshes: [{ primitives: [{ attributes: { POSITION: 0 }, indices: 1 }] }],
  accessors: [
    { bufferView: 0, componentType: 5126, ...positions },
    { bufferView: 1, componentType: 5121, type: "SCALAR", count: indices.length },
  ],
  bufferViews: [
    { buffer: 0, byteLength: corners.length * 4 },
    { buffer: 0, byteOffset: corners.length * 4, byteLength: indices.length },
  ],
  buffers: [
    {
      byteLength: bytes.length,
      uri: `data:application/octet-stream;base64,${bytes.toString("base64")}`,
    },
  ],
};
const lines = nodes.map((node) => JSON.stringify(node)).join(",\n");
const text = `${JSON.stringify(rest).slice(0, -1)},"nodes":[\n${lines}\n]}\n`;

if (!process.argv.includes("--check")) {
  writeFileSync(FILE, text);
} else if (readFileSync(FILE, "utf8") !== text) {
  console.error("config/maps/keep.gltf is out of date: run `node tools/keep.js`");
  process.exitCode = 1;
}
