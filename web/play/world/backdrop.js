// A village for the title screen, before there is a world to show.

import { Actor } from "./actor.js";
import { Land } from "./land.js";
import { lookOf } from "./looks.js";
import { hash } from "./noise.js";

/** @import { Stage } from "./stage.js" */

const BOUNDS = { left: 0, top: 0, width: 48, height: 32 };
const CLASSES = ["", "grass", "flowers", "path", "tree", "water", "roof"];
const HOUSES = [
  [11, 9, 5, 4],
  [31, 9, 6, 4],
];

const roadAt = (/** @type {number} */ x) => 16 + Math.sin(x / 4.5) * 1.6;

/** @type {(x: number, y: number) => string} */
function classAt(x, y) {
  const fromHouse = Math.min(
    ...HOUSES.map(([left, top, width, height]) =>
      Math.max(left - x, x - left - width + 1, top - y, y - top - height + 1),
    ),
  );
  const [fromRoad, fromPond] = [
    Math.abs(y + 0.5 - roadAt(x)),
    Math.hypot((x - 33) / 1.5, y - 21.5),
  ];
  if (fromHouse <= 0) return "roof";
  if (fromRoad < 1.1) return "path";
  if (fromPond < 2.4) return "water";
  if (fromRoad > 3 && fromHouse > 2 && fromPond > 3.6 && hash(x, y, 7) < 0.22) return "tree";
  return hash(x, y, 8) < 0.12 ? "flowers" : "grass";
}

/**
 * @param {Stage} stage
 * @returns {() => void} Stops it.
 */
export function showBackdrop(stage) {
  const tiles = Array.from({ length: BOUNDS.width * BOUNDS.height }, (_, index) => [
    CLASSES.indexOf(classAt(index % BOUNDS.width, Math.floor(index / BOUNDS.width))),
    1,
  ]);
  const land = new Land(BOUNDS, () => true, {
    ...BOUNDS,
    classes: CLASSES,
    layers: [tiles.flat()],
  });
  const walkers = ["Guard", "Pedlar", "Wolf", "Elder", "Herbalist", "Smith"].map(
    (name) => new Actor(lookOf({ kind: "NPC", name, hostile: false })),
  );
  let frame = requestAnimationFrame(function draw(now) {
    walkers.forEach((walker, index) => {
      const along = ((now / 1000) * (1.2 + index * 0.12) + index * 13 + 12) % BOUNDS.width;
      const isWestward = index % 2 === 1;
      const x = isWestward ? BOUNDS.width - along : along;
      const y = roadAt(x - 0.5) + (isWestward ? -0.3 : 0.5);
      walker.follow({ x, y, z: 0, heading: isWestward ? Math.PI : 0, moving: true });
    });
    stage.camera = { x: 24, y: 16 };
    stage.drawGround(land, now);
    stage.drawUprights(land, walkers, now);
    frame = requestAnimationFrame(draw);
  });
  return () => cancelAnimationFrame(frame);
}
