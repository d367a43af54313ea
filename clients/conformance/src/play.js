// @ts-check
// One scenario, played by one driver. docs/conformance.md describes the steps.

import assert from "node:assert/strict";
import { Driver } from "./driver.js";
import { FaultProxy } from "./proxy.js";
import { PATIENCE_MS, until } from "./until.js";

/** @import { Server } from "../../js/test/support/server.js" */
/** @import { Line, Sdk } from "./driver.js" */

/** @typedef {Record<string, any>} Step */
/** @typedef {{name: string, about: string, needs?: string[], steps: Step[]}} Scenario */

const TRANSCRIPT_LINES = 60;
/** Drawn positions only approach the true ones. All other numbers are whole. */
const TOLERANCE = 0.05;

let characters = 0;

/**
 * Rejects with the step that failed, and the last of what was said.
 * @param {Scenario} scenario
 * @param {Sdk} sdk
 * @param {Server[]} nodes
 */
export async function play(scenario, sdk, nodes) {
  /** @type {string[]} */
  const transcript = [];
  const note = (/** @type {string} */ line) => {
    if (transcript.push(line) > TRANSCRIPT_LINES) transcript.shift();
  };
  const [proxy, driver] = [new FaultProxy(note), new Driver(sdk, note)];
  let place = "at the start";
  try {
    const urlOf = (/** @type {Server} */ node) =>
      sdk.transport === "ws" ? node.url : `tcp://${node.addresses.game}`;
    const [url] = await Promise.all(nodes.map((node) => proxy.front(urlOf(node))));
    const stage = new Stage(driver, proxy, nodes[0], url);
    for (const [index, step] of scenario.steps.entries()) {
      place = `at step ${index + 1}, ${JSON.stringify(step)}`;
      await stage.take(step);
    }
    place = "at the end";
    await driver.finish();
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    throw new Error([`${scenario.name}, ${place}: ${message}`, ...transcript].join("\n"));
  } finally {
    driver.kill();
    proxy.stop();
  }
}

/**
 * Whether `actual` has each of the fields. A list of values allows any of them.
 * @param {Line} actual
 * @param {Step} fields
 */
function matches(actual, fields) {
  return Object.entries(fields).every(([key, allowed]) =>
    [allowed]
      .flat()
      .some((value) =>
        typeof value === "number"
          ? Math.abs(Number(actual[key]) - value) < TOLERANCE
          : String(actual[key]) === value,
      ),
  );
}

class Stage {
  #driver;
  #proxy;
  #server;
  #url;
  #character = `Player${++characters}`;
  /** What `$name` stands for. @type {Map<string, string | number>} */
  #values = new Map([["$character", this.#character]]);
  /** The events that a step has already waited for. @type {Set<Line>} */
  #heard = new Set();

  /**
   * @param {Driver} driver
   * @param {FaultProxy} proxy
   * @param {Server} server
   * @param {string} url
   */
  constructor(driver, proxy, server, url) {
    this.#driver = driver;
    this.#proxy = proxy;
    this.#server = server;
    this.#url = url;
  }

  /**
   * @param {Step} written
   * @returns {Promise<unknown>}
   */
  async take(written) {
    const step = JSON.parse(JSON.stringify(written), (_, value) => this.#fillIn(value));
    if ("join" in step) return this.#join(step.join);
    if ("do" in step) return this.#command(step);
    if ("event" in step) return this.#awaitEvent(step);
    if ("events" in step) return this.#countEvents(step);
    if ("proxy" in step) return this.#fault(step);
    if ("frames" in step) return this.#countFrames(step);
    if ("admin" in step) return this.#operate(step);
    if ("owns" in step) return this.#checkGoods(step);
    if ("wounds" in step) return this.#checkWounds(step.wounds);
    throw new Error("there is no such step");
  }

  /** @param {unknown} value */
  #fillIn(value) {
    if (typeof value !== "string" || !value.startsWith("$")) return value;
    return this.#values.get(value) ?? assert.fail(`${value} has no value`);
  }

  /** @param {"connected" | "entered"} stage */
  async #join(stage) {
    await this.#command({ do: "connect", url: this.#url });
    await this.#command({ do: "timeout", ms: PATIENCE_MS });
    if (stage === "connected") return;
    await this.#command({ do: "login", account: this.#character, password: "correct horse" });
    await this.#command({ do: "enter", character: this.#character });
    await this.#command({ do: "player", as: "me", expect: { zone: "yard" } });
  }

  /** @param {Step} step */
  async #command({ expect = {}, until: awaited, meanwhile = [], as, ...command }) {
    const ask = () => this.#driver.ask(command);
    const askUntilItMatches = () =>
      until("that answer", () => ask().then((answer) => matches(answer, awaited) && answer));
    const interfere = async () => {
      for (const step of meanwhile) await this.take(step);
    };
    const [answer] = await Promise.all([awaited ? askUntilItMatches() : ask(), interfere()]);
    const isRight = answer && matches(answer, expect) && "error" in answer === "error" in expect;
    assert.ok(isRight, `the answer is ${JSON.stringify(answer)}`);
    for (const [key, value] of as ? Object.entries(answer) : []) {
      this.#values.set(`$${as}.${key}`, value);
    }
  }

  /** Lets an SDK that is polled report what it has. */
  #poll() {
    return this.#driver.ask({ do: "player" });
  }

  /** @param {Step} fields */
  async #awaitEvent(fields) {
    const isAwaited = (/** @type {Line} */ it) => !this.#heard.has(it) && matches(it, fields);
    const find = () => this.#poll().then(() => this.#driver.events.find(isAwaited));
    this.#heard.add(await until("that event", find));
  }

  /** @param {Step} step */
  async #countEvents({ events: event, count, ...fields }) {
    await this.#poll();
    const { length } = this.#driver.events.filter((it) => matches(it, { event, ...fields }));
    assert.ok(length === count, `there were ${length}`);
  }

  /** @param {Step} step */
  async #countFrames({ frames, count }) {
    const counted = () => this.#proxy.counts.get(frames) ?? 0;
    await until("that many", () => counted() >= count);
    assert.ok(counted() === count, `there were ${counted()}`);
  }

  /** @param {Step} step */
  #fault({ proxy: fault, from }) {
    const proxy = this.#proxy;
    /** @type {Record<string, () => unknown>} */
    const faults = {
      hold: () => (proxy.holdsFrom = from),
      holding: () => until("the message to hold", () => proxy.isHolding),
      release: () => proxy.release(),
      cut: () => proxy.cut(),
      down: () => (proxy.isDown = true),
      up: () => (proxy.isDown = false),
      split: () => (proxy.splits = true),
      unknowns: () => (proxy.addsUnknowns = true),
    };
    return (faults[fault] ?? assert.fail("there is no such fault"))();
  }

  /** @param {Step} step */
  #operate({ admin, ...body }) {
    return this.#server.api(admin, { character: this.#character, ...body });
  }

  /** Asks the server, so that no client's word is taken for it. @param {Step} step */
  async #checkGoods({ owns, quantity }) {
    const { items } = /** @type {{items: Record<string, number>[]}} */ (
      await this.#server.api(`character?name=${this.#character}`)
    );
    const stacks = items.filter(({ template }) => template === owns);
    const owned = stacks.reduce((sum, stack) => sum + stack.quantity, 0);
    assert.ok(owned === quantity, `the server has ${owned}`);
  }

  /** @param {string} name */
  #checkWounds(name) {
    return until("the health that the hits have left", async () => {
      const { entity, health, max_health } = await this.#driver.ask({ do: "find", name });
      const hit = { event: "hit", target: Number(entity) };
      const hits = this.#driver.events.filter((it) => matches(it, hit));
      const taken = hits.reduce((sum, { amount }) => sum + Number(amount), 0);
      return taken > 0 && Number(max_health) - Number(health) === taken;
    });
  }
}
