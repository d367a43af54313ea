// How the schema's names, types and comments are spelled in C#.

import { enums, formOf, messages } from "../../js/scripts/proto.js";

/** @import protobuf from "protobufjs" */

/** Each scalar's C# type, and its wire type. @type {Record<string, [string, number]>} */
const SCALARS = {
  bool: ["bool", 0],
  string: ["string", 2],
  bytes: ["ReadOnlyMemory<byte>", 2],
  float: ["float", 5],
  double: ["double", 1],
  int32: ["int", 0],
  sint32: ["int", 0],
  uint32: ["uint", 0],
  fixed32: ["uint", 5],
  int64: ["long", 0],
  sint64: ["long", 0],
  uint64: ["ulong", 0],
};

/** @param {string} name */
export const capitalised = (name) => name[0].toUpperCase() + name.slice(1);

/** `NO_ROOM` is `NoRoom`. @param {string} name */
export const memberName = (name) => name.toLowerCase().split("_").map(capitalised).join("");

/** @param {string} name */
export const messageNamed = (name) => messages.find((message) => message.name === name);

/** @param {string} name */
export const enumNamed = (name) => enums.find((definition) => definition.name === name);

/** @typedef {ReturnType<typeof fieldsOf>[number]} Field */

/** In the order of their numbers. @param {protobuf.Type} message */
export function fieldsOf(message) {
  return message.fieldsArray
    .toSorted((one, other) => one.id - other.id)
    .map((source) => {
      const [isMessage, isEnum] = [!!messageNamed(source.type), !!enumNamed(source.type)];
      const [type, wire] = SCALARS[source.type] ?? [source.type, isMessage ? 2 : 0];
      const name = capitalised(source.name);
      return {
        source,
        form: formOf(source),
        // C# lets no member have the name of its class.
        name: name === message.name ? `${name}_` : name,
        type,
        wire,
        isMessage,
        isEnum,
        isReference: isMessage || type === "string",
        /** The oneof of which it is one of several members. */
        choice: (source.partOf?.oneof.length ?? 0) > 1 ? source.partOf?.name : undefined,
      };
    });
}

/** @param {string | null | undefined} comment @returns {string[]} */
export function docs(comment) {
  if (!comment) return [];
  const escaped = comment.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const text = escaped.replace(/`([^`\n]+)`/g, "<c>$1</c>");
  const lines = text.includes("\n")
    ? ["<summary>", ...text.split("\n"), "</summary>"]
    : [`<summary>${text}</summary>`];
  return lines.map((line) => `/// ${line}`.trimEnd());
}

/** @param {string} head @param {string[]} body */
export const block = (head, body) => [head, "{", ...body.map((line) => line && `    ${line}`), "}"];

/** With an empty line between each two. @param {string[][]} parts */
export const spaced = (parts) =>
  parts.filter(({ length }) => length > 0).flatMap((part, at) => (at ? ["", ...part] : part));

/** @param {string[]} usings @param {string} namespace @param {string[][]} types */
export function sourceFile(usings, namespace, types) {
  const head = usings.map((name) => `using ${name};`);
  return `${spaced([head, block(`namespace ${namespace}`, spaced(types))]).join("\n")}\n`;
}
