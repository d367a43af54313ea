// @ts-check
// The servers that scenarios play on. Each kind starts when the first scenario needs it.

import { readFileSync } from "node:fs";
import { startNats, startPostgres } from "../../../web/test/cluster/services.js";
import { Server } from "../../js/test/support/server.js";
import { until } from "./until.js";

/** @param {string} file */
const additionTo = (file) => readFileSync(new URL(`../world/${file}`, import.meta.url), "utf8");

/** @type {Record<string, (demo: string) => string>} */
const EDITS = {
  "world.toml": (demo) =>
    demo.replace(/^start_zone = .*/m, 'start_zone = "yard"') + additionTo("world.toml"),
  "npcs.toml": (demo) => demo + additionTo("npcs.toml"),
  // Every blow is then the same, and nothing else changes anyone's health.
  "combat.toml": (demo) => demo.replace(/^critical = .*/m, "").replace(/^health_regen = .*/m, ""),
};

export class Worlds {
  /** @type {Promise<Server[]> | undefined} */
  #single;
  /** @type {Promise<Server[]> | undefined} */
  #cluster;
  /** @type {{stop: () => Promise<unknown>}[]} */
  #running = [];

  /** The nodes of a world. Characters start on the first. @param {string[]} needs */
  meeting(needs) {
    if (needs.includes("cluster")) return (this.#cluster ??= this.#startCluster());
    return (this.#single ??= Promise.all([this.#keep(Server.start(EDITS))]));
  }

  async stop() {
    await Promise.allSettled([this.#single, this.#cluster]);
    for (const each of this.#running.reverse()) await each.stop();
  }

  async #startCluster() {
    const [postgres, nats] = [await this.#keep(startPostgres()), await this.#keep(startNats())];
    const flags = ["--database", postgres.url, "--cluster", nats.url, "--node"];
    const north = await this.#keep(Server.start(EDITS, [...flags, "north"]));
    const south = await this.#keep(Server.start(EDITS, [...flags, "south"]));
    for (const server of [north, south]) {
      await until("each zone to run on its own node", async () => {
        const { zones } = /** @type {{zones: Record<string, string>[]}} */ (
          await server.api("status")
        );
        const places = zones.map(({ name, node }) => `${name} on ${node}`);
        return places.includes("yard on north") && places.includes("abroad on south");
      });
    }
    return [north, south];
  }

  /**
   * @template {{stop: () => Promise<unknown>}} Service
   * @param {Promise<Service>} starting
   */
  async #keep(starting) {
    const service = await starting;
    this.#running.push(service);
    return service;
  }
}
