const rttSamples = 9;
// If a snapshot is read within readTogether ms of a ping's answer, and yet took readLate ms less on its way, the answer
// lay unread while the client was stalled.
const readTogether = 49.95;
const readLate = 99.95;

/**
 * Summarises the newest round trips, in ms. The RTT is their minimum, and the jitter is their median less that, so the
 * few answers that a stalled thread reads late move neither.
 */
export class RttWindow {
  rtt = 0;
  jitter = 0;
  #samples: number[] = [];
  // The newest exchange: its bounds on the clock offset, which are a round trip apart, and when it arrived.
  #floor = 0;
  #ceiling = 0;
  #arrivedAt = 0;

  add(floor: number, ceiling: number, at: number): void {
    this.#floor = floor;
    this.#ceiling = ceiling;
    this.#arrivedAt = at;
    this.#samples.unshift(0);
    if (this.#samples.length > rttSamples) this.#samples.pop();
    this.#setNewest(ceiling - floor);
  }

  /**
   * Takes in the floor of a snapshot or heartbeat. If that shows that the newest answer was read late, it measures that
   * round trip again, with this packet as the way back.
   */
  correctLateRead(floor: number, at: number): void {
    if (at - this.#arrivedAt < readTogether && floor - this.#floor > readLate) this.#setNewest(this.#ceiling - floor);
  }

  /** Stores the newest round trip, and recomputes the summary. */
  #setNewest(rtt: number): void {
    this.#samples[0] = Math.max(0, rtt);
    const sorted = Float64Array.from(this.#samples).sort();
    this.rtt = sorted[0] as number;
    this.jitter = (sorted[(sorted.length - 1) >> 1] as number) - this.rtt;
  }
}
