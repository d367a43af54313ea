// A session that outlasts its connections: it resumes after a loss, and follows redirects.

import { Calls, MAX_TIMEOUT_MS } from "./calls.js";
import { Connection } from "./connection.js";
import { ZonelineError } from "./errors.js";
import { randomId } from "./ids.js";
import { fromBase64, toBase64 } from "./json.js";

/** @import { Transport } from "./connection.js" */
/** @import { S_Error, S_Redirect } from "./messages.js" */
/** @import { Frame } from "./shape.js" */

export const PROTOCOL_VERSION = 1;

const RESUME_ID = 2;
const FIRST_BACKOFF_MS = 200;
const MAX_BACKOFF_MS = 5000;
/** For a server that answers pings, and yet neither lets the player in nor closes. */
const STALL_MS = 20_000;
const MAX_ENDPOINTS = 64;
const WORTH_ANOTHER_TRY = new Set([
  "BUSY",
  "RATE_LIMITED",
  "ZONE_FULL",
  "ZONE_UNAVAILABLE",
  "SHUTTING_DOWN",
  "OUTCOME_UNKNOWN",
]);

/**
 * @typedef {object} LinkOwner
 * @property {(frame: Frame) => void} sent
 * @property {(frame: Frame) => void} received Comes before a reply completes its call.
 * @property {(frame: Frame) => void} pushed A push that is the game's business.
 * @property {(ms: number) => void} measuredRoundTrip
 * @property {(cause: ZonelineError) => void} reconnecting
 * @property {() => void} resumed
 * @property {(reason: ZonelineError) => void} ended
 */

/**
 * The time between two connections that can play.
 * @typedef {object} Outage
 * @property {number} tries With the resume token.
 * @property {boolean} isAnnounced
 * @property {boolean} usesTicket The present try does.
 * @property {ZonelineError} cause The latest.
 * @property {ReturnType<typeof setTimeout>} deadline
 */

export class Link {
  calls = new Calls();
  /** Why the session is over, once it is. @type {ZonelineError | undefined} */
  endReason;

  /** Once the game is leaving, this is the reason however the connection ends. @type {ZonelineError | undefined} */
  farewell;

  #transport;
  #resumeMs;
  #clientBuild;
  #owner;
  #firstUrl = "";
  #lastGoodUrl = "";
  /** @type {string[]} */
  #endpoints = [];
  #token = "";
  /** Lives as long as the token, so that a lost reply does not use the token up. */
  #attemptId = randomId();
  /** @type {Connection | undefined} */
  #connection;
  /** @type {S_Redirect | undefined} */
  #redirect;
  /** @type {Outage | undefined} */
  #outage;
  /** Starts the next try, or gives up on a stalled connection. @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  /** Tells `connect` or `restore` how it went. @type {((error?: ZonelineError) => void) | undefined} */
  #started;

  /**
   * @param {Transport} transport
   * @param {{resumeMs: number, clientBuild: number}} resuming
   * @param {LinkOwner} owner
   */
  constructor(transport, { resumeMs, clientBuild }, owner) {
    this.#transport = transport;
    this.#resumeMs = resumeMs;
    this.#clientBuild = clientBuild;
    this.#owner = owner;
  }

  /** Whether what is sent now reaches the server. */
  get isUp() {
    return !this.#outage && !this.endReason;
  }

  /** @param {string} url */
  connect(url) {
    this.#firstUrl = this.#lastGoodUrl = url;
    return this.#start(() => this.#dial(url, () => this.#goOn()));
  }

  /** @param {string} saved From `save`. */
  restore(saved) {
    const { url, endpoints, token, attemptId } = JSON.parse(saved);
    if (typeof url !== "string" || typeof token !== "string" || !Array.isArray(endpoints)) {
      throw new TypeError("this is not a saved session");
    }
    this.#firstUrl = this.#lastGoodUrl = url;
    this.#endpoints = endpoints.slice(0, MAX_ENDPOINTS);
    this.#token = token;
    this.#attemptId = fromBase64(attemptId);
    return this.#start(() => this.#recover(new ZonelineError("DISCONNECTED", "no reply"), false));
  }

  save() {
    if (!this.#token || this.endReason) return undefined;
    const [url, endpoints, token] = [this.#firstUrl, this.#endpoints, this.#token];
    return JSON.stringify({ url, endpoints, token, attemptId: toBase64(this.#attemptId) });
  }

  /** @param {Frame} input */
  send(input) {
    this.#connection?.send(input);
  }

  /** @param {ZonelineError} cause */
  end(cause) {
    if (this.endReason) return;
    const reason = (this.endReason = this.farewell ?? cause);
    this.#connection?.drop();
    clearTimeout(this.#timer);
    clearTimeout(this.#outage?.deadline);
    this.calls.failAll(reason);
    this.#started?.(reason);
    this.#owner.ended(reason);
  }

  /**
   * @param {() => void} begin
   * @returns {Promise<void>}
   */
  #start(begin) {
    return new Promise((resolve, reject) => {
      this.#started = (error) => (error ? reject(error) : resolve());
      begin();
    });
  }

  /**
   * @param {string} url
   * @param {() => void} opened
   */
  #dial(url, opened) {
    this.#connection = new Connection(url, this.#transport, {
      opened,
      sent: this.#owner.sent,
      measuredRoundTrip: this.#owner.measuredRoundTrip,
      received: (frame) => this.#receive(frame, url),
      lost: (error) => this.#recover(error, false),
    });
  }

  /**
   * @param {Frame} frame
   * @param {string} url
   */
  #receive(frame, url) {
    const { type, id, body } = frame;
    if ((type === "S_EnterGameRes" || type === "S_ResumeRes") && body.resumeToken) {
      this.#token = body.resumeToken;
      this.#attemptId = randomId();
    }
    this.#owner.received(frame);
    if (this.endReason) return;
    if (type === "S_Error") return this.#refused(frame);
    if (id !== 0) return this.calls.answer(frame);
    if (type === "S_Redirect") {
      this.#redirect = /** @type {S_Redirect} */ (body);
    } else if (type === "S_Endpoints") {
      this.#endpoints = body.urls.slice(0, MAX_ENDPOINTS);
    } else {
      // The bag comes after the zone, so the mirror is whole again.
      if (type === "S_InventorySnapshot" && this.#outage) {
        this.#lastGoodUrl = url;
        this.#goOn();
      }
      if (type === "S_ZoneEntered") this.#connection?.measureRoundTrip();
      this.#owner.pushed(frame);
    }
  }

  /** @param {Frame} frame */
  #refused(frame) {
    const { code, message, closing, mayResume } = /** @type {S_Error} */ (frame.body);
    const error = new ZonelineError(code, message);
    if (mayResume) this.calls.putBack(frame.id);
    else if (frame.id !== 0) this.calls.answer(frame);

    // No other node or token would do better.
    if (code === "CLIENT_TOO_OLD" && (closing || frame.id === RESUME_ID)) return this.end(error);
    if (frame.id === RESUME_ID) {
      const mayPass = mayResume || WORTH_ANOTHER_TRY.has(code) || this.#outage?.usesTicket;
      return mayPass ? this.#recover(error, true) : this.end(error);
    }
    if (closing) {
      const mayPass = mayResume || code === "REDIRECTED";
      const wasTryInVain = this.#outage && WORTH_ANOTHER_TRY.has(code);
      return mayPass || wasTryInVain ? this.#recover(error, true) : this.end(error);
    }
    if (mayResume) this.#watchForStall(error);
    else if (frame.id === 0) this.#owner.pushed(frame);
  }

  /** The connection can play. */
  #goOn() {
    const outage = this.#outage;
    clearTimeout(this.#timer);
    clearTimeout(outage?.deadline);
    this.#outage = undefined;
    this.#started?.();
    this.calls.release((frame) => this.send(frame));
    if (outage?.isAnnounced) this.#owner.resumed();
  }

  /**
   * Gives the present connection up, and goes on with another if there is a way.
   * @param {ZonelineError} cause
   * @param {boolean} wasOrderly
   */
  #recover(cause, wasOrderly) {
    const redirect = this.#redirect;
    this.#redirect = undefined;
    if (!redirect && (!this.#token || this.farewell)) return this.end(cause);
    this.#connection?.drop();
    clearTimeout(this.#timer);
    this.calls.hold(wasOrderly);
    const outage = (this.#outage ??= this.#beginOutage(cause));
    outage.cause = cause;
    outage.usesTicket = redirect !== undefined;
    if (redirect) return this.#resume(redirect.url, redirect.ticket);

    const urls = [...new Set([this.#lastGoodUrl, this.#firstUrl, ...this.#endpoints])];
    const tries = outage.tries++;
    const backoffMs = Math.min(FIRST_BACKOFF_MS * 2 ** (tries - 1), MAX_BACKOFF_MS);
    const next = () => this.#resume(urls[tries % urls.length], this.#token);
    if (tries === 0) next();
    else this.#timer = setTimeout(next, backoffMs * (0.5 + Math.random() / 2));
    if (!outage.isAnnounced) {
      outage.isAnnounced = true;
      this.#owner.reconnecting(cause);
    }
  }

  /**
   * @param {ZonelineError} cause
   * @returns {Outage}
   */
  #beginOutage(cause) {
    const giveUp = () => {
      const why = `gave up reconnecting: ${this.#outage?.cause.message}`;
      this.end(new ZonelineError("DISCONNECTED", why));
    };
    // A client that does not resume still follows redirects.
    const deadline = setTimeout(giveUp, Math.min(this.#resumeMs || STALL_MS, MAX_TIMEOUT_MS));
    return { tries: 0, isAnnounced: false, usesTicket: false, cause, deadline };
  }

  /**
   * @param {string} url
   * @param {string} token
   */
  #resume(url, token) {
    const versions = { protocolVersion: PROTOCOL_VERSION, clientBuild: this.#clientBuild };
    const body = { ...versions, packedBlows: true, token, attemptId: this.#attemptId };
    this.#dial(url, () => this.send({ type: "C_ResumeReq", id: RESUME_ID, body }));
    this.#watchForStall(new ZonelineError("DISCONNECTED", "the server does not answer"));
  }

  /** @param {ZonelineError} cause */
  #watchForStall(cause) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#recover(cause, false), STALL_MS);
  }
}
