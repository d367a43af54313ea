// The map's canvas: it glides between readings, and answers to the pointer.

import { el, fill, isolate } from "../ui/dom.js";
import { formatCount } from "../ui/format.js";
import { characterAddress } from "../ui/links.js";
import { Camera } from "./camera.js";
import { isSameFloor } from "./floors.js";
import { paintContents, paintGround, paintLevel, traceFences, traceWalls } from "./paint.js";

/** @import { Entity, ZoneMap } from "../data/types.js" */
/** @import { Floors } from "./floors.js" */
/** @import { Marker } from "./paint.js" */

/** How often the map is read, and so how long a glide lasts. */
export const MAP_INTERVAL_MS = 1000;
/** A longer step, in the zone's units, is a teleport. */
const LONGEST_GLIDE = 20;
const REACH_PX = 12;
const DRAG_PX = 4;
/** A level with more triangles than this is repainted only when the view has come to rest. */
const MAX_LIVE_TRIANGLES = 5000;
const REST_MS = 150;

export class Stage {
  #canvas = el("canvas", { role: "img", ariaLabel: "Map of the zone" });
  /** A large zone has too many walls to draw in each frame. */
  #ground = el("canvas");
  #tooltip = el("div", { className: "tooltip", role: "tooltip", hidden: true });
  #coordinates = el("span", "coordinates");
  element = el("div", "stage", this.#ground, this.#canvas, this.#coordinates, this.#tooltip);

  #camera = new Camera();
  /** @type {ZoneMap | undefined} */
  #map;
  #paths = { signature: "", walls: new Path2D(), fences: new Path2D() };
  /** @type {{floors: Floors, height: number} | undefined} */
  #level;
  /** How the ground is framed, or is about to be. */
  #framing = "";
  /** The camera as it was when the ground was painted. @type {{x: number, y: number, scale: number} | undefined} */
  #painted;
  #restTimer = 0;
  /** Where those who moved were at the reading before. @type {Map<number, Entity>} */
  #origins = new Map();
  #shownAt = 0;
  #frame = 0;
  /** @type {Marker[]} */
  #markers = [];
  /** @type {{x: number, y: number} | undefined} */
  #pointer;
  /** @type {Entity | undefined} */
  #highlighted;
  #draggedPx = 0;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    const observer = new ResizeObserver(() => this.#redraw());
    observer.observe(this.element);
    signal.addEventListener("abort", () => {
      observer.disconnect();
      cancelAnimationFrame(this.#frame);
      clearTimeout(this.#restTimer);
    });
    this.#listen();
  }

  /** @param {ZoneMap | undefined} map */
  show(map) {
    const before = new Map(this.#map?.entities.map((entity) => [entity.id, entity]));
    const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.#origins.clear();
    for (const { id, x, y } of map?.entities ?? []) {
      const origin = before.get(id);
      const step = origin ? Math.hypot(x - origin.x, y - origin.y) : 0;
      if (origin && !isCalm && step > 0 && step < LONGEST_GLIDE) this.#origins.set(id, origin);
    }
    const signature = JSON.stringify([map?.bounds, map?.wall_runs, map?.fences]);
    if (map && signature !== this.#paths.signature) {
      this.#paths = { signature, walls: traceWalls(map), fences: traceFences(map) };
      this.#framing = "";
      this.#camera.bounds = map.bounds;
    }
    this.#map = map;
    this.#shownAt = performance.now();
    this.#redraw();
  }

  /** @param {{floors: Floors, height: number} | undefined} level */
  showLevel(level) {
    this.#level = level;
    this.#framing = "";
    this.#redraw();
  }

  /** @param {Entity | undefined} entity */
  highlight(entity) {
    this.#highlighted = entity;
    this.#redraw();
  }

  /** @type {Camera["zoomBy"]} */
  zoomBy(factor, pixel) {
    this.#camera.zoomBy(factor, pixel);
    this.#redraw();
  }

  #listen() {
    const canvas = this.#canvas;
    canvas.addEventListener("pointerdown", ({ pointerId, offsetX, offsetY }) => {
      this.#pointer = { x: offsetX, y: offsetY };
      this.#draggedPx = 0;
      canvas.setPointerCapture(pointerId);
    });
    canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
      if (this.#pointer && canvas.hasPointerCapture(pointerId)) {
        const [across, down] = [x - this.#pointer.x, y - this.#pointer.y];
        this.#draggedPx += Math.hypot(across, down);
        this.#camera.pan(across, down);
      }
      this.#pointer = { x, y };
      this.#redraw();
    });
    canvas.addEventListener("pointerleave", () => {
      this.#pointer = undefined;
      this.#redraw();
    });
    canvas.addEventListener("click", ({ offsetX: x, offsetY: y }) => {
      const entity = this.#draggedPx < DRAG_PX ? this.#nearest({ x, y })?.entity : undefined;
      if (entity?.kind === "player") location.hash = characterAddress(entity.name);
    });
    const zoomWithWheel = (/** @type {WheelEvent} */ event) => {
      // With nothing left to zoom out of, the wheel scrolls the page.
      if (event.deltaY >= 0 && this.#camera.zoom === 1) return;
      event.preventDefault();
      const factor = 2 ** Math.max(-0.5, Math.min(0.5, -event.deltaY / 300));
      this.zoomBy(factor, { x: event.offsetX, y: event.offsetY });
    };
    canvas.addEventListener("wheel", zoomWithWheel, { passive: false });
  }

  /** @param {{x: number, y: number}} pixel */
  #nearest(pixel) {
    let [nearest, least] = [/** @type {Marker | undefined} */ (undefined), REACH_PX];
    for (const marker of this.#markers) {
      const distance = Math.hypot(marker.x - pixel.x, marker.y - pixel.y);
      if (distance < least && !marker.isAway) [nearest, least] = [marker, distance];
    }
    return nearest;
  }

  #redraw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#draw();
    });
  }

  #draw() {
    const [camera, map] = [this.#camera, this.#map];
    camera.size = { width: this.element.clientWidth, height: this.element.clientHeight };
    const remaining = Math.max(0, 1 - (performance.now() - this.#shownAt) / MAP_INTERVAL_MS);
    this.#markers = (map?.entities ?? []).map((entity) => {
      const origin = this.#origins.get(entity.id) ?? entity;
      const x = entity.x + (origin.x - entity.x) * remaining;
      const y = entity.y + (origin.y - entity.y) * remaining;
      const isAway = this.#level !== undefined && !isSameFloor(entity.z, this.#level.height);
      return { entity, isAway, ...camera.toScreen({ x, y }) };
    });
    const pointed = this.#pointer
      ? this.#nearest(this.#pointer)
      : this.#markers.find(({ entity }) => entity.id === this.#highlighted?.id);
    this.#describe(pointed);

    const context = this.#cleared(this.#canvas);
    this.#ground.hidden = !map;
    if (!map) return;
    this.#frameGround();
    paintContents(context, camera, map.portals, this.#markers, pointed, this.#level?.height);
    if (remaining > 0 && this.#origins.size > 0) this.#redraw();
  }

  #frameGround() {
    const [camera, painted] = [this.#camera, this.#painted];
    const { x, y } = camera.toScreen({ x: 0, y: 0 });
    const framing = JSON.stringify([camera.size, camera.scale, x, y, devicePixelRatio]);
    if (framing === this.#framing) return;
    this.#framing = framing;
    clearTimeout(this.#restTimer);
    if (!painted || (this.#level?.floors.size ?? 0) <= MAX_LIVE_TRIANGLES)
      return this.#paintGround();
    // Meanwhile the old picture is moved and stretched.
    const zoom = camera.scale / painted.scale;
    const [across, down] = [x - painted.x * zoom, y - painted.y * zoom];
    this.#ground.style.transform = `translate(${across}px, ${down}px) scale(${zoom})`;
    this.#restTimer = setTimeout(() => this.#paintGround(), REST_MS);
  }

  #paintGround() {
    const [camera, context, level] = [this.#camera, this.#cleared(this.#ground), this.#level];
    if (level) paintLevel(context, camera, level.floors, level.height);
    else paintGround(context, camera, this.#paths);
    this.#painted = { ...camera.toScreen({ x: 0, y: 0 }), scale: camera.scale };
    this.#ground.style.transform = "";
  }

  /** @param {HTMLCanvasElement} canvas */
  #cleared(canvas) {
    const { width, height } = this.#camera.size;
    const [columns, rows] = [width, height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== columns) canvas.width = columns;
    if (canvas.height !== rows) canvas.height = rows;
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, width, height);
    return context;
  }

  /** @param {Marker | undefined} marker */
  #describe(marker) {
    const place = this.#map && this.#pointer && this.#camera.toZone(this.#pointer);
    this.#coordinates.textContent = place ? formatPlace(place) : "";
    this.#canvas.classList.toggle("on-player", marker?.entity.kind === "player");
    this.#canvas.classList.toggle("zoomed", this.#camera.zoom > 1);
    this.#tooltip.hidden = !marker;
    if (!marker) return;
    const { entity, x, y } = marker;
    const z = this.#level ? `, ${entity.z.toFixed(1)}` : "";
    const health = `Health ${formatCount(entity.health)} of ${formatCount(entity.max_health)}`;
    fill(
      this.#tooltip,
      el("b", {}, isolate(entity.name)),
      el("p", "dim", `${entity.kind} at ${formatPlace(this.#camera.toZone(marker))}${z}`),
      entity.max_health > 0 && el("p", "dim", health),
    );
    const { width, height } = this.#camera.size;
    const left = x < width / 2 ? x + 16 : x - 16 - this.#tooltip.offsetWidth;
    const top = y < height / 2 ? y + 8 : y - 8 - this.#tooltip.offsetHeight;
    this.#tooltip.style.translate = `${left}px ${top}px`;
  }
}

/** @param {{x: number, y: number}} place */
const formatPlace = ({ x, y }) => `${x.toFixed(1)}, ${y.toFixed(1)}`;
