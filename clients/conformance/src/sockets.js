// @ts-check
// TCP and WebSocket behind one face, which carries whole frames.

import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout } from "node:timers/promises";
import { WebSocket, WebSocketServer } from "ws";
import { pieces, takeFrames } from "./frames.js";

/** @import { AddressInfo, Socket } from "node:net" */
/** @import { Raw } from "./frames.js" */

const MAX_FRAME_BYTES = 1 << 20;
/** Long enough that a client reads each piece by itself. */
const PIECE_PAUSE_MS = 3;

/** One end of a connection. What it is given goes out in order. */
export class End {
  /** @type {(raw: Raw) => void} */
  onFrame = () => {};
  onClose = () => {};
  #socket;
  /** @type {Promise<unknown>} */
  #sending = Promise.resolve();

  /** @param {Socket | WebSocket} socket */
  constructor(socket) {
    this.#socket = socket;
    /** @type {Buffer} */
    let unread = Buffer.alloc(0);
    const read = (/** @type {Buffer} */ bytes) => {
      const [frames, rest] = takeFrames(Buffer.concat([unread, bytes]));
      frames.forEach((frame) => this.onFrame(frame));
      unread = rest;
      if (rest.length > MAX_FRAME_BYTES) this.cut();
    };
    if (socket instanceof WebSocket) {
      socket.on("message", (/** @type {Buffer} */ bytes, /** @type {boolean} */ isBinary) =>
        isBinary ? read(bytes) : this.onFrame(String(bytes)),
      );
      if (socket.readyState === WebSocket.CONNECTING) {
        this.#sending = once(socket, "open").catch(() => {});
      }
    } else {
      socket.setNoDelay().on("data", read);
    }
    socket.on("error", () => {}).on("close", () => this.onClose());
  }

  /** @param {string} url */
  static dial(url) {
    const { protocol, hostname, port } = new URL(url);
    return new End(protocol === "ws:" ? new WebSocket(url) : connect(Number(port), hostname));
  }

  /**
   * Binary frames go out as one write, or one message.
   * @param {Raw[]} frames
   * @param {boolean} [isInPieces] On a WebSocket, those are the fragments of a message.
   */
  send(frames, isInPieces = false) {
    const binary = frames.every((frame) => typeof frame !== "string");
    const messages = binary ? [Buffer.concat(frames)] : frames;
    this.#sending = this.#sending.then(async () => {
      for (const message of messages) {
        const parts = isInPieces ? pieces(Buffer.from(message)) : [Buffer.from(message)];
        for (const part of parts) {
          const options = { binary: typeof message !== "string", fin: part === parts.at(-1) };
          if (this.#socket instanceof WebSocket) this.#socket.send(part, options);
          else this.#socket.write(part);
          if (isInPieces) await setTimeout(PIECE_PAUSE_MS);
        }
      }
    });
  }

  /** Closes after all that it was given. */
  close() {
    const socket = this.#socket;
    this.#sending.then(() => (socket instanceof WebSocket ? socket.close() : socket.end()));
  }

  cut() {
    if (this.#socket instanceof WebSocket) this.#socket.terminate();
    else this.#socket.destroy();
  }
}

/**
 * Listens on loopback, for the transport of `likeUrl`.
 * @param {string} likeUrl
 * @param {(end: End) => void} accept
 */
export async function listen(likeUrl, accept) {
  const [url, place] = [new URL(likeUrl), { host: "127.0.0.1", port: 0 }];
  const listener =
    url.protocol === "ws:"
      ? new WebSocketServer({ ...place, maxPayload: MAX_FRAME_BYTES })
      : createServer().listen(place);
  listener.on("connection", (/** @type {Socket | WebSocket} */ socket) => accept(new End(socket)));
  await once(listener, "listening");
  url.port = String(/** @type {AddressInfo} */ (listener.address()).port);
  return { url: url.href, close: () => listener.close() };
}
