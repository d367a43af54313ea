// Which days of an economy stand out. A real server has no past, so these have one of their own.

import assert from "node:assert/strict";
import { test } from "node:test";
import { sourcesOf, surprisesIn } from "../console/data/flows.js";

const DAY_MS = 86_400_000;

function surprisesOf(madeByReason) {
  const days = Array.from({ length: 10 }, (_, day) => day * DAY_MS);
  const flows = Object.entries(madeByReason).flatMap(([reason, amounts]) =>
    amounts.map((made, index) => ({ day: days[index], reason, made, destroyed: 1 })),
  );
  return surprisesIn(sourcesOf({ days, flows, templates: [] }));
}

test("a new source and a surge stand out on their first day, however small", () => {
  const surprises = surprisesOf({
    loot: [9e6, 8e6, 9e6, 7e6, 9e6, 8e6, 9e6, 2e7, 9e6, 8e6],
    sell: [50, 60, 40, 55, 50, 60, 45, 50, 180, 190],
    shrine: [0, 0, 0, 0, 0, 0, 0, 0, 0, 5],
  });
  assert.deepEqual(surprises, [
    { reason: "shrine", day: 9, made: 5, before: 0 },
    { reason: "sell", day: 8, made: 180, before: 60 },
  ]);
});

test("a weekly source does not stand out, nor does the start of the period", () => {
  assert.deepEqual(surprisesOf({ raid: [0, 0, 900, 0, 0, 0, 0, 0, 0, 950] }), []);
});
