// The shape that game code sees, whichever codec is in use.

import { ENUMS, MESSAGES } from "./schema.js";

/** @typedef {Record<string, any>} Body */

/**
 * @typedef {object} Frame
 * @property {string} type The message's name, such as `C_LoginReq`.
 * @property {number} id The request id, or 0 on pushes and inputs.
 * @property {Body} body
 */

/**
 * @typedef {object} Codec
 * @property {(frame: Frame) => string | Uint8Array} encode Takes a body from `complete`.
 * @property {(data: string | ArrayBuffer) => Frame[]} decode Skips what it does not know.
 */

/** @type {Record<string, [number, number]>} */
const INTEGER_RANGES = {
  int32: [-(2 ** 31), 2 ** 31 - 1],
  sint32: [-(2 ** 31), 2 ** 31 - 1],
  uint32: [0, 2 ** 32 - 1],
  fixed32: [0, 2 ** 32 - 1],
  int64: [Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER],
  sint64: [Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER],
  uint64: [0, Number.MAX_SAFE_INTEGER],
};

/**
 * A value from a later server is named by its number.
 * @param {string} type
 * @param {number} number
 */
export function enumName(type, number) {
  const { values } = ENUMS[type];
  for (const name in values) if (values[name] === number) return name;
  return String(number);
}

/** @param {string} type */
export function defaultOf(type) {
  if (type in ENUMS) return enumName(type, 0);
  if (type === "bytes") return new Uint8Array();
  if (type === "string") return "";
  return type === "bool" ? false : 0;
}

/**
 * A message with nothing set. Nested messages and the members of a oneof are absent.
 * @param {string} type
 * @returns {any}
 */
export function emptyMessage(type) {
  /** @type {Body} */
  const body = {};
  for (const [name, , fieldType, form] of MESSAGES[type].fields) {
    if (form === "plain") body[name] = defaultOf(fieldType);
    else if (form === "list") body[name] = [];
    else if (form === "map") body[name] = {};
  }
  return body;
}

/**
 * Copies the fields that `source` has into `target`, converting each single value.
 * @param {string} type
 * @param {Body} source
 * @param {Body} target
 * @param {(type: string, value: any, name: string) => unknown} convert
 */
export function convertFields(type, source, target, convert) {
  for (const [name, , fieldType, form] of MESSAGES[type].fields) {
    const value = source[name];
    if (value === undefined || value === null) continue;
    if (form === "list") {
      if (!Array.isArray(value)) throw new TypeError(`${type}.${name} takes an array`);
      target[name] = value.map((item) => convert(fieldType, item, name));
    } else if (form === "map") {
      target[name] = Object.fromEntries(
        Object.entries(value).map(([key, item]) => [key, convert(fieldType, item, name)]),
      );
    } else {
      target[name] = convert(fieldType, value, name);
    }
  }
  return target;
}

/**
 * A checked copy of `draft` with its defaults filled in, which any codec can encode.
 * @param {string} type
 * @param {Body} draft
 * @returns {Body}
 */
export function complete(type, draft) {
  const { fields, oneofs = [] } = MESSAGES[type];
  const stray = Object.keys(draft).find((key) => !fields.some(([name]) => name === key));
  if (stray) throw new TypeError(`${type} has no field ${stray}`);
  for (const members of oneofs) {
    const given = members.filter((name) => draft[name] !== undefined && draft[name] !== null);
    if (given.length > 1) throw new TypeError(`${type} takes only one of ${given.join(", ")}`);
  }
  return convertFields(type, draft, emptyMessage(type), (fieldType, value, name) => {
    if (!fits(fieldType, value)) {
      throw new TypeError(`${type}.${name} is not a valid ${fieldType}`);
    }
    if (fieldType in MESSAGES) return complete(fieldType, value);
    if (fieldType === "bytes") return new Uint8Array(value);
    // Half a surrogate pair has no UTF-8 form, and would spoil the whole frame.
    return fieldType === "string" ? value.replace(/\p{Surrogate}/gu, "\uFFFD") : value;
  });
}

/**
 * @param {string} type
 * @param {any} value
 */
function fits(type, value) {
  if (type in MESSAGES) return typeof value === "object" && value !== null;
  if (type in ENUMS) return Object.hasOwn(ENUMS[type].values, value);
  if (type in INTEGER_RANGES) {
    const [least, most] = INTEGER_RANGES[type];
    return Number.isInteger(value) && value >= least && value <= most;
  }
  if (type === "bytes") return value instanceof Uint8Array;
  if (type === "string") return typeof value === "string";
  if (type === "bool") return typeof value === "boolean";
  return Number.isFinite(value) && (type === "double" || Number.isFinite(Math.fround(value)));
}
