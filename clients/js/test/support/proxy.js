// A TCP proxy on loopback that can lose traffic and cut connections.

import { once } from "node:events";
import { connect, createServer } from "node:net";

export class Proxy {
  /** While set, new connections are cut at once. */
  isDown = false;
  #listener;
  #links = new Set();

  /** @param {import("./server.js").Server} server It is followed over restarts. */
  static async start(server) {
    const proxy = new Proxy();
    proxy.#listener = createServer((near) => proxy.#accept(near, server.addresses.http));
    await once(proxy.#listener.listen(0, "127.0.0.1"), "listening");
    return proxy;
  }

  get url() {
    return `ws://127.0.0.1:${this.#listener.address().port}/ws`;
  }

  get pageUrl() {
    return `http://127.0.0.1:${this.#listener.address().port}/`;
  }

  /** The present connections lose all that goes this way. @param {"requests" | "replies"} way */
  lose(way) {
    for (const link of this.#links) link.lost.add(way);
  }

  cut() {
    for (const link of this.#links) link.end();
  }

  stop() {
    this.cut();
    this.#listener.close();
  }

  #accept(near, address) {
    if (this.isDown) return void near.destroy();
    const [host, port] = address.split(":");
    const far = connect({ host, port: Number(port), noDelay: true });
    const link = { lost: new Set(), end: () => (near.destroy(), far.destroy()) };
    this.#links.add(link);
    near.setNoDelay().on("close", () => this.#links.delete(link));
    for (const [from, to, way] of [
      [near, far, "requests"],
      [far, near, "replies"],
    ]) {
      from.on("data", (bytes) => link.lost.has(way) || to.write(bytes));
      from.on("close", () => to.end());
      from.on("error", () => {});
    }
  }
}
