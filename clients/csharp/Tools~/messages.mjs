// The C# classes and enums of the schema.

import { enums, isOperation, messages, prefixOf, valuesOf } from "../../js/scripts/proto.js";
import { clearing, copying, reading, writing } from "./codecs.mjs";
import { block, capitalised, docs, fieldsOf, memberName } from "./csharp.mjs";
import { messageNamed, sourceFile, spaced } from "./csharp.mjs";

/** @import protobuf from "protobufjs" */
/** @import { Field } from "./csharp.mjs" */

const NAMESPACE = "Zoneline.Proto";

/** The client's own failures, which `ErrorCode` numbers from -1 down. */
const CLIENT_CODES = {
  Timeout: "No reply came in time. The request may yet take effect.",
  Interrupted: "The connection broke, and the request is not safe to repeat.",
  Disconnected: "The server cannot be reached, and the client has given up.",
  Closed: "The game closed the client.",
  QueueFull: "Too many calls are open. This one was not sent.",
};

/** All that a world update can hold. Their objects are used again and again. */
const recycled = new Set(["S_WorldUpdate"]);
for (const name of recycled) {
  for (const { type } of messageNamed(name)?.fieldsArray ?? []) {
    if (messageNamed(type)) recycled.add(type);
  }
}

const framed = messages.filter((message) => message.getOption("(opcode)"));

/** @param {protobuf.Type} message */
function baseOf(message) {
  const reply = message.getOption("(reply)");
  if (reply) return `${isOperation(message) ? "Operation" : "Request"}<${reply}>`;
  if (!framed.includes(message)) return "ProtoMessage";
  return message.name.startsWith("S_") ? "ServerMessage" : "FramedMessage";
}

/** @param {Field} field */
function property({ name, form, type, choice, source }) {
  const about = docs(source.comment);
  if (form === "list") return [...about, `public List<${type}> ${name} { get; } = new();`];
  if (form === "map") {
    return [...about, `public Dictionary<string, ${type}> ${name} { get; } = new();`];
  }
  if (choice) {
    const setter = `set { if (value != null) Clear${capitalised(choice)}(); _${source.name} = value; }`;
    return [
      ...about,
      `/// <remarks>Setting it unsets the other members of <c>${choice}</c>.</remarks>`,
      `public ${type}? ${name} { get => _${source.name}; ${setter} }`,
      `private ${type}? _${source.name};`,
    ];
  }
  if (form === "optional") return [...about, `public ${type}? ${name} { get; set; }`];
  return [...about, `public ${type} ${name} { get; set; }${type === "string" ? ' = "";' : ""}`];
}

/** @param {Field[]} fields */
function choiceClearers(fields) {
  return [...new Set(fields.flatMap(({ choice }) => choice ?? []))].map((oneof) => {
    const members = fields.filter(({ choice }) => choice === oneof);
    const statements = members.map(({ source }) => `_${source.name} = null;`);
    return block(`private void Clear${capitalised(oneof)}()`, statements);
  });
}

/** @param {string} name @param {Field[]} fields */
const recycling = (name, fields) => [
  block(`internal ${name} Clear(Spares spares)`, [...fields.flatMap(clearing), "return this;"]),
  block(`internal ${name} CopyFrom(${name} other, Spares spares)`, [
    "Clear(spares);",
    ...fields.map(copying),
    "return this;",
  ]),
];

/** What the client needs to know of a message, beside its fields. @param {protobuf.Type} message */
function traits(message) {
  const lines = [];
  if (framed.includes(message)) {
    lines.push(`public override Opcode Opcode => Opcode.${message.name};`);
  }
  if (message.getOption("(repeatable)")) lines.push("internal override bool IsRepeatable => true;");
  const { code, message: text } = message.fields;
  if (message.name.startsWith("S_") && code?.type === "ErrorCode" && text) {
    lines.push("internal override (ErrorCode Code, string Message) Outcome => (Code, Message);");
  }
  return lines;
}

/** @param {protobuf.Type} message */
function classOf(message) {
  const [{ name }, fields] = [message, fieldsOf(message)];
  // `Operation` declares the two that each operation starts with.
  const inherited = isOperation(message) ? ["ClientRequestId", "ExpectedRevision"] : [];
  for (const field of fields) {
    if (field.name === inherited[1]) field.form = "optional";
  }
  const cases = fields.flatMap((field) => reading(field, recycled.has(name)));
  const members = [
    ...fields.filter((field) => !inherited.includes(field.name)).map(property),
    traits(message),
    block("internal override void WriteTo(ProtoWriter writer)", fields.flatMap(writing)),
    block(
      "internal override void ReadFrom(ProtoReader reader)",
      block(
        "while (reader.Next(out var tag))",
        block("switch (tag)", [...cases, "default: reader.Skip(tag); break;"]),
      ),
    ),
    ...choiceClearers(fields),
    ...(recycled.has(name) ? recycling(name, fields) : []),
  ];
  const head = `public sealed class ${name} : ${baseOf(message)}`;
  return [...docs(message.comment), ...block(head, spaced(members))];
}

/** @param {protobuf.Enum} definition */
function enumOf(definition) {
  const members = Object.entries(valuesOf(definition)).flatMap(([name, number]) => [
    ...docs(definition.comments[prefixOf(definition) + name]),
    `${memberName(name)} = ${number},`,
  ]);
  const own = Object.entries(definition.name === "ErrorCode" ? CLIENT_CODES : {}).flatMap(
    ([name, about], at) => [...docs(`The client's own. ${about}`), `${name} = ${-1 - at},`],
  );
  const head = `public enum ${definition.name}`;
  return [...docs(definition.comment), ...block(head, [...members, ...own])];
}

export const enumsSource = () => sourceFile([], NAMESPACE, enums.map(enumOf));

export const messagesSource = () =>
  sourceFile(["System", "System.Collections.Generic"], NAMESPACE, messages.map(classOf));

export function opcodesSource() {
  const numbers = framed.map((message) => {
    const digits = message.getOption("(opcode)").toString(16).toUpperCase().padStart(4, "0");
    return `${message.name} = 0x${digits},`;
  });
  const arms = framed.map(({ name }) => `Opcode.${name} => new ${name}(),`);
  const create = block("public static FramedMessage? Create(Opcode opcode) => opcode switch", [
    ...arms,
    "_ => null,",
  ]).with(-1, "};");
  return sourceFile([], NAMESPACE, [
    [
      ...docs("Names a message in a frame's header."),
      ...block("public enum Opcode : ushort", numbers),
    ],
    block("internal static class Opcodes", create),
  ]);
}

export function sparesSource() {
  const pools = [...recycled].slice(1).map((it) => `public readonly Pool<${it}> ${it} = new();`);
  const members = ["public readonly StringCache Strings = new();", ...pools];
  const about = docs("What earlier world updates were made of, kept for later ones.");
  return sourceFile([], NAMESPACE, [[...about, ...block("internal sealed class Spares", members)]]);
}
