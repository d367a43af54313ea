// The live map of one layer, with its legend and its players.

import { read } from "../data/api.js";
import { poll } from "../data/poll.js";
import { button, card, el, setText } from "../ui/dom.js";
import { compareNames, formatCount } from "../ui/format.js";
import { characterLink } from "../ui/links.js";
import { liveList } from "../ui/list.js";
import { Floors } from "./floors.js";
import { heightPicker } from "./height.js";
import { GROUPS, groupOf } from "./paint.js";
import { MAP_INTERVAL_MS, Stage } from "./stage.js";

/** @import { Entity, Layer, ZoneMap } from "../data/types.js" */

const MAX_LISTED_PLAYERS = 100;
const ZOOM_STEP = 1.6;
/** A navmesh may be megabytes. */
const SCENERY_TIMEOUT_MS = 30_000;

/**
 * @param {() => Layer | undefined} currentLayer
 * @param {AbortSignal} signal
 */
export function mapPanel(currentLayer, signal) {
  const stage = new Stage(signal);
  const notice = el("p", "notice");
  stage.element.append(notice);
  /** @type {Floors | undefined} */
  let floors;
  /** The bounds of the level that `floors` is of, or empty on a flat map. */
  let floorsOf = "";
  const picker = heightPicker((height) => stage.showLevel(floors && { floors, height }));
  const keys = Object.entries(GROUPS).map(([group, colour]) => {
    const count = el("b");
    return { group, count, element: el("li", `key ${colour}`, `${group} `, count) };
  });
  const omissions = el("p", "dim omissions");
  const roster = el("nav", { className: "roster", ariaLabel: "Players here" });
  const listPlayers = liveList(
    roster,
    (/** @type {Entity} */ player) => `${player.id}:${player.name}`,
    (player) => {
      const element = characterLink(player.name);
      element.onpointerenter = element.onfocus = () => stage.highlight(player);
      element.onpointerleave = element.onblur = () => stage.highlight(undefined);
      return { element };
    },
  );

  async function load() {
    const layer = currentLayer();
    if (!layer) return undefined;
    const node = layer.node === null ? undefined : { node: layer.node };
    const map = await read("map", { zone: layer.name, layer: String(layer.layer), ...node });
    await loadFloors(layer.name, map);
    return map;
  }

  /** @param {string} zone @param {ZoneMap} map */
  async function loadFloors(zone, { is_level: isLevel, bounds }) {
    const wanted = isLevel ? JSON.stringify(bounds) : "";
    if (wanted === floorsOf) return;
    floors = isLevel ? new Floors(await read("scenery", { zone }, SCENERY_TIMEOUT_MS)) : undefined;
    floorsOf = wanted;
    stage.showLevel(undefined);
    picker.offer(floors);
  }

  /** @param {ZoneMap | undefined} map */
  function show(map) {
    stage.show(map);
    setText(notice, map ? "" : "This layer is not open.");
    const entities = map?.entities ?? [];
    for (const { group, count } of keys) {
      setText(count, formatCount(entities.filter((entity) => groupOf(entity) === group).length));
    }
    const players = entities.filter((entity) => entity.kind === "player");
    players.sort((a, b) => compareNames(a.name, b.name));
    listPlayers(players.slice(0, MAX_LISTED_PLAYERS));
    const unlisted = players.length - MAX_LISTED_PLAYERS;
    const undrawn = (map?.entity_count ?? 0) - entities.length;
    const notes = [
      unlisted > 0 ? `${formatCount(unlisted)} more players are not listed.` : "",
      undrawn > 0 ? `${formatCount(undrawn)} more entities are not drawn.` : "",
    ];
    setText(omissions, notes.join(" ").trim());
  }

  /** @param {string} problem */
  function fail(problem) {
    // The last picture would pass for the present.
    show(undefined);
    setText(notice, problem);
  }
  poll({ load, show, fail, everyMs: MAP_INTERVAL_MS, signal });

  /** @param {string} symbol @param {string} ariaLabel @param {number} factor */
  const zoomButton = (symbol, ariaLabel, factor) =>
    Object.assign(
      button(symbol, () => stage.zoomBy(factor), "small"),
      { ariaLabel },
    );
  const tools = [
    el("ul", "legend", ...keys.map((key) => key.element)),
    zoomButton("−", "Zoom out", 1 / ZOOM_STEP),
    zoomButton("+", "Zoom in", ZOOM_STEP),
    zoomButton("Fit", "Fit the zone", 0),
  ];
  const element = card("Map", tools, picker.element, stage.element, roster, omissions);
  element.classList.add("map");
  return element;
}
