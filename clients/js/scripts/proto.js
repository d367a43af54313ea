// The schemas in proto/, as the SDKs' generators read them.

import { readdirSync, readFileSync } from "node:fs";
import protobuf from "protobufjs";

const PROTO = new URL("../../../proto/", import.meta.url);

/** The scalars that both codecs handle. @type {Record<string, string>} */
export const SCALARS = {
  bool: "boolean",
  string: "string",
  bytes: "Uint8Array",
  float: "number",
  double: "number",
  int32: "number",
  sint32: "number",
  uint32: "number",
  fixed32: "number",
  int64: "number",
  sint64: "number",
  uint64: "number",
};

const root = new protobuf.Root();
const files = readdirSync(PROTO).filter((file) => file.endsWith(".proto"));
for (const file of files.sort()) {
  protobuf.parse(readFileSync(new URL(file, PROTO), "utf8"), root, { alternateCommentMode: true });
}
const definitions = /** @type {protobuf.Namespace} */ (root.lookup("zoneline")).nestedArray;
export const messages = definitions.filter((definition) => definition instanceof protobuf.Type);
export const enums = definitions.filter((definition) => definition instanceof protobuf.Enum);

/** `ErrorCode` names its values `ERROR_CODE_...`. @param {protobuf.Enum} definition */
export function prefixOf(definition) {
  const prefix = `${definition.name.replace(/(?<=.)[A-Z]/g, "_$&").toUpperCase()}_`;
  const stray = Object.keys(definition.values).find((name) => !name.startsWith(prefix));
  if (stray) throw new Error(`${stray} should start with ${prefix}`);
  return prefix;
}

/** @param {protobuf.Enum} definition */
export function valuesOf(definition) {
  const { length } = prefixOf(definition);
  return Object.fromEntries(
    Object.entries(definition.values).map(([name, number]) => [name.slice(length), number]),
  );
}

/**
 * @param {protobuf.Field} field
 * @returns {"map" | "list" | "optional" | "plain"}
 */
export function formOf(field) {
  const known = [...messages, ...enums].some(({ name }) => name === field.type);
  const hasOddKeys = field instanceof protobuf.MapField && field.keyType !== "string";
  if (hasOddKeys || !(known || field.type in SCALARS)) {
    throw new Error(`the codecs do not handle the type of ${field.fullName}`);
  }
  if (field.map) return "map";
  if (field.repeated) return "list";
  return field.partOf || messages.some(({ name }) => name === field.type) ? "optional" : "plain";
}

/** @param {protobuf.Type} message */
export const isOperation = ({ name, fields }) =>
  name.startsWith("C_") && "clientRequestId" in fields && "expectedRevision" in fields;
