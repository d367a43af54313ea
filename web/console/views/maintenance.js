// The switch for maintenance, and the banner while it lasts.

import { endMaintenance, setMaintenance } from "../commands/world.js";
import { button, byId, el, fill, isolate } from "../ui/dom.js";

/** @import { Monitor } from "../data/monitor.js" */

/**
 * @param {Monitor} monitor
 * @param {AbortSignal} signal
 */
export function maintenanceSwitch(monitor, signal) {
  const flip = () => (monitor.status.maintenance ? endMaintenance() : setMaintenance(null));
  const element = button("Maintenance", () => flip().then(monitor.refresh), "switch");
  element.role = "switch";
  monitor.watch(signal, () => (element.ariaChecked = String(Boolean(monitor.status.maintenance))));
  return element;
}

/**
 * @param {Monitor} monitor
 * @param {AbortSignal} signal
 */
export function showMaintenanceBanner(monitor, signal) {
  const banner = byId("maintenance");
  let shown = "";
  monitor.watch(signal, () => {
    const { maintenance } = monitor.status;
    if (JSON.stringify(maintenance) === shown) return;
    shown = JSON.stringify(maintenance);
    banner.hidden = !maintenance;
    if (!maintenance) return fill(banner);
    const { message, accounts } = maintenance;
    const listed = accounts.flatMap((login, index) => [index > 0 && ", ", isolate(login)]);
    const commands = [
      button("Change", () => setMaintenance(maintenance).then(monitor.refresh), "small"),
      button("End", () => endMaintenance().then(monitor.refresh), "small"),
    ];
    const text = el(
      "p",
      "grow",
      el("b", {}, "Closed for maintenance. "),
      message && el("q", {}, isolate(message)),
      ...(listed.length > 0 ? [" Open to ", ...listed, "."] : [" Nobody can enter."]),
    );
    fill(banner, text, ...(monitor.may("maintenance") ? commands : []));
  });
}
