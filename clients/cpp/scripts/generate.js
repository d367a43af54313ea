// Writes include/zoneline/messages.hpp from proto/. With --check, fails if it is stale.

import { readFileSync, writeFileSync } from "node:fs";
import { enums, formOf, messages, prefixOf } from "../../js/scripts/proto.js";

/** @import protobuf from "protobufjs" */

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

/**
 * @param {string | null | undefined} comment
 * @param {string} [indent]
 */
const commentLines = (comment, indent = "") =>
  comment?.split("\n").map((line) => `${indent}// ${line}`.trimEnd()) ?? [];

/**
 * `ERROR_CODE_NO_ROOM` is `ErrorCode::NoRoom`, since capitals are left to macros.
 * @param {protobuf.Enum} definition
 */
function enumSource(definition) {
  const { name, comment, comments, values } = definition;
  const members = Object.entries(values).flatMap(([value, number]) => {
    const words = value.slice(prefixOf(definition).length).split("_");
    const member = words.map((word) => word[0] + word.slice(1).toLowerCase()).join("");
    return [...commentLines(comments[value], "    "), `    ${member} = ${number},`];
  });
  return [...commentLines(comment), `enum class ${name} : std::int32_t {`, ...members, "};"];
}

/** @param {protobuf.Field} field */
function nameOf(field) {
  const name = field.name.replace(/[A-Z]/g, "_$&").toLowerCase();
  return TAKEN_NAMES.has(name) ? `${name}_` : name;
}

/** @param {protobuf.Field} field */
function typeOf(field) {
  const type = SCALARS[field.type]?.[0] ?? field.type;
  return {
    map: `std::map<std::string, ${type}>`,
    list: `std::vector<${type}>`,
    optional: `std::optional<${type}>`,
    plain: type,
  }[formOf(field)];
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
  // By number, so that a new member of an earlier `oneof` still comes last.
  const fields = message.fieldsArray.toSorted((one, other) => one.id - other.id);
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
    const message = messages.find((each) => each.name === name);
    if (!message || ordered.has(message)) return;
    if (users.includes(name)) throw new Error(`${name} contains itself, as no struct can`);
    const used = [...message.fieldsArray.map(({ type }) => type), message.getOption("(reply)")];
    for (const each of used) add(each, [...users, name]);
    ordered.add(message);
  };
  for (const { name } of messages) add(name, []);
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
