// The calls that await a reply, in the order that they were made.

import { ZonelineError } from "./errors.js";
import { MESSAGES } from "./schema.js";

/** @import { Body, Frame } from "./shape.js" */

const MAX_OPEN_CALLS = 1024;
/** Lower ids are for pings and for resuming. */
const FIRST_ID = 3;
const LAST_ID = 2 ** 32 - 1;
/** Timers overflow beyond this, and fire at once. */
export const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/**
 * @typedef {object} Call
 * @property {Frame} frame
 * @property {boolean} isSent
 * @property {(() => number) | undefined} revision Gives `expectedRevision`, at the first sending.
 * @property {(reply: Body) => void} resolve
 * @property {(error: ZonelineError) => void} reject
 * @property {ReturnType<typeof setTimeout>} timer
 */

export class Calls {
  /** @type {Map<number, Call>} */
  #open = new Map();
  #nextId;
  /** @type {((frame: Frame) => void) | undefined} */
  #send;

  /** @param {number} [firstId] */
  constructor(firstId = FIRST_ID) {
    this.#nextId = firstId;
  }

  /**
   * @param {string} type
   * @param {Body} body
   * @param {number} timeoutMs
   * @param {() => number} [revision]
   * @returns {Promise<any>}
   */
  add(type, body, timeoutMs, revision) {
    return new Promise((resolve, reject) => {
      if (this.#open.size >= MAX_OPEN_CALLS) {
        throw new ZonelineError("QUEUE_FULL", `${MAX_OPEN_CALLS} calls are open already`);
      }
      const id = this.#takeId();
      const expire = () => {
        this.#take(id)?.reject(new ZonelineError("TIMEOUT", `no reply to ${type} in time`));
        this.#flush();
      };
      const timer = setTimeout(expire, Math.min(timeoutMs, MAX_TIMEOUT_MS));
      const frame = { type, id, body };
      this.#open.set(id, { frame, isSent: false, revision, resolve, reject, timer });
      this.#flush();
    });
  }

  /** Completes the call that `reply` answers, if it is still open. @param {Frame} reply */
  answer({ type, id, body }) {
    const call = this.#take(id);
    if (type === "S_Error") call?.reject(new ZonelineError(body.code, body.message));
    else call?.resolve(body);
    this.#flush();
  }

  /** Sends what waits, and what comes, through `send`. @param {(frame: Frame) => void} send */
  release(send) {
    this.#send = send;
    this.#flush();
  }

  /** Keeps a call that the server did not carry out, to send it again. @param {number} id */
  putBack(id) {
    this.#send = undefined;
    const call = this.#open.get(id);
    if (call) call.isSent = false;
  }

  /**
   * The connection is gone. Calls wait for the next, except those that might take effect twice.
   * @param {boolean} wasOrderly The server said that it carried out no unanswered request.
   */
  hold(wasOrderly) {
    this.#send = undefined;
    for (const [id, call] of this.#open) {
      const { type } = call.frame;
      if (!call.isSent || wasOrderly || MESSAGES[type].repeatable || MESSAGES[type].operation) {
        call.isSent = false;
      } else {
        const why = `the connection broke, and ${type} may or may not have been carried out`;
        this.#take(id)?.reject(new ZonelineError("INTERRUPTED", why));
      }
    }
  }

  /** @param {ZonelineError} error */
  failAll(error) {
    this.#send = undefined;
    for (const id of this.#open.keys()) this.#take(id)?.reject(error);
  }

  #flush() {
    let awaitsRevision = false;
    for (const call of this.#open.values()) {
      if (!this.#send) return;
      if (!call.isSent) {
        // It needs the revision that the one before it leaves. Later calls keep their place.
        if (call.revision && awaitsRevision) return;
        if (call.revision) call.frame.body.expectedRevision = call.revision();
        call.revision = undefined;
        call.isSent = true;
        this.#send(call.frame);
      }
      awaitsRevision ||= MESSAGES[call.frame.type].operation ?? false;
    }
  }

  /** @param {number} id */
  #take(id) {
    const call = this.#open.get(id);
    this.#open.delete(id);
    clearTimeout(call?.timer);
    return call;
  }

  #takeId() {
    for (;;) {
      const id = this.#nextId;
      this.#nextId = id === LAST_ID ? FIRST_ID : id + 1;
      if (!this.#open.has(id)) return id;
    }
  }
}
