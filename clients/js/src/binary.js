// Frames as bytes: a 10-byte header and a protobuf message. The only module that needs protobufjs.

import protobuf from "protobufjs/minimal.js";
import { jsonCodec } from "./json.js";
import { ENUMS, MESSAGES } from "./schema.js";
import { defaultOf, emptyMessage, enumName } from "./shape.js";

/** @import { Body, Codec } from "./shape.js" */

const HEADER_BYTES = 10;
const [VARINT, FIXED_64, DELIMITED, FIXED_32] = [0, 1, 2, 5];

const TYPES_BY_OPCODE = new Map(
  Object.entries(MESSAGES).map(([type, { opcode }]) => [opcode, type]),
);

/**
 * Pass it as the `codec` option. It takes fewer bytes than JSON, and less of the server's time.
 * @type {Codec}
 */
export const binaryCodec = {
  encode({ type, id, body }) {
    const payload = writeMessage(protobuf.Writer.create(), type, body).finish();
    const frame = new Uint8Array(HEADER_BYTES + payload.length);
    const header = new DataView(frame.buffer);
    header.setUint32(0, frame.length, true);
    header.setUint16(4, MESSAGES[type].opcode ?? 0, true);
    header.setUint32(6, id, true);
    frame.set(payload, HEADER_BYTES);
    return frame;
  },

  decode(data) {
    // The server may speak before it has heard which form the client wants.
    if (typeof data === "string") return jsonCodec.decode(data);
    const view = new DataView(data);
    const frames = [];
    for (let start = 0; start < data.byteLength;) {
      const length = view.getUint32(start, true);
      if (length < HEADER_BYTES) throw new RangeError(`a frame of ${length} bytes`);
      const payload = new Uint8Array(data, start + HEADER_BYTES, length - HEADER_BYTES);
      const type = TYPES_BY_OPCODE.get(view.getUint16(start + 4, true));
      if (type) {
        const body = readMessage(new protobuf.Reader(payload), type, payload.length);
        frames.push({ type, id: view.getUint32(start + 6, true), body });
      }
      start += length;
    }
    return frames;
  },
};

/** @param {string} type */
function wireTypeOf(type) {
  if (type in MESSAGES || type === "string" || type === "bytes") return DELIMITED;
  if (type === "float" || type === "fixed32") return FIXED_32;
  return type === "double" ? FIXED_64 : VARINT;
}

/**
 * @param {protobuf.Writer} writer
 * @param {string} type
 * @param {Body} body
 */
function writeMessage(writer, type, body) {
  for (const [name, number, fieldType, form] of MESSAGES[type].fields) {
    const value = body[name];
    if (form === "list") {
      for (const item of value) writeField(writer, number, fieldType, item);
    } else if (form === "map") {
      for (const [key, item] of Object.entries(value)) {
        writer.uint32((number << 3) | DELIMITED).fork();
        writeField(writer, 1, "string", key);
        writeField(writer, 2, fieldType, item);
        writer.ldelim();
      }
    } else if (value !== (form === "plain" ? defaultOf(fieldType) : undefined)) {
      writeField(writer, number, fieldType, value);
    }
  }
  return writer;
}

/**
 * @param {protobuf.Writer} writer
 * @param {number} number
 * @param {string} type
 * @param {any} value
 */
function writeField(writer, number, type, value) {
  writer.uint32((number << 3) | wireTypeOf(type));
  if (type in MESSAGES) writeMessage(writer.fork(), type, value).ldelim();
  else if (type in ENUMS) writer.int32(ENUMS[type].values[value]);
  else writer[/** @type {"uint32"} */ (type)](value);
}

/**
 * @param {protobuf.Reader} reader
 * @param {string} type
 * @param {number} end
 * @returns {Body}
 */
function readMessage(reader, type, end) {
  const body = emptyMessage(type);
  while (reader.pos < end) {
    const tag = reader.uint32();
    const field = MESSAGES[type].fields.find(([, number]) => number === tag >>> 3);
    if (!field) {
      reader.skipType(tag & 7);
      continue;
    }
    const [name, , fieldType, form] = field;
    if (form === "map") {
      body[name] = { ...body[name], ...readMapEntry(reader, fieldType) };
    } else if (form !== "list") {
      body[name] = readValue(reader, fieldType);
    } else if ((tag & 7) === wireTypeOf(fieldType)) {
      body[name].push(readValue(reader, fieldType));
    } else {
      const packedEnd = readEnd(reader);
      while (reader.pos < packedEnd) body[name].push(readValue(reader, fieldType));
    }
  }
  return body;
}

/**
 * @param {protobuf.Reader} reader
 * @param {string} type
 */
function readMapEntry(reader, type) {
  let [key, value] = ["", type in MESSAGES ? emptyMessage(type) : defaultOf(type)];
  for (const end = readEnd(reader); reader.pos < end;) {
    const tag = reader.uint32();
    if (tag >>> 3 === 1) key = reader.string();
    else if (tag >>> 3 === 2) value = readValue(reader, type);
    else reader.skipType(tag & 7);
  }
  return { [key]: value };
}

/**
 * @param {protobuf.Reader} reader
 * @param {string} type
 * @returns {unknown}
 */
function readValue(reader, type) {
  if (type in MESSAGES) return readMessage(reader, type, readEnd(reader));
  if (type in ENUMS) return enumName(type, reader.int32());
  if (type === "bytes") return new Uint8Array(reader.bytes());
  if (!type.endsWith("64")) return reader[/** @type {"uint32"} */ (type)]();
  const long = reader[/** @type {"uint64"} */ (type)]();
  return protobuf.util.LongBits.from(long).toNumber(type === "uint64");
}

/** Reads a length, and returns where what it measures ends. @param {protobuf.Reader} reader */
function readEnd(reader) {
  const length = reader.uint32();
  return reader.pos + length;
}
