// @ts-check

import { setTimeout } from "node:timers/promises";

/** Generous, for a debug build on a busy machine. */
export const PATIENCE_MS = 30_000;
const PAUSE_MS = 20;

/**
 * Resolves with the first truthy value of `attempt`.
 * @template T
 * @param {string} what
 * @param {() => T | Promise<T>} attempt
 * @returns {Promise<NonNullable<T>>}
 */
export async function until(what, attempt) {
  for (const deadline = performance.now() + PATIENCE_MS; performance.now() < deadline;) {
    const value = await attempt();
    if (value) return value;
    await setTimeout(PAUSE_MS);
  }
  throw new Error(`waited in vain for ${what}`);
}
