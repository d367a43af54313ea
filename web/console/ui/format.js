// Numbers and times as text.

const UNKNOWN = "–";
/** The time at which a ban or a mute for good ends. */
const FOR_GOOD = 253402300799000;

const wholeNumber = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const threeDigits = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 3,
  maximumFractionDigits: 3,
  roundingPriority: "lessPrecision",
});

/** @param {number} count */
export const formatCount = (count) =>
  Number.isFinite(count) ? wholeNumber.format(count) : UNKNOWN;

const fraction = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });

/** For a unit's price, or a score. @param {number} value */
export const formatFraction = (value) =>
  Number.isFinite(value) ? fraction.format(value) : UNKNOWN;

/** @param {number} ms */
export const formatMs = (ms) => (Number.isFinite(ms) ? `${threeDigits.format(ms)} ms` : UNKNOWN);

/** @param {number} share */
export const formatPercent = (share) =>
  Number.isFinite(share) ? `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%` : UNKNOWN;

/** @param {number} bytesPerSecond */
export function formatTraffic(bytesPerSecond) {
  if (!Number.isFinite(bytesPerSecond)) return UNKNOWN;
  if (bytesPerSecond < 1e3) return `${Math.round(bytesPerSecond)} B/s`;
  const [size, unit] = bytesPerSecond < 1e6 ? [1e3, "kB/s"] : [1e6, "MB/s"];
  return `${threeDigits.format(bytesPerSecond / size)} ${unit}`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const plural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} part */
const twoDigits = (part) => String(part).padStart(2, "0");

/** In the browser's time zone. @param {number} time */
export function formatClock(time) {
  const date = new Date(time);
  return [date.getHours(), date.getMinutes(), date.getSeconds()].map(twoDigits).join(":");
}

/** @param {number} time */
export function formatTime(time) {
  const date = new Date(time);
  const day = [date.getFullYear(), date.getMonth() + 1, date.getDate()].map(twoDigits).join("-");
  return `${day} ${formatClock(time)}`;
}

/** @param {number} time */
export const formatUntil = (time) => (time >= FOR_GOOD ? "for good" : `until ${formatTime(time)}`);

/** Puts `cave2` before `cave10`. */
export const compareNames = new Intl.Collator("en", { numeric: true }).compare;

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** For a scale, where there is room for a few digits. @param {number} count */
export const formatCompact = (count) => compact.format(count);

/** @param {number} change */
export const formatChange = (change) => `${change > 0 ? "+" : ""}${formatCount(change)}`;

/** In UTC. @param {number} time */
export const formatDay = (time) => new Date(time).toISOString().slice(0, 10);
