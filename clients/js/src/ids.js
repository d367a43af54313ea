/**
 * A new `clientRequestId`: the time, then random bytes. Ids in time order are the cheapest for the
 * server's database to index.
 * @returns {Uint8Array}
 */
export function newRequestId() {
  const id = randomId();
  const [view, now] = [new DataView(id.buffer), Date.now()];
  view.setUint16(0, now / 2 ** 32);
  view.setUint32(2, now % 2 ** 32);
  return id;
}

/** @returns {Uint8Array} */
export function randomId() {
  return crypto.getRandomValues(new Uint8Array(16));
}
