// Writes src/schema.js and src/messages.js from proto/. With --check, fails if they are stale.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import prettier from "prettier";
import protobuf from "protobufjs";

const PROTO = new URL("../../../proto/", import.meta.url);
const HEADER = "// Generated from proto/ by `npm run generate`. Do not edit.\n\n";

/** The scalars that both codecs handle. @type {Record<string, string>} */
const SCALARS = {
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
const messages = definitions.filter((definition) => definition instanceof protobuf.Type);
const enums = definitions.filter((definition) => definition instanceof protobuf.Enum);

/** `ErrorCode` names its values `ERROR_CODE_...`. @param {protobuf.Enum} definition */
function prefixOf(definition) {
  const prefix = `${definition.name.replace(/(?<=.)[A-Z]/g, "_$&").toUpperCase()}_`;
  const stray = Object.keys(definition.values).find((name) => !name.startsWith(prefix));
  if (stray) throw new Error(`${stray} should start with ${prefix}`);
  return prefix;
}

/** @param {protobuf.Enum} definition */
function valuesOf(definition) {
  const { length } = prefixOf(definition);
  return Object.fromEntries(
    Object.entries(definition.values).map(([name, number]) => [name.slice(length), number]),
  );
}

/** @param {protobuf.Field} field */
function formOf(field) {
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
const isOperation = ({ name, fields }) =>
  name.startsWith("C_") && "clientRequestId" in fields && "expectedRevision" in fields;

function schemaSource() {
  const enumTable = enums.map((definition) => [
    definition.name,
    { prefix: prefixOf(definition), values: valuesOf(definition) },
  ]);
  const messageTable = messages.map((message) => [
    message.name,
    {
      opcode: message.getOption("(opcode)"),
      reply: message.getOption("(reply)"),
      repeatable: message.getOption("(repeatable)"),
      oneofs: message.oneofs && message.oneofsArray.map(({ oneof }) => oneof),
      operation: isOperation(message) || undefined,
      fields: message.fieldsArray.map((field) => [field.name, field.id, field.type, formOf(field)]),
    },
  ]);
  return `
/** @typedef {[name: string, number: number, type: string, form: "plain" | "optional" | "list" | "map"]} Field */

/** @type {Record<string, {prefix: string, values: Record<string, number>}>} */
export const ENUMS = ${JSON.stringify(Object.fromEntries(enumTable))};

/** @type {Record<string, {opcode?: number, reply?: string, repeatable?: boolean, operation?: boolean, oneofs?: string[][], fields: Field[]}>} */
export const MESSAGES = ${JSON.stringify(Object.fromEntries(messageTable))};`;
}

/** @param {(string | null | undefined)[]} parts */
function docComment(parts) {
  const lines = parts.flatMap((part) => part?.replaceAll("*/", "* /").split("\n") ?? []);
  return `/**\n${lines.map((line) => ` * ${line}`.trimEnd()).join("\n")}\n */\n`;
}

/** @param {protobuf.Field} field */
function property(field) {
  const [type, form] = [SCALARS[field.type] ?? field.type, formOf(field)];
  const whole = { map: `Record<string, ${type}>`, list: `${type}[]`, optional: type, plain: type };
  const name = form === "optional" ? `[${field.name}]` : field.name;
  return `@property {${whole[form]}} ${name} ${field.comment ?? ""}`;
}

/**
 * @param {string} name
 * @param {string} about
 * @param {protobuf.Type[]} members
 * @param {(message: protobuf.Type) => string} typeOf
 */
function index(name, about, members, typeOf = (message) => message.name) {
  const properties = members.map((message) => `@property {${typeOf(message)}} ${message.name}`);
  return docComment([about, `@typedef {object} ${name}`, ...properties]);
}

function typesSource() {
  const framed = messages.filter((message) => message.getOption("(opcode)"));
  const from = (/** @type {string} */ side) => framed.filter(({ name }) => name.startsWith(side));
  const replyOf = (/** @type {protobuf.Type} */ message) => message.getOption("(reply)");
  const unions = enums.map((definition) => {
    const names = Object.keys(valuesOf(definition)).map((name) => `"${name}"`);
    return docComment([
      definition.comment,
      `@typedef {${names.join("\n  | ")}} ${definition.name}`,
    ]);
  });
  const objects = messages.map(({ name, comment, fieldsArray }) => {
    const type = fieldsArray.length > 0 ? "object" : "Record<string, never>";
    return docComment([comment, `@typedef {${type}} ${name}`, ...fieldsArray.map(property)]);
  });
  return [
    ...unions,
    ...objects,
    index("ClientMessages", "What a client sends, by name.", from("C_")),
    index("ServerMessages", "What the server sends, by name.", from("S_")),
    index("Replies", "The reply to each request.", framed.filter(replyOf), replyOf),
    index("Operations", "The reply to each item operation.", framed.filter(isOperation), replyOf),
    "export {};",
  ].join("\n");
}

for (const [name, source] of [
  ["schema.js", schemaSource()],
  ["messages.js", typesSource()],
]) {
  const filepath = fileURLToPath(new URL(`../src/${name}`, import.meta.url));
  const style = await prettier.resolveConfig(filepath);
  const text = await prettier.format(HEADER + source, { ...style, filepath });
  if (!process.argv.includes("--check")) {
    writeFileSync(filepath, text);
  } else if (readFileSync(filepath, "utf8") !== text) {
    console.error(`clients/js/src/${name} is stale: run \`npm run generate\``);
    process.exitCode = 1;
  }
}
