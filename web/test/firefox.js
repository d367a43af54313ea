// The system's Firefox, which Playwright drives over WebDriver BiDi.
//
// This reaches into Playwright to send a few BiDi commands, which is one reason why package.json pins
// its version. The other is that 1.65 sends a command that Firefox 153 does not know.

import { firefox as playwright } from "playwright-core";
import { findProgram } from "./programs.js";

/** These only save work. */
const PREFERENCES = {
  "ui.prefersReducedMotion": 1,
  "layout.frame_rate": 20,
  "fission.autostart": false,
  "dom.ipc.processPrelaunch.enabled": false,
  "gfx.canvas.accelerated": false,
  "extensions.webextensions.remote": false,
  "ui.caretBlinkTime": 0,
  "accessibility.force_disabled": 1,
  "browser.cache.disk.enable": false,
};

const insideOf = (object) => object._connection.toImpl(object);

export const firefox = {
  async launch() {
    const browser = await playwright.launch({
      channel: "moz-firefox",
      executablePath: findProgram("FIREFOX_BIN", ["firefox-esr", "firefox"]),
      firefoxUserPrefs: PREFERENCES,
    });
    // Reporting each request triples the work of loading a page. Chromium's run checks them.
    await insideOf(browser)._browserSession.send("session.unsubscribe", { events: ["network"] });
    return browser;
  },

  /** Over BiDi, Playwright's own tap does nothing, and its fill adds to what a number field holds. */
  prepare(page) {
    const { rawKeyboard, rawTouchscreen, _session: session } = insideOf(page).delegate;
    rawKeyboard.sendText = (_progress, text) =>
      session.send("script.evaluate", {
        expression: `document.execCommand("insertText", false, ${JSON.stringify(text)})`,
        target: { context: session.sessionId },
        awaitPromise: false,
      });
    rawTouchscreen.tap = (_progress, x, y) => {
      const actions = [
        { type: "pointerMove", x, y },
        { type: "pointerDown", button: 0 },
        { type: "pointerUp", button: 0 },
      ];
      return session.send("input.performActions", {
        context: session.sessionId,
        actions: [{ type: "pointer", id: "finger", parameters: { pointerType: "touch" }, actions }],
      });
    };
  },
};
