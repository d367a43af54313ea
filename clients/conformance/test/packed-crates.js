// A Rust project outside the checkout, which depends on the crates that `cargo package` makes.

import { copyFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { REPOSITORY, run } from "../../js/test/support/server.js";

const CRATES = ["zoneline-proto", "zoneline-client"];

const cargo = (cwd, ...words) => run(process.env.CARGO ?? "cargo", words, { cwd });

/** Builds `source` as the program `first`, and returns its path and the crates that this compiled. */
export async function buildAgainstPackedCrates(project, source) {
  const { stdout } = await cargo(REPOSITORY, "metadata", "--no-deps", "--format-version=1");
  const { packages, target_directory: target } = JSON.parse(stdout);
  const { version } = packages.find(({ name }) => name === "zoneline-client");

  const packing = ["package", "--locked", "--allow-dirty", "--no-verify", "--target-dir", project];
  await cargo(REPOSITORY, ...packing, ...CRATES.flatMap((crate) => ["-p", crate]));
  for (const crate of CRATES) {
    await run("tar", ["-xzf", `package/${crate}-${version}.crate`], { cwd: project });
  }

  for (const { name, dependencies } of packages) {
    const foreign = dependencies.filter(({ path }) => !path);
    const [ofTests, ofCode] = [true, false].map((isDev) =>
      foreign.filter(({ kind }) => (kind === "dev") === isDev),
    );
    await writeStandIn(project, `${name}-code`, ofCode);
    await writeStandIn(project, `${name}-tests`, ofTests);
  }
  const workspace = await readFile(join(REPOSITORY, "Cargo.toml"), "utf8");
  const tables = [
    `[dependencies]\nzoneline-client = "${version}"`,
    'tokio = { version = "1", features = ["macros", "rt"] }',
    // No registry has this version yet.
    "[patch.crates-io]",
    ...CRATES.map((crate) => `${crate}.path = "${crate}-${version}"`),
    '[workspace]\nmembers = ["stand-ins/*"]',
    `exclude = ${JSON.stringify(CRATES.map((crate) => `${crate}-${version}`))}`,
    ...workspace.match(/^\[profile\.dev.*\n(\w.*\n)*/gm),
  ];
  await writeCrate(project, "first", tables, "main.rs", source);
  await copyFile(join(REPOSITORY, "Cargo.lock"), join(project, "Cargo.lock"));
  const building = ["build", "--workspace", "--bin", "first", "--target-dir", target];
  const { stderr } = await cargo(project, ...building);
  return { program: join(target, "debug/first"), compiled: stderr.match(/(?<=Compiling )\S+/g) };
}

/**
 * An empty crate, never built, that asks for what a member of our workspace does. With these, cargo
 * picks the features that it has already built each dependency with.
 */
async function writeStandIn(project, name, dependencies) {
  const tables = dependencies.map((it) => {
    const platform = it.target ? `target.'${it.target}'.` : "";
    return `[${platform}${it.kind === "build" ? "build-" : ""}dependencies.${it.name}]
      version = "${it.req}"
      features = ${JSON.stringify(it.features)}
      default-features = ${it.uses_default_features}`;
  });
  await writeCrate(join(project, "stand-ins", name), name, tables, "lib.rs", "");
}

async function writeCrate(folder, name, tables, file, source) {
  const head = `[package]\nname = "${name}"\nedition = "2024"`;
  await mkdir(join(folder, "src"), { recursive: true });
  await writeFile(join(folder, "src", file), source);
  await writeFile(join(folder, "Cargo.toml"), [head, ...tables].join("\n"));
}
