// Repeatable randomness, so that every player sees the same tuft of grass.

/**
 * From 0 up to 1, for whole `x` and `y`.
 * @param {number} x
 * @param {number} y
 */
export function hash(x, y, salt = 0) {
  let bits = Math.imul(x, 0x27d4eb2d) ^ Math.imul(y, 0x165667b1) ^ Math.imul(salt + 1, 0x9e3779b1);
  bits = Math.imul(bits ^ (bits >>> 15), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

/** From 0 up to 1. @param {string} text */
export function hashText(text, salt = 0) {
  let sum = 0;
  for (let index = 0; index < text.length; index++) sum = (sum * 31 + text.charCodeAt(index)) | 0;
  return hash(sum, text.length, salt);
}

/**
 * @template T
 * @param {readonly T[]} choices
 * @param {number} share From 0 up to 1.
 */
export function pick(choices, share) {
  return choices[Math.floor(share * choices.length)];
}

/**
 * Hills and hollows about one unit across, from 0 to 1.
 * @param {number} x
 * @param {number} y
 * @param {number} [wrap] A mask for the lattice, which makes the pattern repeat.
 */
export function smoothNoise(x, y, wrap = -1) {
  const [column, row] = [Math.floor(x), Math.floor(y)];
  const [across, down] = [x - column, y - row].map((share) => share * share * (3 - 2 * share));
  const along = (/** @type {number} */ line) =>
    hash(column & wrap, line & wrap) * (1 - across) +
    hash((column + 1) & wrap, line & wrap) * across;
  return along(row) * (1 - down) + along(row + 1) * down;
}

const GRAIN = Float32Array.from({ length: 256 * 256 }, (_, index) => {
  const [x, y] = [index & 255, index >> 8];
  return smoothNoise(x / 32, y / 32, 7) * 0.62 + smoothNoise(x / 8, y / 8, 31) * 0.38 - 0.5;
});

/**
 * Fine roughness from -0.5 to 0.5, cheap enough for every pixel.
 * @param {number} x In tiles, as is `y`.
 * @param {number} y
 */
export function grain(x, y) {
  return GRAIN[((Math.floor(y * 37) & 255) << 8) | (Math.floor(x * 37) & 255)];
}
