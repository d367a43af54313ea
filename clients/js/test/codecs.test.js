// Both codecs, over every message of the schema.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import protobuf from "protobufjs";
import { binaryCodec } from "../src/binary.js";
import { newRequestId } from "../src/index.js";
import { jsonCodec } from "../src/json.js";
import { ENUMS, MESSAGES } from "../src/schema.js";
import { complete } from "../src/shape.js";
import { REPOSITORY } from "./support/server.js";

const SAMPLES = {
  bool: true,
  string: "é🗡",
  bytes: Uint8Array.of(0, 255),
  float: Math.fround(0.1),
  double: 0.1,
  int32: -(2 ** 31),
  sint32: -(2 ** 31),
  uint32: 2 ** 32 - 1,
  fixed32: 2 ** 32 - 1,
  int64: Number.MIN_SAFE_INTEGER,
  sint64: Number.MIN_SAFE_INTEGER,
  uint64: Number.MAX_SAFE_INTEGER,
};

/** A value with every field set, and the first member of each oneof. */
function sample(type) {
  if (type in ENUMS) return Object.keys(ENUMS[type].values).at(-1);
  if (type in SAMPLES) return SAMPLES[type];
  const rivals = MESSAGES[type].oneofs?.flatMap((members) => members.slice(1)) ?? [];
  const fields = MESSAGES[type].fields.map(([name, , fieldType, form]) => {
    const value = sample(fieldType);
    return [name, { list: [value, value], map: { key: value } }[form] ?? value];
  });
  return Object.fromEntries(fields.filter(([name]) => !rivals.includes(name)));
}

const framed = Object.keys(MESSAGES).filter((type) => MESSAGES[type].opcode);

test("every message, empty or full, comes back from both codecs as it went in", () => {
  for (const type of framed) {
    for (const draft of [{}, sample(type)]) {
      const frame = { type, id: 2 ** 32 - 1, body: complete(type, draft) };
      assert.deepEqual(jsonCodec.decode(jsonCodec.encode(frame)), [frame]);
      assert.deepEqual(binaryCodec.decode(binaryCodec.encode(frame).buffer), [frame]);
    }
  }
});

test("what the binary codec writes is what the schemas describe", () => {
  const [root, folder] = [new protobuf.Root(), join(REPOSITORY, "proto")];
  for (const file of readdirSync(folder).filter((name) => name.endsWith(".proto"))) {
    protobuf.parse(readFileSync(join(folder, file), "utf8"), root);
  }
  for (const type of framed) {
    const [frame, schema] = [{ type, id: 0, body: sample(type) }, root.lookupType(type)];
    const message = schema.decode(binaryCodec.encode(frame).subarray(10));
    const body = schema.toObject(message, { longs: String, enums: String, bytes: String });
    assert.deepEqual(jsonCodec.decode(JSON.stringify({ type, body })), [frame]);
  }
});

test("a member of a oneof is sent even when it is zero", () => {
  const frame = { type: "C_ActReq", id: 3, body: complete("C_ActReq", { attack: 0 }) };
  assert.deepEqual(binaryCodec.decode(binaryCodec.encode(frame).buffer)[0].body, { attack: 0 });
  assert.deepEqual(JSON.parse(jsonCodec.encode(frame)).body, { attack: 0 });
});

test("a point's height is sent when it is zero, and not when it is absent", () => {
  for (const moveTo of [
    { x: 1, y: 2 },
    { x: 1, y: 2, z: 0 },
  ]) {
    const frame = { type: "C_ActReq", id: 3, body: complete("C_ActReq", { moveTo }) };
    assert.deepEqual(binaryCodec.decode(binaryCodec.encode(frame).buffer)[0].body, { moveTo });
    assert.deepEqual(JSON.parse(jsonCodec.encode(frame)).body, { moveTo });
  }
});

test("a binary message may hold several frames, and what is unknown is skipped", () => {
  const unknownOpcode = [11, 0, 0, 0, 0xff, 0x7f, 0, 0, 0, 0, 1];
  const unknownCodeAndField = [15, 0, 0, 0, 1, 0, 9, 0, 0, 0, 0x08, 0xe7, 0x07, 0x78, 1];
  const frames = binaryCodec.decode(Uint8Array.of(...unknownOpcode, ...unknownCodeAndField).buffer);
  assert.deepEqual(
    frames.map(({ type, id, body }) => [type, id, body.code]),
    [["S_Error", 9, "999"]],
  );
  assert.throws(() => binaryCodec.decode(new ArrayBuffer(10)), RangeError);
  assert.throws(
    () => binaryCodec.decode(Uint8Array.from(unknownOpcode.slice(0, 10)).buffer),
    RangeError,
  );
});

test("a request id starts with the time", () => {
  const [before, id, after] = [Date.now(), newRequestId(), Date.now()];
  const time = id.slice(0, 6).reduce((sum, byte) => sum * 256 + byte);
  assert.ok(id.length === 16 && before <= time && time <= after);
  assert.notDeepEqual(newRequestId(), id);
});
