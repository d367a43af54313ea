// The C++ header and the CMake package, as installed.

import assert from "node:assert/strict";
import { rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, test } from "node:test";
import { messages } from "../../js/scripts/proto.js";
import { REPOSITORY, run, Server } from "../../js/test/support/server.js";
import { install, scratchFolder } from "./support.js";

const STRICT = "-std=c++17 -fno-exceptions -fno-rtti -Wall -Wextra -Wshadow -Wpedantic -Werror";

/** Builds a program of this folder. `files` are further ones for it to include. */
async function compile(t, name, files = {}) {
  const prefix = await install(t);
  for (const [file, text] of Object.entries(files)) {
    await writeFile(join(prefix, "include", file), text);
  }
  const [source, program] = [join(REPOSITORY, "clients/cpp/test", name), join(prefix, "program")];
  const library = [`-L${prefix}/lib`, "-lzoneline_c", `-Wl,-rpath,${prefix}/lib`];
  // With a position-independent program, GCC 12's sanitizer crashes at random on newer kernels.
  const flags = [...STRICT.split(" "), "-fsanitize=address", "-no-pie", `-I${prefix}/include`];
  await run("c++", [...flags, source, "-o", program, ...library]);
  return program;
}

/** Few messages, which between them have a field of each kind. All would take long to compile. */
function coverOf(types) {
  const kindOf = (field) => {
    const type = field.resolve().resolvedType?.constructor.name ?? field.type;
    return [type, field.map, field.repeated, Boolean(field.partOf)].join();
  };
  const kinds = new Set();
  return types.filter(({ fieldsArray }) => {
    const known = kinds.size;
    for (const field of fieldsArray) kinds.add(kindOf(field));
    return kinds.size > known;
  });
}

/** Every field is set, and no two alike. */
function sampleOf(type) {
  const sample = {};
  for (const field of type.fieldsArray) {
    const { name, id, resolvedType } = field.resolve();
    const size = field.type.endsWith("64") ? 2 ** 52 : 2 ** 30;
    const scalars = { bool: true, string: `é\0${id}`, bytes: Buffer.from([0, 255, id]) };
    const number = (/^(uint|fixed)/.test(field.type) ? 1 : -1) * (size + 128 * id);
    const value = resolvedType?.fields ? sampleOf(resolvedType) : (scalars[field.type] ?? number);
    sample[name] = field.map ? { a: value, b: value } : field.repeated ? [value, value] : value;
  }
  return sample;
}

describe("C++", { concurrency: 2 }, () => {
  test("each kind of field is encoded as protobufjs does, beside the macros of engines", async (t) => {
    const types = coverOf(messages);
    const names = ["S_PingRes", "S_WorldUpdate", ...types.map(({ name }) => name)];
    const list = names.map((name) => `MESSAGE(${name})\n`).join("");
    const program = await compile(t, "codec.cpp", { "tested_messages.h": list });
    const cases = [
      ...types.map((type) => {
        const hex = type.encode(sampleOf(type)).finish().toString("hex");
        return [type.name, hex, hex];
      }),
      // Unknown fields of each wire type, and a list that is not packed.
      ["S_PingRes", "10011901020304050607082201002d010203040807", "0807"],
      ["S_WorldUpdate", "20012002", "22020102"],
      // Cut short; a length past the end; a varint without end; a group; a wrong wire type.
      ...["08", "12ffffffffffffffffff01", `08${"ff".repeat(11)}`, "13", "0a00"].map((hex) => [
        "S_PingRes",
        hex,
        "malformed",
      ]),
    ];
    const running = run(program);
    running.child.stdin.end(cases.map(([name, hex]) => `${name} ${hex}\n`).join(""));
    const lines = (await running).stdout.split("\n");
    for (const [index, [name, , expected]] of cases.entries()) {
      assert.equal(`${name} ${lines[index]}`, `${name} ${expected}`);
    }
  });

  test("an engine plays, and no callback outlives what it belongs to", async (t) => {
    const program = await compile(t, "client.cpp");
    const server = await Server.start({
      "world.toml": (text) => text.replace('start_zone = "town"', 'start_zone = "keep"'),
      "combat.toml": (text) => text.replace(/ride]\n.*/, "ride]\nlevel = 1\ncast_seconds = 30"),
    });
    t.after(() => server.stop());
    assert.equal((await run(program, [server.addresses.game])).stdout, "all held\n");
  });
});

describe("the CMake package", () => {
  /** Returns the files that the target links, within the package. The libraries are empty files. */
  async function findPackage(t, system, libraries, version = "") {
    const project = await scratchFolder(t);
    for (const library of libraries) await writeFile(join(project, library), "");
    await rename(await install(t, project), join(project, "moved"));
    const script = `cmake_minimum_required(VERSION 3.16)
      project(probe NONE)
      find_package(Zoneline ${version} REQUIRED)
      get_target_property(library Zoneline::client IMPORTED_LOCATION)
      get_target_property(import Zoneline::client IMPORTED_IMPLIB)
      message(STATUS "links \${library} \${import}")`;
    await writeFile(join(project, "CMakeLists.txt"), script);
    const flags = [`-DCMAKE_SYSTEM_NAME=${system}`, `-DCMAKE_PREFIX_PATH=${project}/moved`];
    const { stdout } = await run("cmake", ["-B", "build", ...flags], { cwd: project });
    return /links.*/.exec(stdout)[0].match(/(?<=moved\/)\S+/g);
  }

  for (const [system, ...files] of [
    ["Linux", "lib/libzoneline_c.so"],
    ["Darwin", "lib/libzoneline_c.dylib"],
    ["Windows", "bin/zoneline_c.dll", "lib/zoneline_c.dll.lib"],
    ["Windows", "bin/zoneline_c.dll", "lib/libzoneline_c.dll.a"],
  ]) {
    test(`names ${files.join(" and ")} on ${system}, after a move`, async (t) => {
      const libraries = files.map((file) => file.slice("lib/".length));
      assert.deepEqual(await findPackage(t, system, libraries), files);
    });
  }

  test("is refused if it is another system's, too old, or has no library", async (t) => {
    await assert.rejects(findPackage(t, "Windows", ["libzoneline_c.so"]), /another\s+system's/);
    await assert.rejects(findPackage(t, "Linux", ["libzoneline_c.so"], "99"), /version: \d/);
    await assert.rejects(findPackage(t, "Linux", []), /has no library/);
  });
});
