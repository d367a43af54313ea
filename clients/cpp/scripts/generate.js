// Writes include/zoneline/messages.hpp from proto/. With --check, fails if it is stale.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import protobuf from "protobufjs";

const PROTO = new URL("../../../proto/", import.meta.url);
const TARGET = new URL("../include/zoneline/messages.hpp", import.meta.url);

/** Each scalar's C++ type, and its `Coding` unless that is plain. @type {Record<string, string[]>} */
const SCALARS = {
  bool: ["bool"],
  string: ["std::string"],
  bytes: ["Bytes"],
  float: ["float"],
  double: ["double"],
};
for (const bits of [32, 64]) {
  const [signed, unsigned] = [`std::int${bits}_t`, `std::uint${bits}_t`];
  SCALARS[`int${bits}`] = [signed];
  SCALARS[`uint${bits}`] = [unsigned];
  SCALARS[`sint${bits}`] = [signed, "ZigZag"];
  SCALARS[`fixed${bits}`] = [unsigned, "Fixed"];
  SCALARS[`sfixed${bits}`] = [signed, "Fixed"];
}

/** A field of such a name gets a trailing underscore: keywords, and macros of Windows and Unreal. */
const TAKEN_NAMES = new Set(
  `and auto bool break case catch char class concept const continue default delete do double else
  enum explicit export extern false float for friend goto if inline int long mutable namespace new
  not operator or private protected public register requires return short signed static struct
  switch template this throw true try typedef typename union unsigned using virtual void volatile
  while xor check ensure verify far near small hyper interface min max errno linux unix`.split(
    /\s+/,
  ),
);

/** @param {URL} folder */
function readSchemas(folder) {
  const [root, options] = [new protobuf.Root(), { keepCase: true, alternateCommentMode: true }];
  for (const file of readdirSync(folder).sort()) {
    if (!file.endsWith(".proto")) continue;
    protobuf.parse(readFileSync(new URL(file, folder), "utf8"), root, options);
  }
  return /** @type {protobuf.Namespace} */ (root.lookup("zoneline")).nestedArray;
}

const definitions = readSchemas(PROTO);
const enums = definitions.filter((it) => it instanceof protobuf.Enum);
const messages = new Map(
  definitions.filter((it) => it instanceof protobuf.Type).map((it) => [it.name, it]),
);

/**
 * @param {string | null | undefined} comment
 * @param {string} [indent]
 */
const commentLines = (comment, indent = "") =>
  comment?.split("\n").map((line) => `${indent}// ${line}`.trimEnd()) ?? [];

/** `ERROR_CODE_NO_ROOM` is `ErrorCode::NoRoom`, since capitals are left to macros. @param {protobuf.Enum} it */
function enumSource({ name, comment, comments, values }) {
  const members = Object.entries(values).flatMap(([value, number]) => {
    const words = value.split("_").map((word) => word[0] + word.slice(1).toLowerCase());
    const member = words.join("").slice(name.length);
    return [...commentLines(comments[value], "    "), `    ${member} = ${number},`];
  });
  return [...commentLines(comment), `enum class ${name} : std::int32_t {`, ...members, "};"];
}

/** @param {protobuf.Field} field */
const nameOf = ({ name }) => (TAKEN_NAMES.has(name) ? `${name}_` : name);

/** @param {protobuf.Field} field */
function typeOf(field) {
  const isKnown = field.type in SCALARS || definitions.some(({ name }) => name === field.type);
  if (!isKnown || (field instanceof protobuf.MapField && field.keyType !== "string")) {
    throw new Error(`wire.hpp does not handle the type of ${field.fullName}`);
  }
  const type = SCALARS[field.type]?.[0] ?? field.type;
  if (field.map) return `std::map<std::string, ${type}>`;
  if (field.repeated) return `std::vector<${type}>`;
  return field.partOf || messages.has(field.type) ? `std::optional<${type}>` : type;
}

/** @param {protobuf.Field} field */
function memberSource(field) {
  const rivals = field.partOf?.oneof ?? [];
  const isFirstRival = rivals.length > 1 && rivals[0] === field.name;
  return [
    ...commentLines(isFirstRival ? `Set one of the next ${rivals.length}.` : null, "    "),
    ...commentLines(field.comment, "    "),
    `    ${typeOf(field)} ${nameOf(field)}{};`,
  ];
}

/** @param {protobuf.Field} field */
function visitSource(field) {
  const coding = SCALARS[field.type]?.[1];
  const tail = coding ? `, detail::Coding::${coding}` : "";
  return `        visit(${field.id}, self.${nameOf(field)}${tail});`;
}

/** @param {protobuf.Type} message */
function structSource(message) {
  const [opcode, reply] = ["(opcode)", "(reply)"].map((option) => message.getOption(option));
  const fields = message.fieldsArray;
  const hex = opcode?.toString(16).padStart(4, "0");
  const facts = [
    ...(opcode ? [`    static constexpr std::uint16_t kOpcode = 0x${hex};`] : []),
    ...(reply ? [`    using Reply = ${reply};`] : []),
  ];
  const visitor =
    fields.length === 0
      ? ["    static void visit_fields(Self&, Visitor&) {}"]
      : [
          "    static void visit_fields(Self& self, Visitor& visit) {",
          ...fields.map(visitSource),
          "    }",
        ];
  return [
    ...commentLines(message.comment),
    `struct ${message.name} {`,
    ...facts,
    ...fields.flatMap(memberSource),
    "",
    "    template <class Self, class Visitor>",
    ...visitor,
    "};",
  ];
}

/** Each message comes after those that it names. */
function inOrderOfUse() {
  /** @type {Set<protobuf.Type>} */
  const ordered = new Set();
  /** @type {(name: string, users: string[]) => void} */
  const add = (name, users) => {
    const message = messages.get(name);
    if (!message || ordered.has(message)) return;
    if (users.includes(name)) throw new Error(`${name} contains itself, as no struct can`);
    const used = [...message.fieldsArray.map(({ type }) => type), message.getOption("(reply)")];
    for (const each of used) add(each, [...users, name]);
    ordered.add(message);
  };
  for (const name of messages.keys()) add(name, []);
  return [...ordered];
}

const blocks = [
  [
    "// Generated from proto/ by `npm run generate`. Do not edit.",
    "// clang-format off",
    "#pragma once",
  ],
  ['#include "wire.hpp"'],
  ["namespace zoneline {"],
  ...enums.map(enumSource),
  ...inOrderOfUse().map(structSource),
  ["}  // namespace zoneline"],
];
const source = blocks.map((lines) => `${lines.join("\n")}\n`).join("\n");
if (!process.argv.includes("--check")) {
  writeFileSync(TARGET, source);
} else if (readFileSync(TARGET, "utf8") !== source) {
  console.error("clients/cpp/include/zoneline/messages.hpp is stale: run `npm run generate`");
  process.exitCode = 1;
}
