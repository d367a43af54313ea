// The system's Chromium.

import { chromium } from "playwright-core";
import { findProgram } from "./programs.js";

/** The headless shell opens a page with half the work. */
const NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
const FLAGS = [
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];
const SOFTWARE_WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"];

export function launchChromium({ hasWebGl = false } = {}) {
  const args = [...FLAGS, ...(hasWebGl ? SOFTWARE_WEBGL : ["--disable-gpu"])];
  return chromium.launch({ executablePath: findProgram("CHROMIUM_BIN", NAMES), args });
}
