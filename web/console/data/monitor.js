// The world's status, read once a second, with its recent history.

import { read } from "./api.js";
import { poll } from "./poll.js";
import { forgetOld, layerKey, sampleLayer, sampleWorld } from "./samples.js";

/** @import { LayerSample, WorldSample } from "./samples.js" */
/** @import { Layer, Status } from "./types.js" */

const INTERVAL_MS = 1000;

export class Monitor {
  /** @type {Status} */
  status = { database_queue: 0, connections: 0, zone_names: [], drained: [], zones: [], nodes: [] };
  /** When the server last answered. 0 until it has. */
  updatedAt = 0;
  /** Why the last reading failed, if it did. */
  problem = "";
  /** @type {WorldSample[]} */
  world = [];

  /** @type {Map<string, {layer: Layer, at: number, samples: LayerSample[]}>} */
  #layers = new Map();
  #events = new EventTarget();

  /**
   * @param {AbortSignal} signal
   * @param {() => void} onAttempt Follows each reading, also one that failed.
   */
  run(signal, onAttempt) {
    poll({
      load: () => read("status"),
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
    return this.#layers.get(layerKey(layer))?.samples ?? [];
  }

  /** @param {Status} status */
  #record(status) {
    // Unlike the wall clock, this one never steps back.
    const at = performance.now();
    const latest = status.zones.map((layer) => {
      const before = this.#layers.get(layerKey(layer));
      const sample = sampleLayer(status, layer, at, before);
      const samples = before?.samples ?? [];
      samples.push(sample);
      this.#layers.set(layerKey(layer), { layer, at, samples });
      return sample;
    });
    for (const [key, { samples }] of this.#layers) {
      forgetOld(samples, at);
      if (samples.length === 0) this.#layers.delete(key);
    }
    this.world.push(sampleWorld(status, latest, at));
    forgetOld(this.world, at);
    this.status = status;
    this.updatedAt = Date.now();
    this.problem = "";
  }
}
