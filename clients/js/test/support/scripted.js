// A server on loopback that says what a test tells it to, for what a real one does only by chance.

import { on, once } from "node:events";
import { WebSocketServer } from "ws";
import { connect, TIMEOUT_MS } from "./players.js";

class Peer {
  #socket;
  #messages;

  constructor(socket) {
    this.#socket = socket;
    socket.on("message", (text) => {
      if (JSON.parse(text).type === "C_LogoutReq") this.dismiss("LOGGED_OUT", false);
    });
    this.#messages = on(socket, "message", { signal: AbortSignal.timeout(TIMEOUT_MS) });
  }

  /** The next frame that is neither a ping nor of the type `skipped`. */
  async read(skipped = "C_LagEchoInput") {
    for (;;) {
      const frame = JSON.parse((await this.#messages.next()).value[0]);
      if (frame.type === "C_PingReq") this.write("S_PingRes", {}, frame.id);
      else if (frame.type !== skipped) return frame;
    }
  }

  write(type, body = {}, id = 0) {
    this.#socket.send(JSON.stringify({ type, id, body }));
  }

  /** Answers the next request, and returns it. */
  async answer(type, body) {
    const request = await this.read();
    this.write(type, body, request.id);
    return request;
  }

  describeWorld(zone) {
    const bounds = { width: 10, height: 10 };
    this.write("S_ZoneEntered", { zone, visit: 1, tickHz: 20, bounds, you: { entityId: 1 } });
    this.write("S_InventorySnapshot", { success: true, revision: "1" });
  }

  /** Closes in order. */
  dismiss(code, mayResume) {
    this.write("S_Error", { code: `ERROR_CODE_${code}`, closing: true, mayResume });
    this.#socket.close();
  }

  cut() {
    this.#socket.terminate();
  }
}

export async function scriptedServer(test) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  server.on("connection", (socket) => server.emit("peer", new Peer(socket)));
  const peers = on(server, "peer", { signal: AbortSignal.timeout(TIMEOUT_MS) });
  test.after(() => {
    for (const socket of server.clients) socket.terminate();
    server.close();
  });
  await once(server, "listening");
  return {
    url: `ws://127.0.0.1:${server.address().port}/ws`,
    /** @returns {Promise<Peer>} */
    accept: async () => (await peers.next()).value[0],
  };
}

/** A client in the game of a scripted server, with the resume token `first`. */
export async function scriptedGame(test, options) {
  const server = await scriptedServer(test);
  const client = await connect(test, server.url, options);
  const [peer, entering] = [await server.accept(), client.enter("Ann")];
  await peer.answer("S_EnterGameRes", { success: true, resumeToken: "first" });
  peer.describeWorld("town");
  await peer.answer("S_InventorySnapshot", { success: true, revision: "1" });
  await entering;
  return { server, client, peer };
}
