// One WebSocket, and the pings that tell whether it still works.

import { ZonelineError } from "./errors.js";

/** @import { Codec, Frame } from "./shape.js" */

/** The request id of the connection's own pings, one at a time. */
export const PING_ID = 1;

const PING_AFTER_SILENCE_MS = 2500;
const GIVE_UP_AFTER_PING_MS = 6000;
/** Far below the server's idle limit, and often enough to follow the round trip time. */
const PING_INTERVAL_MS = 5000;
const FIRST_PING_INTERVAL_MS = 500;
const CHECK_INTERVAL_MS = 500;
/** A timer that fires late, after a sleep or a long task, has not been listening all that time. */
const MAX_SILENCE_A_CHECK_MS = 2000;
const MAX_UNSENT_BYTES = 4 << 20;

/**
 * @typedef {object} Transport
 * @property {new (url: string) => any} WebSocket
 * @property {Codec} codec
 */

/**
 * @typedef {object} ConnectionOwner
 * @property {() => void} opened
 * @property {(frame: Frame) => void} sent
 * @property {(frame: Frame) => void} received
 * @property {(ms: number) => void} measuredRoundTrip
 * @property {(error: ZonelineError) => void} lost Called at most once, and not after `drop`.
 */

export class Connection {
  /** @type {WebSocket | undefined} */
  #socket;
  #codec;
  #owner;
  #isOver = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #checkedAt = performance.now();
  #pingedAt = performance.now();
  #pingIntervalMs = PING_INTERVAL_MS;
  #awaitsPong = false;
  #silenceMs = 0;

  /**
   * @param {string} url
   * @param {Transport} transport
   * @param {ConnectionOwner} owner
   */
  constructor(url, { WebSocket, codec }, owner) {
    this.#codec = codec;
    this.#owner = owner;
    let problem = `cannot connect to ${url}`;
    try {
      const socket = (this.#socket = new WebSocket(url));
      socket.binaryType = "arraybuffer";
      socket.onopen = () => {
        problem = "the connection was lost";
        this.#silenceMs = 0;
        if (!this.#isOver) owner.opened();
      };
      socket.onmessage = (/** @type {MessageEvent} */ event) => this.#receive(event.data);
      socket.onerror = (/** @type {{message?: string}} */ { message }) =>
        this.#lose(message ? `${problem}: ${message}` : problem);
      socket.onclose = () => this.#lose(problem);
      this.#scheduleCheck();
    } catch (error) {
      queueMicrotask(() => this.#lose(`${problem}: ${error}`));
    }
  }

  /** @param {Frame} frame */
  send(frame) {
    const socket = this.#socket;
    if (this.#isOver || !socket || socket.readyState !== socket.OPEN) return;
    if (socket.bufferedAmount > MAX_UNSENT_BYTES) {
      queueMicrotask(() => this.#lose("the server does not read what is sent"));
      return;
    }
    socket.send(/** @type {string} */ (this.#codec.encode(frame)));
    this.#owner.sent(frame);
  }

  /** Pings now and soon again, since a game that is loading a zone reads the first reply late. */
  measureRoundTrip() {
    this.#ping();
    this.#pingIntervalMs = FIRST_PING_INTERVAL_MS;
  }

  #pingIfDue() {
    const isDue = performance.now() - this.#pingedAt > this.#pingIntervalMs;
    if (isDue || this.#silenceMs >= PING_AFTER_SILENCE_MS) this.#ping();
  }

  #ping() {
    if (this.#awaitsPong || this.#socket?.readyState !== this.#socket?.OPEN) return;
    this.#awaitsPong = true;
    this.#pingIntervalMs = Math.min(2 * this.#pingIntervalMs, PING_INTERVAL_MS);
    this.#pingedAt = performance.now();
    this.send({ type: "C_PingReq", id: PING_ID, body: {} });
  }

  /** Ends the connection. Its owner hears no more of it. */
  drop() {
    if (this.#isOver) return;
    this.#isOver = true;
    clearTimeout(this.#timer);
    // `ws` would wait half a minute for a dead peer to answer a close, and keep Node running.
    const socket = /** @type {{terminate?: () => void, close: () => void}} */ (this.#socket);
    if (socket?.terminate) socket.terminate();
    else socket?.close();
  }

  /** @param {string} why */
  #lose(why) {
    if (this.#isOver) return;
    this.drop();
    this.#owner.lost(new ZonelineError("DISCONNECTED", why));
  }

  /** @param {string | ArrayBuffer} data */
  #receive(data) {
    if (this.#isOver) return;
    this.#silenceMs = 0;
    let frames;
    try {
      frames = this.#codec.decode(data);
    } catch (error) {
      return this.#lose(`the server sent something that is not a frame: ${error}`);
    }
    for (const frame of frames) {
      if (this.#isOver) return;
      if (frame.id === PING_ID) this.#notePong();
      this.#owner.received(frame);
    }
    this.#pingIfDue();
  }

  #notePong() {
    this.#awaitsPong = false;
    this.#owner.measuredRoundTrip(performance.now() - this.#pingedAt);
    // A hidden tab runs a long chain of timers once a minute. One set from here starts a new chain.
    this.#scheduleCheck();
  }

  #scheduleCheck() {
    clearTimeout(this.#timer);
    this.#checkedAt = performance.now();
    this.#timer = setTimeout(() => this.#check(), CHECK_INTERVAL_MS);
  }

  #check() {
    this.#silenceMs += Math.min(performance.now() - this.#checkedAt, MAX_SILENCE_A_CHECK_MS);
    if (this.#silenceMs >= PING_AFTER_SILENCE_MS + GIVE_UP_AFTER_PING_MS) {
      return this.#lose("the server does not answer");
    }
    this.#scheduleCheck();
    this.#pingIfDue();
  }
}
