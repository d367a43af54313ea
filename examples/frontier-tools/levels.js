// Writes the levels of examples/frontier. With --check, it fails if one of them is out of date.

import { readFile, writeFile } from "node:fs/promises";
import { Level } from "./level.js";

/**
 * @param {Level} level
 * @param {string} zone
 * @param {import("./level.js").Vector} at
 */
const portal = (level, zone, at) =>
  level.object(`to_${zone}`, at, { class: "portal", zone, width: 2, depth: 2 });

/** @type {Record<string, (level: Level) => void>} */
const LEVELS = {
  outpost(level) {
    level.ground(28, 24);
    level.object("square", [0, 0, 0], { class: "spawn", width: 2, depth: 2 });
    level.block("Store", [-6, -8, 0], [6, 4, 3]);
    level.object("Trader", [-6, -5, 0], { class: "vendor", vendor: "trader" });
    level.block("Town hall", [3, -8, 0], [8, 4, 4]);
    level.object("Guild Desk", [1, -5, 0], { class: "guild_desk" });
    level.object("Mailbox", [5, -5, 0], { class: "mailbox" });
    level.block("Row of houses", [-4, 9, 0], [12, 4, 3]);
    level.object("Homestead Gate", [-4, 6, 0], { class: "homesteads" });
    level.object("marshal", [3, 2, 0], { class: "npc", npc: "Marshal" });
    level.block("Water tower", [9, -9, 0], [2, 2, 7]);
    portal(level, "wilds", [12, 0, 0]);
    portal(level, "keep", [-12, 0, 0]);
    portal(level, "pit", [7, 9, 0]);
  },

  wilds(level) {
    level.ground(60, 40);
    level.object("trailhead", [-24, 0, 0], { class: "spawn", width: 2, depth: 2 });
    portal(level, "outpost", [-28, 0, 0]);
    const range = { class: "npc", width: 6, depth: 6 };
    level.object("day_herd", [-16, -9, 0], { ...range, npc: "Boar", count: 5 });
    level.object("night_pack", [-14, 13, 0], { ...range, npc: "Ghoul", count: 3 });
    level.object("night_bloom", [-22, 12, 0], { class: "node", node: "Moonflower" });
    level.object("seam", [-6, -14, 0], { class: "node", node: "Silver_Seam", width: 3, count: 2 });
    level.block("Boulder", [-9, 4, 0], [3, 3, 2.5]);
    level.block("Dead tree", [-19, 5, 0], [0.6, 0.6, 5], { class: "scenery" });
    level.ramp("Trail", [1, 0, 0], [10, 5, 4]);
    level.block("Mesa", [16, 0, 0], [20, 24, 4]);
    level.object("summit", [18, 0, 4], { class: "place" });
    level.object("Ledge", [7, 9, 4], { class: "drop", to: "Scree" });
    level.object("Scree", [4.5, 9, 0]);
  },

  keep(level) {
    level.ground(40, 22);
    level.object("camp", [-12, 0, 0], { class: "spawn", width: 2, depth: 2 });
    portal(level, "outpost", [-18, 0, 0]);
    level.object("Armourer", [-10, -5, 0], { class: "vendor", vendor: "armourer" });
    for (const side of [-1, 1]) {
      level.block("Front wall", [0, side * 6.5, 0], [1, 9, 5]);
      level.block("Side wall", [10, side * 10.5, 0], [20, 1, 5]);
    }
    level.block("Back wall", [19.5, 0, 0], [1, 22, 5]);
    level.block("Arch", [0, 0, 3], [1, 4, 2]);
    level.block("gate", [0, 0, 0], [1, 4, 3], { class: "door" });
    level.object("before_the_gate", [-1.5, 0, 0], { class: "place" });
    level.object("Postern", [-1.5, 8, 0], { class: "postern" });
    level.object("courtyard", [3, 6, 0], { class: "place" });
    level.block("bailey", [9.5, 0, 0], [20, 22, 5], { class: "region" });
    level.ramp("Steps", [8, 0, 0], [6, 4, 2]);
    level.block("Platform", [15, 0, 0], [8, 8, 2]);
    level.block("dais", [15, 0, 2], [8, 8, 2], { class: "region" });
    level.object("Banner", [16, 0, 2], { class: "banner" });
  },

  pit(level) {
    level.ground(16, 12);
    level.object("benches", [0, 0, 0], { class: "spawn", width: 4, depth: 2 });
    level.ramp("Stands", [5, 0, 0], [6, 12, 2]);
    portal(level, "outpost", [-6, 0, 0]);
  },

  arena(level) {
    level.ground(18, 14);
    level.object("sand", [0, 0, 0], { class: "spawn" });
    portal(level, "pit", [-7.5, 5.5, 0]);
    level.object("west_corner", [-6, 0, 0], { class: "place" });
    level.object("east_corner", [6, 0, 0], { class: "place" });
    for (const side of [-1, 1]) level.block("Pillar", [0, side * 3.5, 0], [1.5, 1.5, 4]);
  },

  house(level) {
    level.ground(14, 8);
    level.object("doorstep", [-3, 0, 0], { class: "spawn" });
    portal(level, "outpost", [-6, 0, 0]);
    level.ramp("Stairs", [0.5, 2.5, 0], [5, 3, 2.4]);
    level.block("Loft", [5, 0, 2.2], [4, 8, 0.2]);
    level.object("Strongbox", [5.5, -2, 2.4], { class: "strongbox" });
  },
};

for (const [name, build] of Object.entries(LEVELS)) {
  const level = new Level();
  build(level);
  const file = new URL(`../frontier/maps/${name}.gltf`, import.meta.url);
  if (!process.argv.includes("--check")) {
    await writeFile(file, String(level));
  } else if ((await readFile(file, "utf8")) !== String(level)) {
    console.error(`${name}.gltf is out of date: run \`node examples/frontier-tools/levels.js\``);
    process.exitCode = 1;
  }
}
