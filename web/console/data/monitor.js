// Who is signed in, and the world's status, read once a second, with its recent history.

import { read } from "./api.js";
import { poll } from "./poll.js";
import {
  forgetOld,
  HISTORY_MS,
  layerKey,
  sampleAbsent,
  sampleLayer,
  sampleWorld,
} from "./samples.js";

/** @import { LayerSample, WorldSample } from "./samples.js" */
/** @import { Layer, Staff, Status } from "./types.js" */

const INTERVAL_MS = 1000;

export class Monitor {
  /** @type {Status} */
  status = {
    database_queue: 0,
    connections: 0,
    zone_names: [],
    drained: [],
    zones: [],
    nodes: [],
    maintenance: null,
    login_queue: 0,
    open_reports: 0,
  };
  /** @type {Staff} */
  staff = { name: "", role: "viewer", actions: [] };
  /** When the server last answered. 0 until it has. */
  updatedAt = 0;
  /** Why the last reading failed, if it did. */
  problem = "";
  /** @type {WorldSample[]} */
  world = [];
  /** Reads again at once. */
  refresh = () => {};

  /** @type {Map<string, {layer: Layer, at: number, samples: LayerSample[]}>} */
  #layers = new Map();
  /** The history of any layer that has not been open in all that time. @type {LayerSample[]} */
  #closed = [];
  #events = new EventTarget();

  /**
   * @param {AbortSignal} signal
   * @param {() => void} onAttempt Follows each reading, also one that failed.
   */
  run(signal, onAttempt) {
    this.refresh = poll({
      load: async () => {
        if (!this.updatedAt) this.staff = await read("me");
        return read("status");
      },
      show: (status) => {
        this.#record(status);
        this.#events.dispatchEvent(new Event("status"));
        onAttempt();
      },
      fail: (problem) => {
        this.problem = problem;
        onAttempt();
      },
      everyMs: INTERVAL_MS,
      signal,
    });
  }

  /** Whether the role of whoever is signed in allows an action. @param {string} action */
  may(action) {
    return this.staff.actions.includes(action);
  }

  /**
   * Calls `listener` now, and with each new status.
   * @param {AbortSignal} signal
   * @param {() => void} listener
   */
  watch(signal, listener) {
    this.#events.addEventListener("status", listener, { signal });
    listener();
  }

  /** Oldest first. @param {{name: string, layer: number}} layer */
  samplesOf(layer) {
    return this.#layers.get(layerKey(layer))?.samples ?? this.#closed;
  }

  /** @param {Status} status */
  #record(status) {
    // Unlike the wall clock, this one never steps back.
    const at = performance.now();
    const latest = status.zones.map((layer) => {
      const before = this.#layers.get(layerKey(layer));
      const samples = before?.samples ?? [...this.#closed];
      // A layer that was away meanwhile has no rates yet.
      const sample = sampleLayer(
        status,
        layer,
        at,
        samples.at(-1)?.at === before?.at ? before : undefined,
      );
      samples.push(sample);
      this.#layers.set(layerKey(layer), { layer, at, samples });
      return sample;
    });
    for (const [key, { layer, at: seenAt, samples }] of this.#layers) {
      if (seenAt < at) samples.push(sampleAbsent(status, at, layer.node));
      forgetOld(samples, at);
      if (seenAt < at - HISTORY_MS) this.#layers.delete(key);
    }
    this.#closed.push(sampleAbsent(status, at, null));
    forgetOld(this.#closed, at);
    this.world.push(sampleWorld(status, latest, at));
    forgetOld(this.world, at);
    this.status = status;
    this.updatedAt = Date.now();
    this.problem = "";
  }
}
