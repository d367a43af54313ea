// @ts-check
// Single frames as the proxy meets them: bytes, or a WebSocket's text.

import { binaryCodec } from "../../js/src/binary.js";
import { jsonCodec } from "../../js/src/json.js";

/** @typedef {Buffer | string} Raw */

const HEADER_BYTES = 10;
const UNKNOWN_OPCODE = 0x7ffe;
/** The fields 2000 to 2003: a varint, 8 bytes, a string and 4 bytes. */
const UNKNOWN_FIELDS = Buffer.from("807dac02897d0102030405060708927d036e65779d7d01020304", "hex");

/** @param {Raw} raw */
export function decode(raw) {
  const [frame] = binaryCodec.decode(typeof raw === "string" ? raw : new Uint8Array(raw).buffer);
  return frame ?? { type: "a message that is not in proto/", id: 0, body: {} };
}

/**
 * The same frame, in the same form, with other values in these fields.
 * @param {Raw} raw
 * @param {object} fields
 * @returns {Raw}
 */
export function amended(raw, fields) {
  const frame = decode(raw);
  const codec = typeof raw === "string" ? jsonCodec : binaryCodec;
  const encoded = codec.encode({ ...frame, body: { ...frame.body, ...fields } });
  return typeof encoded === "string" ? encoded : Buffer.from(encoded);
}

/**
 * What a later server might send in its place: a push of a new kind, and then it with new fields.
 * @param {Raw} raw
 * @returns {Raw[]}
 */
export function fromALaterServer(raw) {
  if (typeof raw === "string") {
    const [frame, body] = [JSON.parse(raw), { novelty: { count: "300", words: ["new"] } }];
    const grown = { ...frame, body: { ...body, ...frame.body } };
    return [{ type: "S_Novelty", id: 0, body }, grown].map((each) => JSON.stringify(each));
  }
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt16LE(UNKNOWN_OPCODE, 4);
  const [oldHeader, oldBody] = [raw.subarray(0, HEADER_BYTES), raw.subarray(HEADER_BYTES)];
  return [
    [header, UNKNOWN_FIELDS],
    // In front, so that skipping them wrongly spoils the fields that matter.
    [oldHeader, UNKNOWN_FIELDS, oldBody],
  ].map((parts) => {
    const frame = Buffer.concat(parts);
    frame.writeUInt32LE(frame.length);
    return frame;
  });
}

/**
 * The whole frames that `bytes` starts with, and the rest.
 * @param {Buffer} bytes
 * @returns {[Buffer[], Buffer]}
 */
export function takeFrames(bytes) {
  const frames = [];
  while (bytes.length >= HEADER_BYTES) {
    const length = Math.max(bytes.readUInt32LE(), HEADER_BYTES);
    if (length > bytes.length) break;
    frames.push(bytes.subarray(0, length));
    bytes = bytes.subarray(length);
  }
  return [frames, bytes];
}

/**
 * Cuts within the length, within the header, after it, halfway and before the last byte.
 * @param {Buffer} bytes
 */
export function pieces(bytes) {
  const ends = [2, 7, HEADER_BYTES, bytes.length >> 1, bytes.length - 1, bytes.length];
  const sorted = [...new Set(ends)].sort((one, other) => one - other);
  return sorted.map((end, index) => bytes.subarray(sorted[index - 1] ?? 0, end));
}
