// Draws a zone and what is in it.

import { isSameFloor } from "./floors.js";

/** @import { Entity, ZoneMap } from "../data/types.js" */
/** @import { Camera } from "./camera.js" */

/** @import { Floors } from "./floors.js" */

/** @typedef {{entity: Entity, x: number, y: number, isAway: boolean}} Marker In pixels. One that is away is on another floor. */

/** Each is also a CSS colour variable, and a class that the legend uses. */
export const GROUPS = {
  players: "sky",
  hostile: "coral",
  friendly: "green",
  services: "gold",
  objects: "grey",
};
const [FLOOR, WALL, INK] = ["#1d2030", "#45425f", "#ece7dc"];
const [PORTAL, PORTAL_INK] = ["#b79cff", "#ddd0ff"];
const FENCE = "#b08c60";
const AWAY_OPACITY = 0.25;
const MAX_NAMED_PLAYERS = 60;
const LABEL_HEIGHT = 12;
/** Between a label and the edge, with room for its outline and for what hangs below the line. */
const LABEL_MARGIN = 5;

/**
 * @param {Entity} entity
 * @returns {keyof typeof GROUPS}
 */
export function groupOf({ kind, hostile }) {
  if (kind === "player") return "players";
  if (kind === "npc") return hostile ? "hostile" : "friendly";
  return kind === "vendor" || kind === "bank" ? "services" : "objects";
}

/** In tiles from the top left corner. @param {ZoneMap} map */
export function traceWalls({ bounds, wall_runs: runs }) {
  const [path, columns] = [new Path2D(), Math.max(1, Math.floor(bounds.width))];
  let tile = 0;
  runs.forEach((length, index) => {
    const end = tile + length;
    while (index % 2 === 1 && tile < end) {
      const width = Math.min(end - tile, columns - (tile % columns));
      path.rect(tile % columns, Math.floor(tile / columns), width, 1);
      tile += width;
    }
    tile = end;
  });
  return path;
}

/** In tiles from the top left corner. @param {ZoneMap} map */
export function traceFences({ bounds, fences }) {
  const path = new Path2D();
  for (const { left, top, width, height } of fences) {
    path.moveTo(left - bounds.left, top - bounds.top);
    path.lineTo(left - bounds.left + width, top - bounds.top + height);
  }
  return path;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {Floors} floors
 * @param {number} height
 */
export function paintLevel(context, camera, floors, height) {
  const origin = camera.toScreen({ x: 0, y: 0 });
  context.save();
  context.translate(origin.x, origin.y);
  context.scale(camera.scale, camera.scale);
  floors.paint(context, camera, height);
  context.restore();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {{walls: Path2D, fences: Path2D}} paths
 */
export function paintGround(context, camera, { walls, fences }) {
  const { left, top, width, height } = camera.bounds;
  const corner = camera.toScreen({ x: left, y: top });
  context.save();
  context.translate(corner.x, corner.y);
  context.scale(camera.scale, camera.scale);
  context.fillStyle = FLOOR;
  context.fillRect(0, 0, width, height);
  context.fillStyle = WALL;
  context.fill(walls);
  context.strokeStyle = FENCE;
  context.lineWidth = Math.max(0.12, 1 / camera.scale);
  context.stroke(fences);
  context.restore();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {ZoneMap["portals"]} portals
 * @param {Marker[]} markers
 * @param {Marker | undefined} pointed
 * @param {number} [floor] The height that is shown, on a level.
 */
export function paintContents(context, camera, portals, markers, pointed, floor) {
  const label = labeller(context, camera);
  const here = portals.filter(
    ({ heights: [bottom, top] }) =>
      floor === undefined || isSameFloor(bottom, floor) || (bottom < floor && floor < top),
  );
  for (const { left, top, width, height } of here) {
    const { x, y } = camera.toScreen({ x: left, y: top });
    context.fillStyle = `${PORTAL}66`;
    context.fillRect(x, y, Math.max(3, width * camera.scale), Math.max(3, height * camera.scale));
  }

  const style = getComputedStyle(document.documentElement);
  const radius = Math.max(2, Math.min(6, camera.scale * 0.34));
  // Players come last, so that nothing covers them.
  for (const [group, colour] of Object.entries(GROUPS).reverse()) {
    context.fillStyle = style.getPropertyValue(`--${colour}`);
    for (const { entity, x, y, isAway } of markers) {
      if (groupOf(entity) !== group) continue;
      context.globalAlpha = isAway ? AWAY_OPACITY : 1;
      context.beginPath();
      if (group === "players") context.arc(x, y, radius + 1, 0, 2 * Math.PI);
      else if (entity.kind === "npc") context.arc(x, y, radius, 0, 2 * Math.PI);
      else context.rect(x - radius, y - radius, 2 * radius, 2 * radius);
      context.fill();
    }
  }
  context.globalAlpha = 1;

  for (const { zone, left, top, width, height } of here) {
    const { x, y } = camera.toScreen({ x: left + width / 2, y: top + height / 2 });
    label(`to ${zone}`, x, y + 4, PORTAL_INK);
  }
  const { width, height } = camera.size;
  const players = markers.filter(
    ({ entity, x, y }) => entity.kind === "player" && x >= 0 && y >= 0 && x <= width && y <= height,
  );
  if (players.length <= MAX_NAMED_PLAYERS) {
    for (const { entity, x, y, isAway } of players) {
      if (!isAway) label(entity.name, x, y - radius - 5, INK);
    }
  }
  if (pointed) {
    context.beginPath();
    context.arc(pointed.x, pointed.y, radius + 5, 0, 2 * Math.PI);
    context.strokeStyle = INK;
    context.lineWidth = 1.5;
    context.stroke();
  }
}

/**
 * Writes labels inside the part of the zone that is in the picture, and leaves out one that would cover another.
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @returns {(text: string, x: number, y: number, colour: string) => void}
 */
function labeller(context, camera) {
  const { size, bounds, scale } = camera;
  const corner = camera.toScreen({ x: bounds.left, y: bounds.top });
  /** @type {{left: number, right: number, y: number}[]} */
  const taken = [];
  context.font = `11px ${getComputedStyle(document.body).fontFamily}`;
  context.lineJoin = "round";
  return (text, x, wantedY, colour) => {
    if (x < 0 || x > size.width || wantedY < -2 * LABEL_HEIGHT) return;
    if (wantedY > size.height + LABEL_HEIGHT) return;
    const { width } = context.measureText(text);
    const left = confine(x - width / 2, width, corner.x, bounds.width * scale, size.width);
    const top = wantedY - LABEL_HEIGHT;
    const y =
      LABEL_HEIGHT + confine(top, LABEL_HEIGHT, corner.y, bounds.height * scale, size.height);
    const right = left + width + 3;
    const isCovered = taken.some(
      (other) => other.left < right && left < other.right && Math.abs(other.y - y) < LABEL_HEIGHT,
    );
    if (isCovered) return;
    taken.push({ left, right, y });
    context.lineWidth = 3;
    context.strokeStyle = FLOOR;
    context.strokeText(text, left, y);
    context.fillStyle = colour;
    context.fillText(text, left, y);
  };
}

/**
 * Where a label starts along one axis. If the zone is too narrow for it, the picture must do.
 * @param {number} wanted
 * @param {number} length
 * @param {number} zoneStart
 * @param {number} zoneLength
 * @param {number} pictureLength
 */
function confine(wanted, length, zoneStart, zoneLength, pictureLength) {
  /** @param {number} start @param {number} from @param {number} to */
  const within = (start, from, to) =>
    Math.max(from + LABEL_MARGIN, Math.min(to - LABEL_MARGIN - length, start));
  return within(within(wanted, zoneStart, zoneStart + zoneLength), 0, pictureLength);
}
