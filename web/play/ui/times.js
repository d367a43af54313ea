// Moments and spans, in words.

/** Such as `3 days`. @param {number} seconds */
export function span(seconds) {
  /** @type {[string, number][]} */
  const units = [
    ["day", 86_400],
    ["hour", 3600],
    ["minute", 60],
  ];
  const [unit, size] = units.find(([, size]) => seconds >= 2 * size) ?? ["second", 1];
  const count = Math.max(0, Math.round(seconds / size));
  return `${count} ${unit}${count === 1 ? "" : "s"}`;
}

/** @param {number} unixMs */
export function timeUntil(unixMs) {
  return span((unixMs - Date.now()) / 1000);
}

/** @param {number} unixMs */
export function moment(unixMs) {
  return new Date(unixMs).toLocaleString("en", {
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });
}
