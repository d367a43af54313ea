// Checking and applying an edit of the world's files.

import { ask } from "../commands/dialog.js";
import { command, messageOf } from "../data/api.js";
import { badge, button, card, el, fill } from "../ui/dom.js";
import { formatClock, plural } from "../ui/format.js";

/** @import { Outcome } from "../data/types.js" */
/** @import { View } from "../router.js" */
/** @import { Badge, Child } from "../ui/dom.js" */

const EXPLANATION =
  "The server reads the world's files again, and applies all of the edit or none of it, " +
  "with nobody disconnected. A dry run checks the files and only says what would change.";

/** @returns {View} */
export function reloadView() {
  const report = el("div", { ariaLive: "polite" });
  const check = button("Dry run", () => reload(true).catch(() => {}), "primary");
  const apply = button("Reload", () =>
    ask({
      title: "Reload the world",
      explanation: "The files take effect as they are now. Players of a removed zone are moved.",
      verb: "Reload",
      isHarmful: true,
      send: () => reload(false),
    }),
  );

  /** @param {boolean} isDryRun */
  async function reload(isDryRun) {
    /** @param {Badge} state @param {Child[]} details */
    const tell = (state, ...details) => {
      const time = el(
        "p",
        "dim",
        `${isDryRun ? "Dry run" : "Reload"} at ${formatClock(Date.now())}`,
      );
      fill(report, card("Result", [time, badge(state)], ...details));
    };
    check.disabled = apply.disabled = true;
    tell(["Working", "idle"]);
    try {
      const outcome = await command("reload", { dry_run: isDryRun });
      tell([isDryRun ? "Valid, not applied" : "Applied", "good"], ...detailsOf(outcome, isDryRun));
      return { message: summaryOf(outcome) };
    } catch (error) {
      tell(["Failed", "bad"], el("pre", "problem", messageOf(error)));
      throw error;
    } finally {
      check.disabled = apply.disabled = false;
    }
  }

  const controls = card("Reload", [], el("p", "dim", EXPLANATION), el("div", "row", check, apply));
  return { title: "Reload", element: el("div", "page reload", controls, report) };
}

/** The server's own message repeats both lists. @param {Outcome} outcome */
const summaryOf = ({ changes = [] }) => `Reloaded, with ${plural(changes.length, "change")}`;

/**
 * @param {Outcome} outcome
 * @param {boolean} isDryRun
 */
function detailsOf({ changes = [], needs_restart: needsRestart = [] }, isDryRun) {
  /** @param {string} title @param {string[]} lines @param {string} tone */
  const list = (title, lines, tone) =>
    lines.length > 0 &&
    el(
      "div",
      {},
      el("h3", tone, title),
      el("ul", { className: "lines", ariaLabel: title }, ...lines.map((it) => el("li", {}, it))),
    );
  return [
    changes.length === 0 && el("p", {}, "There is nothing to apply."),
    list(isDryRun ? "Would change" : "Changed", changes, ""),
    list("Needs a restart", needsRestart, "warn"),
  ];
}
