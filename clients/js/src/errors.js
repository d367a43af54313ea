/**
 * The server's code for a refusal, or one of the client's own:
 * - `TIMEOUT`: no reply came in time. The request may yet take effect.
 * - `INTERRUPTED`: the connection broke before the reply, and the request is not safe to repeat.
 * - `DISCONNECTED`: the server cannot be reached, and the client has given up.
 * - `CLOSED`: the game closed the client.
 * - `QUEUE_FULL`: too many calls are open. Nothing was sent.
 * @typedef {import("./messages.js").ErrorCode
 *   | "TIMEOUT" | "INTERRUPTED" | "DISCONNECTED" | "CLOSED" | "QUEUE_FULL"} FailureCode
 */

/** Why a call failed, or why the client ended. */
export class ZonelineError extends Error {
  /**
   * @param {FailureCode} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message || code);
    this.name = "ZonelineError";
    /** For programs. Later servers add codes. @readonly */
    this.code = code;
  }
}
