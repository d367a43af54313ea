// What the mirror makes of statuses.

import assert from "node:assert/strict";
import { test } from "node:test";
import { WorldMirror } from "../src/mirror.js";
import { complete } from "../src/shape.js";

test("factions say who is an enemy, and a pet takes its owner's side", () => {
  const mirror = new WorldMirror();
  const receive = (type, draft) => mirror.apply(type, complete(type, draft));
  const enemies = () =>
    [...mirror.entities.values()].filter((it) => mirror.isEnemy(it)).map(({ name }) => name);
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
