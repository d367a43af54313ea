// Writes src/schema.js and src/messages.js from proto/. With --check, fails if they are stale.

import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import prettier from "prettier";
import { enums, formOf, isOperation, messages, prefixOf, SCALARS, valuesOf } from "./proto.js";

/** @import protobuf from "protobufjs" */

const HEADER = "// Generated from proto/ by `npm run generate`. Do not edit.\n\n";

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
