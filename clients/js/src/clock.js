// Estimates a zone's tick from the times at which its news arrives.

const WINDOW_MS = 3000;
const ROUND_TRIPS_KEPT = 3;

export class Clock {
  #msPerTick = 50;
  /** The zone's time less ours, by the least delayed news of this window and of the one before. */
  #offsets = [-Infinity, -Infinity];
  #windowStart = 0;
  /** @type {number[]} */
  #roundTrips = [];

  /** The least of the last few, since delays only ever add. */
  get roundTripMs() {
    return this.#roundTrips.length > 0 ? Math.min(...this.#roundTrips) : 0;
  }

  /** Each zone counts its own ticks. @param {number} tickHz */
  restart(tickHz) {
    this.#msPerTick = 1000 / tickHz;
    this.#offsets = [-Infinity, -Infinity];
  }

  /**
   * @param {number} tick
   * @param {number} now
   */
  noteTick(tick, now) {
    if (now - this.#windowStart > WINDOW_MS) {
      this.#offsets = [-Infinity, this.#offsets[0]];
      this.#windowStart = now;
    }
    this.#offsets[0] = Math.max(this.#offsets[0], tick * this.#msPerTick - now);
  }

  /** @param {number} ms */
  noteRoundTrip(ms) {
    this.#roundTrips = [ms, ...this.#roundTrips].slice(0, ROUND_TRIPS_KEPT);
  }

  /** The tick whose news would arrive at `now`. @param {number} now */
  arrivingTick(now) {
    return Math.max(0, (now + Math.max(...this.#offsets)) / this.#msPerTick);
  }

  /** The zone's own tick at `now`. @param {number} now */
  serverTick(now) {
    return this.arrivingTick(now) + this.roundTripMs / 2 / this.#msPerTick;
  }

  /** The tick at which an input sent at `now` takes effect, on average. @param {number} now */
  inputTick(now) {
    return this.arrivingTick(now) + this.roundTripMs / this.#msPerTick + 0.5;
  }
}
