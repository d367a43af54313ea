// A headless browser, and pages that fail their test on any error or outside request.

import assert from "node:assert/strict";
import { launchChromium } from "./chromium.js";
import { firefox } from "./firefox.js";

const ENGINES = { chromium: { launch: launchChromium }, firefox };
const TIMEOUT_MS = 120_000;

export const BROWSER = process.env.ZONELINE_BROWSER ?? "chromium";
assert.ok(Object.hasOwn(ENGINES, BROWSER), "ZONELINE_BROWSER is chromium or firefox");

export const launchBrowser = () => ENGINES[BROWSER].launch();

/**
 * Opens `url` with storage of its own, until the test ends.
 * @param {import("node:test").TestContext} test
 * @param {import("playwright-core").Browser} browser
 * @param {string} url
 * @param {{expectedErrors?: RegExp, otherHost?: string, scripts?: (() => void)[]} & import("playwright-core").BrowserContextOptions} [options]
 *   `scripts` run before the page's own.
 */
export async function openPage(test, browser, url, options = {}) {
  const { expectedErrors, otherHost, scripts = [], ...device } = options;
  const defaults = { viewport: { width: 1280, height: 720 }, reducedMotion: "reduce" };
  const context = await browser.newContext({ ...defaults, ...device });
  test.after(() => context.close());
  for (const script of scripts) await context.addInitScript(script);
  const page = await context.newPage();
  ENGINES[BROWSER].prepare?.(page);
  const problems = [];
  const note = (problem) => expectedErrors?.test(problem) || problems.push(problem);
  const hosts = [new URL(url).host, otherHost];
  const checkHost = (request) => {
    if (!hosts.includes(new URL(request.url()).host)) {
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
  await page.goto(url);
  return { page, assertNoProblems: () => assert.deepEqual(problems, []) };
}
