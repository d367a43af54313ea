// Frames as text, in the canonical protobuf JSON mapping.

import { ENUMS, MESSAGES } from "./schema.js";
import { convertFields, defaultOf, emptyMessage, enumName } from "./shape.js";

/** @type {import("./shape.js").Codec} */
export const jsonCodec = {
  encode: ({ type, id, body }) => JSON.stringify({ type, id, body: toJson(type, body) }),

  decode(data) {
    const { type, id, body } = JSON.parse(/** @type {string} */ (data));
    if (!Object.hasOwn(MESSAGES, type)) return [];
    return [{ type, id: id ?? 0, body: fromJson(type, body ?? {}) }];
  },
};

/** @param {Uint8Array} bytes */
export function toBase64(bytes) {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

/** @param {string} text */
export function fromBase64(text) {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
}

/** @type {(type: string, value: any) => unknown} */
function toJson(type, value) {
  if (type in MESSAGES) return convertFields(type, withoutDefaults(type, value), {}, toJson);
  if (type in ENUMS) return ENUMS[type].prefix + value;
  if (type === "bytes") return toBase64(value);
  return type.endsWith("64") ? String(value) : value;
}

/**
 * A server refuses a field that it does not know, so one that is not used must not be sent.
 * @type {(type: string, body: import("./shape.js").Body) => import("./shape.js").Body}
 */
function withoutDefaults(type, body) {
  const rest = { ...body };
  for (const [name, , fieldType, form] of MESSAGES[type].fields) {
    if (form === "plain" && rest[name] === defaultOf(fieldType)) delete rest[name];
  }
  return rest;
}

/** @type {(type: string, value: any) => any} */
function fromJson(type, value) {
  if (type in MESSAGES) return convertFields(type, value, emptyMessage(type), fromJson);
  if (type in ENUMS) {
    const { prefix } = ENUMS[type];
    return typeof value === "number" ? enumName(type, value) : value.slice(prefix.length);
  }
  if (type === "bytes") return fromBase64(value);
  if (type === "string" || type === "bool") return value;
  // The text of a float is only the shortest decimal that rounds to it.
  return type === "float" ? Math.fround(value) : Number(value);
}
