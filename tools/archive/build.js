// The release build of the server and the C library.

import { join } from "node:path";
import { IS_WINDOWS, outputOf, run, succeeds } from "./programs.js";

/** @typedef {{server: string, libraries: string}} Built */

export const SERVER = IS_WINDOWS ? "zoneline.exe" : "zoneline";

/** How each driver's build script finds its client library. */
const DATABASES = [
  { feature: "mariadb", library: "libmariadb", variable: "MYSQLCLIENT_LIB_DIR" },
  { feature: "postgres", library: "libpq", variable: "PQ_LIB_DIR" },
];

/** Those whose client library is here. */
export function databaseFeatures() {
  return DATABASES.flatMap(({ feature, library, variable }) => {
    if (process.env[variable] || succeeds("pkg-config", "--exists", library)) return [feature];
    console.error(
      `Leaving out ${feature}: pkg-config has no ${library}, and ${variable} is unset.`,
    );
    return [];
  });
}

/** @type {(features: string[]) => Built} */
export function buildRelease(features) {
  const packages = ["--package", "zoneline", "--package", "zoneline-c"];
  const chosen = features.flatMap((feature) => ["--features", `zoneline/${feature}`]);
  run("cargo", ["build", "--release", "--locked", ...packages, ...chosen]);
  const metadata = JSON.parse(outputOf("cargo", "metadata", "--no-deps", "--format-version=1"));
  const libraries = join(metadata.target_directory, "release");
  return { server: join(libraries, SERVER), libraries };
}
