// Headless Chromium, and pages that fail their test on any error or outside request.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];
const TIMEOUT_MS = 60_000;

export function launchBrowser() {
  const folders = process.env.PATH.split(delimiter);
  const executablePath =
    process.env.CHROMIUM_BIN ??
    NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  assert.ok(executablePath, "Chromium is not on PATH: install it, or set CHROMIUM_BIN");
  return chromium.launch({ executablePath, args: FLAGS });
}

/**
 * Opens `url` with storage of its own, until the test ends.
 * @param {import("node:test").TestContext} test
 * @param {import("playwright-core").Browser} browser
 * @param {string} url
 * @param {{expectedErrors?: RegExp} & import("playwright-core").BrowserContextOptions} [options]
 */
export async function openPage(test, browser, url, options = {}) {
  const { expectedErrors, viewport = { width: 1280, height: 720 }, ...device } = options;
  const page = await (await browser.newContext({ viewport, ...device })).newPage();
  const problems = [];
  const note = (problem) => expectedErrors?.test(problem) || problems.push(problem);
  const checkHost = (request) => {
    if (new URL(request.url()).host !== new URL(url).host) {
      problems.push(`outside request: ${request.url()}`);
    }
  };
  page.setDefaultTimeout(TIMEOUT_MS);
  page.on("request", checkHost);
  page.on("websocket", checkHost);
  page.on("pageerror", (error) => note(error.stack));
  page.on("console", (message) => {
    if (message.type() === "error") note(`${message.text()} at ${message.location().url}`);
  });
  test.after(() => page.context().close());
  await page.goto(url);
  return { page, assertNoProblems: () => assert.deepEqual(problems, []) };
}
