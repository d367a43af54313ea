// What the mirror makes of statuses.

import assert from "node:assert/strict";
import { test } from "node:test";
import { WorldMirror } from "../src/mirror.js";
import { complete } from "../src/shape.js";

function newMirror() {
  const mirror = new WorldMirror();
  const receive = (type, draft) => mirror.apply(type, complete(type, draft));
  const enemies = () =>
    [...mirror.entities.values()].filter((it) => mirror.isEnemy(it)).map(({ name }) => name);
  return { receive, enemies };
}

test("factions say who is an enemy, and a pet takes its owner's side", () => {
  const { receive, enemies } = newMirror();
  receive("S_ZoneEntered", { you: { entityId: 1, status: { faction: "town" } } });
  receive("S_CharacterSheet", { enemyFactions: ["horde"] });
  const appeared = [
    { name: "Rat", hostile: true },
    { name: "Rival", kind: "PLAYER", status: { faction: "horde" } },
    { name: "Neutral", hostile: true, status: { faction: "wild" } },
    { name: "Mine", hostile: true, status: { owner: 1 } },
    { name: "Theirs", status: { owner: 3 } },
  ].map((entity, index) => ({ ...entity, entityId: index + 2 }));
  receive("S_WorldUpdate", { appeared });
  assert.deepEqual(enemies(), ["Rat", "Rival", "Theirs"]);

  receive("S_WorldUpdate", { statuses: [{ entityId: 3, faction: "town" }, { entityId: 4 }] });
  assert.deepEqual(enemies(), ["Rat", "Neutral"]);
});

test("between two that have a team, the teams alone say who is an enemy", () => {
  const { receive, enemies } = newMirror();
  receive("S_ZoneEntered", { you: { entityId: 1, status: { team: "red" } } });
  receive("S_CharacterSheet", { enemyFactions: ["horde"] });
  const appeared = [
    { name: "Rat", hostile: true },
    { name: "Mate", hostile: true, status: { team: "red", faction: "horde" } },
    { name: "Rival", kind: "PLAYER", status: { team: "blue" } },
    { name: "Mine", status: { owner: 1, team: "red" } },
    { name: "Stray", status: { owner: 99, team: "blue" } },
    { name: "Onlooker", kind: "PLAYER" },
  ].map((entity, index) => ({ ...entity, entityId: index + 2 }));
  receive("S_WorldUpdate", { appeared });
  assert.deepEqual(enemies(), ["Rat", "Rival", "Stray"]);

  receive("S_WorldUpdate", { statuses: [{ entityId: 1, team: "blue" }] });
  assert.deepEqual(enemies(), ["Rat", "Mate"]);
  receive("S_WorldUpdate", { statuses: [{ entityId: 1 }, { entityId: 4, team: "red" }] });
  assert.deepEqual(enemies(), ["Rat", "Mate"]);
});
