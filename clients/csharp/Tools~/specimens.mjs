// For the tests: each message with every field set, and the bytes that protobufjs makes of it.

import { messages, valuesOf } from "../../js/scripts/proto.js";
import { block, enumNamed, fieldsOf, memberName, messageNamed, sourceFile } from "./csharp.mjs";

/** @import protobuf from "protobufjs" */
/** @import { Field } from "./csharp.mjs" */
/** @typedef {{value: unknown, code: string}} Specimen */

/** @param {Field} field @param {number} seed Tells fields and items apart. @returns {Specimen} */
function single({ type, source }, seed) {
  const [message, definition] = [messageNamed(source.type), enumNamed(source.type)];
  if (message) return filled(message);
  if (definition) {
    const [name, value] = Object.entries(valuesOf(definition)).at(-1) ?? ["", 0];
    return { value, code: `${type}.${memberName(name)}` };
  }
  const [big, fraction] = [2n ** 62n + BigInt(seed), seed + 0.5];
  /** @type {Record<string, Specimen>} */
  const byType = {
    bool: { value: true, code: "true" },
    string: { value: `é${seed}`, code: `"é${seed}"` },
    float: { value: fraction, code: `${fraction}f` },
    double: { value: fraction, code: `${fraction}` },
    int: { value: -seed, code: `${-seed}` },
    uint: { value: 2 ** 32 - seed, code: `${2 ** 32 - seed}` },
    long: { value: `${-big}`, code: `${-big}` },
    ulong: { value: `${2n * big}`, code: `${2n * big}` },
  };
  return byType[type] ?? { value: [0, seed, 255], code: `new byte[] { 0, ${seed}, 255 }` };
}

/** @param {Field} field @returns {Specimen} */
function whole(field) {
  const one = single(field, (field.source.id % 200) + 1);
  if (field.form === "map") return { value: { k: one.value }, code: `{ ["k"] = ${one.code} }` };
  if (field.form !== "list") return one;
  const items = field.isMessage ? [one] : [one, single(field, 201)];
  const codes = items.map(({ code }) => code).join(", ");
  return { value: items.map(({ value }) => value), code: `{ ${codes} }` };
}

/** @param {protobuf.Type} message @param {Field} [member] Of a oneof. @returns {Specimen} */
function filled(message, member) {
  const fields = fieldsOf(message).filter(({ choice, name }) => !choice || name === member?.name);
  const parts = fields.map((field) => ({ field, ...whole(field) }));
  const settings = parts.map(({ field, code }) => `${field.name} = ${code}`);
  return {
    value: Object.fromEntries(parts.map(({ field, value }) => [field.source.name, value])),
    code: `new ${message.name} { ${settings.join(", ")} }`,
  };
}

export function specimensSource() {
  const rows = messages.flatMap((message) =>
    [undefined, ...fieldsOf(message).filter(({ choice }) => choice)].map((member) => {
      const { value, code } = filled(message, member);
      const bytes = message.encode(message.fromObject(Object(value))).finish();
      return `(${code}, "${Buffer.from(bytes).toString("base64")}"),`;
    }),
  );
  const all = block("public static readonly (ProtoMessage Message, string Base64)[] All =", rows);
  const specimens = block("internal static class Specimens", all.with(-1, "};"));
  return sourceFile(["Zoneline.Proto"], "Zoneline.Tests", [specimens]);
}
