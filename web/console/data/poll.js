// Repeats a reading for as long as it is wanted.

import { messageOf } from "./api.js";

/**
 * Readings never pile up behind a slow server, and one that is overtaken is dropped.
 * @template T
 * @param {object} plan
 * @param {() => Promise<T>} plan.load
 * @param {(reading: T) => void} plan.show
 * @param {(problem: string) => void} plan.fail
 * @param {number} plan.everyMs
 * @param {AbortSignal} plan.signal
 * @returns {() => void} Reads again at once.
 */
export function poll({ load, show, fail, everyMs, signal }) {
  let [timer, latest] = [0, 0];

  async function refresh() {
    clearTimeout(timer);
    if (signal.aborted) return;
    const [attempt, startedAt] = [++latest, performance.now()];
    const [result] = await Promise.allSettled([load()]);
    if (signal.aborted || attempt !== latest) return;
    timer = setTimeout(refresh, Math.max(everyMs / 4, startedAt + everyMs - performance.now()));
    if (result.status === "fulfilled") show(result.value);
    else fail(messageOf(result.reason));
  }

  refresh();
  return refresh;
}
