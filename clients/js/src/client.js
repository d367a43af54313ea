// The handle that a game holds.

import { unpack } from "./blows.js";
import { Emitter } from "./emitter.js";
import { ZonelineError } from "./errors.js";
import { newRequestId } from "./ids.js";
import { jsonCodec } from "./json.js";
import { Link, PROTOCOL_VERSION } from "./link.js";
import { WorldMirror } from "./mirror.js";
import { Poses } from "./poses.js";
import { MESSAGES } from "./schema.js";
import { complete } from "./shape.js";

/** @import * as M from "./messages.js" */
/** @import { Mirror, SeenEntity } from "./mirror.js" */
/** @import { Pose } from "./motion.js" */
/** @import { Body, Codec, Frame } from "./shape.js" */

const DEFAULT_TIMEOUT_MS = 10_000;
const DEFAULT_RESUME_MS = 120_000;
const LOGOUT_TIMEOUT_MS = 2000;
/** Bodies move between messages, so a condition is also tried by the clock. */
const CONDITION_INTERVAL_MS = 50;

/**
 * @typedef {object} Options
 * @property {number} [timeoutMs] How long calls and waits last. 10 seconds by default.
 * @property {number} [resumeMs] How long to keep reconnecting. 2 minutes by default; 0 is never.
 * @property {number} [clientBuild] The number of the game's own build, for a world that asks for a
 *   lowest one. 0 by default.
 * @property {Codec} [codec] `binaryCodec` from `zoneline-client/binary`. JSON by default.
 * @property {new (url: string) => object} [WebSocket] In place of the global one, or that of `ws`.
 * @property {(frame: Frame, direction: "sent" | "received") => void} [tap] Sees every frame, with
 *   its passwords and tokens. The mirror already includes a received one. It must not change it.
 */

/**
 * What each event carries. A push is an event of its own name.
 * @typedef {M.ServerMessages & {reconnecting: ZonelineError, resumed: void, closed: ZonelineError}} Events
 */

/**
 * A message in which any field may be left out.
 * @template T
 * @typedef {T extends Uint8Array | string | number | boolean ? T
 *   : T extends (infer Item)[] ? Draft<Item>[] : {[Key in keyof T]?: Draft<T[Key]>}} Draft
 */

/** A session with a world. */
export class Client {
  #events = new Emitter();
  #mirror = new WorldMirror();
  #poses = new Poses(this.#mirror);
  #link;
  #timeoutMs;
  #isResumable;
  #clientBuild;
  #inputSequence = 0;
  /** @type {Promise<void> | undefined} */
  #closing;

  /**
   * Connects to a world.
   * @param {string | URL} url Such as `ws://127.0.0.1:8080/ws`.
   * @param {Options} [options]
   * @returns {Promise<Client>}
   */
  static async connect(url, options = {}) {
    const client = new Client(options.WebSocket ?? (await findWebSocket()), options);
    await client.#link.connect(String(url));
    return client;
  }

  /**
   * Goes on with the session of `save`, and resolves once the mirror has its zone and bag.
   * @param {string} saved
   * @param {Options} [options]
   * @returns {Promise<Client>}
   */
  static async restore(saved, options = {}) {
    const client = new Client(options.WebSocket ?? (await findWebSocket()), options);
    await client.#link.restore(saved);
    return client;
  }

  /**
   * @private
   * @param {new (url: string) => object} WebSocket
   * @param {Options} options
   */
  constructor(WebSocket, options) {
    const { timeoutMs, resumeMs = DEFAULT_RESUME_MS, codec = jsonCodec, tap } = options;
    // Checked now, since a resume has no caller to tell.
    const { clientBuild } = complete("C_ResumeReq", { clientBuild: options.clientBuild });
    this.#clientBuild = clientBuild;
    const events = this.#events;
    if (tap) {
      events.on("frame sent", (frame) => tap(frame, "sent"));
      events.on("frame received", (frame) => tap(frame, "received"));
    }
    this.#timeoutMs = timeoutMs ?? DEFAULT_TIMEOUT_MS;
    this.#isResumable = resumeMs > 0;
    this.#link = new Link(
      { WebSocket, codec },
      { resumeMs, clientBuild },
      {
        sent: (frame) => {
          this.#poses.sent(frame.type, frame.body, performance.now());
          events.emit("frame sent", frame);
        },
        received: (frame) => {
          this.#mirror.apply(frame.type, frame.body);
          this.#poses.received(frame.type, frame.body, performance.now());
          events.emit("frame received", frame);
        },
        pushed: (frame) => this.#hear(frame),
        measuredRoundTrip: (ms) => this.#poses.clock.noteRoundTrip(ms),
        reconnecting: (cause) => events.emit("reconnecting", cause),
        resumed: () => events.emit("resumed"),
        ended: (reason) => events.emit("closed", reason),
      },
    );
  }

  /** What the server has told this client. @returns {Mirror} */
  get mirror() {
    return this.#mirror;
  }

  /** An estimate of the zone's tick at this moment, with a fraction. */
  get serverTick() {
    return this.#poses.clock.serverTick(performance.now());
  }

  /** How long a ping takes. */
  get roundTripMs() {
    return this.#poses.clock.roundTripMs;
  }

  /**
   * Logs in to an account that exists.
   * @param {string} account
   * @param {string} password
   */
  login(account, password) {
    return this.#logIn({ account, password });
  }

  /**
   * Logs in, and registers the account first if it is new.
   * @param {string} account
   * @param {string} password
   */
  register(account, password) {
    return this.#logIn({ account, password, create: true });
  }

  /**
   * Logs in with a JWT from the studio's login service.
   * @param {string} token
   */
  loginWithToken(token) {
    return this.#logIn({ token });
  }

  /**
   * Enters the world, and resolves with the character's id once the mirror has its zone and bag.
   * In a full world it waits in the login queue, however long that takes. `close` leaves the queue.
   * @param {string} characterName
   * @param {object} [options]
   * @param {boolean} [options.create] Makes the character if it is new.
   * @param {(queue: M.S_LoginQueue) => void} [options.onQueue] Is told each new place in the queue.
   * @returns {Promise<number>}
   */
  async enter(characterName, { create = false, onQueue } = {}) {
    const request = { characterName, create, resumable: this.#isResumable };
    const stopTelling = onQueue && this.on("S_LoginQueue", onQueue);
    try {
      const { characterId } = accepted(await this.#enterInTurn(request));
      await this.call("C_InventorySnapshotReq");
      return characterId;
    } finally {
      stopTelling?.();
    }
  }

  /**
   * Sends a request, and completes once: with its reply, or with a `ZonelineError`. The mirror
   * already includes the reply, also one that comes too late.
   * @template {keyof M.Replies} Type
   * @param {Type} type
   * @param {Draft<M.ClientMessages[Type]>} [body]
   * @param {{timeoutMs?: number}} [options]
   * @returns {Promise<M.Replies[Type]>}
   */
  async call(type, body, { timeoutMs } = {}) {
    if (!MESSAGES[type]?.reply) throw new TypeError(`${type} is not a request`);
    return this.#request(type, body ?? {}, timeoutMs);
  }

  /**
   * Sends an item operation, and rejects if it is refused. Unless `body` has them, it gets a new
   * id, and the revision that the operations before it leave.
   * @template {keyof M.Operations} Type
   * @param {Type} type
   * @param {Draft<M.ClientMessages[Type]>} body
   * @param {{timeoutMs?: number}} [options]
   * @returns {Promise<M.Operations[Type]>}
   */
  async operate(type, body, { timeoutMs } = {}) {
    if (!MESSAGES[type]?.operation) throw new TypeError(`${type} is not an operation`);
    const { clientRequestId = newRequestId(), expectedRevision } = /** @type {Body} */ (body);
    const latest = () => this.#mirror.inventory.revision;
    const revision = expectedRevision === undefined ? latest : undefined;
    return accepted(await this.#request(type, { ...body, clientRequestId }, timeoutMs, revision));
  }

  /**
   * Walks in a direction, until another input or a wall. Without a connection it does nothing.
   * @param {number} heading In radians: 0 points along +x, and π/2 along +y.
   * @param {number} [throttle] The share of full speed. 0 stops.
   * @param {number} [turnRate] In radians a second.
   */
  steer(heading, throttle = 1, turnRate = 0) {
    this.#input("C_SteerInput", { heading, throttle, turnRate });
  }

  /**
   * Walks in a line to a point, or to the first wall. Without a connection it does nothing.
   * @param {number} x
   * @param {number} y
   */
  moveTo(x, y) {
    this.#input("C_MoveToInput", { x, y });
  }

  /**
   * Where to draw an entity: predicted for the player, and smoothed for others.
   * @param {SeenEntity} entity
   * @param {number} [now] By `performance.now()`. Pass the same for all that one frame draws.
   * @returns {Pose}
   */
  poseOf(entity, now = performance.now()) {
    return this.#poses.of(entity, now);
  }

  /**
   * Listens for a push, which the mirror already includes, or for a change of the connection.
   * @template {keyof Events} Name
   * @param {Name} name
   * @param {(event: Events[Name]) => void} listener
   * @returns {() => void} Stops listening.
   */
  on(name, listener) {
    return this.#events.on(name, listener);
  }

  /**
   * Resolves with the first truthy value of `condition`.
   * @template T
   * @param {(mirror: Mirror) => T} condition
   * @param {{timeoutMs?: number}} [options]
   * @returns {Promise<Exclude<T, false | null | undefined>>}
   */
  async waitUntil(condition, { timeoutMs = this.#timeoutMs } = {}) {
    const deadline = performance.now() + timeoutMs;
    let stop = () => {};
    return new Promise((resolve, reject) => {
      const attempt = () => {
        try {
          const value = condition(this.#mirror);
          if (value) return resolve(/** @type {any} */ (value));
          if (this.#link.endReason) throw this.#link.endReason;
          if (performance.now() >= deadline) {
            throw new ZonelineError("TIMEOUT", "the condition was not met in time");
          }
        } catch (error) {
          reject(error);
        }
      };
      const timer = setInterval(attempt, CONDITION_INTERVAL_MS);
      const stopListening = this.#events.on("frame received", attempt);
      stop = () => (clearInterval(timer), stopListening());
      attempt();
    }).finally(() => stop());
  }

  /**
   * The session as text for `Client.restore`, while there is one to resume. It is as secret as a
   * password, and goes stale when this client resumes.
   * @returns {string | undefined}
   */
  save() {
    return this.#link.save();
  }

  /**
   * Logs out and ends the session. It never rejects.
   * @returns {Promise<void>}
   */
  close() {
    return (this.#closing ??= this.#logOut());
  }

  /** @param {Frame} push */
  #hear({ type, body }) {
    // Before any listener runs, since their time would count as lag.
    if (type === "S_ZoneEntered" || type === "S_LagProbe") {
      this.#link.send({ type: "C_LagEchoInput", id: 0, body: { token: body.token ?? 0 } });
    }
    if (type === "S_WorldUpdate" && body.blows.length > 0) {
      const { notices, plain } = unpack(/** @type {M.S_WorldUpdate} */ (body), this.#mirror);
      for (const notice of notices) this.#events.emit("S_Notice", notice);
      return this.#events.emit(type, plain);
    }
    // The echo is the only input that an older server does not know, and it plays on without.
    if (type !== "S_Error" || body.code !== "UNKNOWN_OPCODE") this.#events.emit(type, body);
  }

  async #logOut() {
    const reason = (this.#link.farewell = new ZonelineError("CLOSED", "the client was closed"));
    if (this.#link.isUp && this.#mirror.me) {
      // Without a reply, the character leaves when its grace period ends.
      await this.#link.calls.add("C_LogoutReq", {}, LOGOUT_TIMEOUT_MS).catch(() => {});
    }
    this.#link.end(reason);
  }

  /** @param {Draft<M.C_LoginReq>} credentials */
  async #logIn(credentials) {
    const versions = { protocolVersion: PROTOCOL_VERSION, clientBuild: this.#clientBuild };
    accepted(await this.call("C_LoginReq", { ...versions, packedBlows: true, ...credentials }));
  }

  /**
   * Asks again at each turn, and resolves with the first reply that is not a place in the queue.
   * @param {Draft<M.C_EnterGameReq>} request
   */
  async #enterInTurn(request) {
    let isMyTurn = false;
    // The turn may come in the same read as the reply, so this listens from before the request.
    const stop = this.#events.on("frame received", ({ type, body }) => {
      if (type === "S_LoginQueue") isMyTurn = body.place === 0;
    });
    try {
      for (;;) {
        isMyTurn = false;
        const reply = await this.call("C_EnterGameReq", request);
        if (reply.code !== "QUEUED") return reply;
        await this.waitUntil(() => isMyTurn, { timeoutMs: Infinity });
      }
    } finally {
      stop();
    }
  }

  /**
   * @param {string} type
   * @param {Body} draft
   * @param {number} [timeoutMs]
   * @param {() => number} [revision]
   */
  #request(type, draft, timeoutMs = this.#timeoutMs, revision = undefined) {
    const refusal = this.#link.endReason ?? this.#link.farewell;
    if (refusal) throw refusal;
    return this.#link.calls.add(type, complete(type, draft), timeoutMs, revision);
  }

  /**
   * @param {string} type
   * @param {Body} draft
   */
  #input(type, draft) {
    this.#inputSequence = (this.#inputSequence % 0xffff_ffff) + 1;
    const [sequence, { visit }] = [this.#inputSequence, this.#mirror.zone];
    const body = complete(type, { ...draft, sequence, visit });
    if (this.#link.isUp) this.#link.send({ type, id: 0, body });
  }
}

/**
 * @template {{code: M.ErrorCode, message: string}} Reply
 * @param {Reply} reply
 */
function accepted(reply) {
  if (reply.code !== "NONE") throw new ZonelineError(reply.code, reply.message);
  return reply;
}

/** @returns {Promise<new (url: string) => object>} */
async function findWebSocket() {
  if (globalThis.WebSocket) return globalThis.WebSocket;
  // A name in a variable keeps bundlers from packing `ws` for browsers.
  const name = "ws";
  try {
    return (await import(/* @vite-ignore */ /* webpackIgnore: true */ name)).WebSocket;
  } catch (cause) {
    const advice = "run `npm install ws`, use Node 22 or later, or pass the WebSocket option";
    throw new Error(`this runtime has no WebSocket: ${advice}`, { cause });
  }
}
