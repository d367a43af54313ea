// The package as a user has it: installed in a folder outside the checkout.

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { REPOSITORY, run } from "../../js/test/support/server.js";

/** An empty folder that lasts as long as the test. */
export async function scratchFolder(t) {
  const folder = await mkdtemp(join(tmpdir(), "zoneline-project-"));
  t.after(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

/** Returns the prefix. `cargo test --workspace` leaves the library in the default folder. */
export async function install(t, libraries = join(REPOSITORY, "target/debug/deps")) {
  const prefix = join(await scratchFolder(t), "with a space");
  await run(join(REPOSITORY, "clients/cpp/install.sh"), [libraries, prefix]);
  return prefix;
}
