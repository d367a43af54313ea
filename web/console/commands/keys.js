// The keys that make a command safe to send again.

/**
 * For one dialog. The same filling keeps its key, so that a retry cannot apply twice.
 * @returns {(filling: object) => string}
 */
export function keyKeeper() {
  /** @type {Map<string, string>} */
  const keys = new Map();
  return (filling) => {
    const text = JSON.stringify(filling);
    const key = keys.get(text) ?? newKey();
    keys.set(text, key);
    return key;
  };
}

/** `crypto.randomUUID` is missing over plain HTTP, other than on loopback. */
function newKey() {
  const [random] = crypto.getRandomValues(new BigUint64Array(1));
  return `console-${random.toString(36)}`;
}
