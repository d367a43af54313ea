// @ts-check
// Stands between one driver and a world, reads the frames, and makes the faults.

import { amended, decode, fromALaterServer } from "./frames.js";
import { End, listen } from "./sockets.js";

/** @import { Raw } from "./frames.js" */

const MAX_HELD_FRAMES = 10_000;

/**
 * One way of a connection. While it has `held`, nothing passes, not even the end.
 * @typedef {{to: End, held?: Raw[], hasEnded?: boolean}} Lane
 */

export class FaultProxy {
  /** New connections are cut at once. */
  isDown = false;
  /** What the server sends arrives in pieces. */
  splits = false;
  /** What the server sends has messages and fields among it that no client knows. */
  addsUnknowns = false;
  /** A lane holds from the next message of this name on. @type {string | undefined} */
  holdsFrom;
  /** How many of each message have come, passed on or not. @type {Map<string, number>} */
  counts = new Map();
  /** @type {Set<Lane>} */
  #lanes = new Set();
  /** The address that stands for each of the world's. @type {Map<string, string>} */
  #fronts = new Map();
  /** @type {{close: () => void}[]} */
  #listeners = [];
  #note;

  /** @param {(line: string) => void} note Keeps the transcript. */
  constructor(note) {
    this.#note = note;
  }

  /** Returns the address at which it passes connections on to `url`. @param {string} url */
  async front(url) {
    const listener = await listen(url, (client) => this.#accept(client, url));
    this.#listeners.push(listener);
    this.#fronts.set(url, listener.url);
    return listener.url;
  }

  get isHolding() {
    return [...this.#lanes].some((lane) => lane.held);
  }

  /** Passes on all that it holds, at once. */
  release() {
    for (const lane of this.#lanes) {
      const { held } = lane;
      lane.held = undefined;
      if (held) lane.to.send(held, this.splits);
      if (held && lane.hasEnded) this.#end(lane);
    }
  }

  /** Breaks every connection. What it holds is lost. */
  cut() {
    for (const lane of this.#lanes) lane.to.cut();
    this.#lanes.clear();
  }

  stop() {
    this.cut();
    for (const listener of this.#listeners) listener.close();
  }

  /**
   * @param {End} client
   * @param {string} url
   */
  #accept(client, url) {
    if (this.isDown) return client.cut();
    const server = End.dial(url);
    for (const [from, to] of [
      [client, server],
      [server, client],
    ]) {
      const lane = { to };
      this.#lanes.add(lane);
      from.onFrame = (raw) => this.#lanes.has(lane) && this.#pass(raw, lane, from === server);
      from.onClose = () => this.#end(lane);
    }
  }

  /** @param {Lane} lane */
  #end(lane) {
    lane.hasEnded = true;
    if (!lane.held) lane.to.close();
  }

  /**
   * @param {Raw} raw
   * @param {Lane} lane
   * @param {boolean} isFromServer
   */
  #pass(raw, lane, isFromServer) {
    let frame;
    try {
      frame = decode(raw);
    } catch (error) {
      this.#note(`  a frame does not decode: ${error}`);
      return this.cut();
    }
    const { type, id, body } = frame;
    this.counts.set(type, (this.counts.get(type) ?? 0) + 1);
    if (type === this.holdsFrom) [lane.held, this.holdsFrom] = [[], undefined];
    if (type !== "S_WorldUpdate") this.#note(`  ${type} ${id}${lane.held ? ", held" : ""}`);

    // A client that is sent to another node must not leave the proxy behind.
    const frontOf = (/** @type {string} */ url) => this.#fronts.get(url) ?? url;
    if (type === "S_Redirect") raw = amended(raw, { url: frontOf(body.url) });
    if (type === "S_Endpoints") raw = amended(raw, { urls: body.urls.map(frontOf) });

    const frames = isFromServer && this.addsUnknowns ? fromALaterServer(raw) : [raw];
    if (!lane.held) lane.to.send(frames, isFromServer && this.splits);
    else if (lane.held.push(...frames) > MAX_HELD_FRAMES) this.cut();
  }
}
