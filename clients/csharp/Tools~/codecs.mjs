// The statements that write, read, copy and clear one field.

import { capitalised } from "./csharp.mjs";

/** @import { Field } from "./csharp.mjs" */

const LENGTH_DELIMITED = 2;

/** @param {Field} field */
const tagOf = (field, wire = field.wire) => field.source.id * 8 + wire;

/** @param {Field} field @param {string} value */
function written({ isMessage, isEnum, source }, value) {
  if (isEnum) return `Int32((int)${value})`;
  return `${isMessage ? "Nested" : capitalised(source.type)}(${value})`;
}

/** @param {Field} field */
export const blank = ({ type }) => (type === "string" ? '""' : "default");

/** @param {Field} field @param {string} value */
function isSet({ type }, value) {
  if (type === "string") return `!string.IsNullOrEmpty(${value})`;
  return type === "ReadOnlyMemory<byte>" ? `!${value}.IsEmpty` : `${value} != default`;
}

/** @param {Field} field @returns {string[]} */
export function writing(field) {
  const { name, form, wire } = field;
  const tagged = (/** @type {string} */ value, tag = tagOf(field)) =>
    `writer.Tag(${tag}).${written(field, value)};`;
  const enclosed = (/** @type {string} */ inner) =>
    `{ var start = writer.Tag(${tagOf(field, LENGTH_DELIMITED)}).Begin(); ${inner} writer.End(start); }`;
  if (form === "plain") return [`if (${isSet(field, name)}) ${tagged(name)}`];
  if (form === "optional") {
    return [`if (${name} != null) ${tagged(field.isReference ? name : `${name}.Value`)}`];
  }
  const each = `foreach (var item in ${name})`;
  if (form === "map") {
    return [
      `${each} ${enclosed(`writer.Tag(10).String(item.Key); ${tagged("item.Value", 16 + wire)}`)}`,
    ];
  }
  if (wire === LENGTH_DELIMITED) return [`${each} ${tagged("item")}`];
  return [`if (${name}.Count > 0) ${enclosed(`${each} writer.${written(field, "item")};`)}`];
}

/** The cases of a switch over the tag. @param {Field} field @param {boolean} isRecycled */
export function reading(field, isRecycled) {
  const { name, form, wire, type, isMessage, isEnum, source } = field;
  const fresh = `${isRecycled ? `reader.Spares?.${type}.Take() ?? ` : ""}new ${type}()`;
  const scalar = isEnum ? `(${type})reader.Int32()` : `reader.${capitalised(source.type)}()`;
  const value = isMessage ? `reader.Nested(${fresh})` : scalar;
  const [own, enclosing] = [`case ${tagOf(field)}:`, `case ${tagOf(field, LENGTH_DELIMITED)}:`];
  if (form === "map") {
    return [
      enclosing,
      "{",
      `    var (outer, key) = (reader.Enter(), "");`,
      `    ${type} value = ${isMessage ? fresh : blank(field)};`,
      `    while (reader.Next(out var part))`,
      `        if (part == 10) key = reader.String();`,
      `        else if (part == ${16 + wire}) value = ${isMessage ? "reader.Nested(value)" : scalar};`,
      `        else reader.Skip(part);`,
      `    reader.Leave(outer);`,
      `    ${name}[key] = value;`,
      "    break;",
      "}",
    ];
  }
  if (form !== "list") {
    return [`${own} ${name} = ${isMessage ? `reader.Nested(${name} ?? ${fresh})` : value}; break;`];
  }
  const add = `${name}.Add(${value});`;
  const packed = `{ var outer = reader.Enter(); while (reader.HasMore) ${add} reader.Leave(outer); break; }`;
  return [`${own} ${add} break;`, ...(wire === LENGTH_DELIMITED ? [] : [`${enclosing} ${packed}`])];
}

/** Into a message that is clear. @param {Field} field */
export function copying({ name, form, type, isMessage, source }) {
  const copy = (/** @type {string} */ value) => {
    if (isMessage) return `(spares.${type}.Take() ?? new ${type}()).CopyFrom(${value}, spares)`;
    return source.type === "bytes" ? `${value}.ToArray()` : value;
  };
  const each = `foreach (var item in other.${name})`;
  if (form === "list") return `${each} ${name}.Add(${copy("item")});`;
  if (form === "map") return `${each} ${name}[item.Key] = ${copy("item.Value")};`;
  if (form === "plain") return `${name} = ${copy(`other.${name}`)};`;
  return `if (other.${name} is { } some${name}) ${name} = ${copy(`some${name}`)};`;
}

/** @param {Field} field */
export function clearing(field) {
  const { name, form, type, isMessage } = field;
  const give = (/** @type {string} */ value) => `spares.${type}.Give(${value}.Clear(spares));`;
  if (form === "plain") return [`${name} = ${blank(field)};`];
  if (form === "optional") {
    return [...(isMessage ? [`if (${name} != null) ${give(name)}`] : []), `${name} = null;`];
  }
  const each = `foreach (var item in ${name}) ${give(form === "map" ? "item.Value" : "item")}`;
  return [...(isMessage ? [each] : []), `${name}.Clear();`];
}
