const tripWindow = 9;
// If an anchor is read within readTogether of a pong, though it left the server over readLate after it, then the pong
// was waiting for a busy thread, and not for the network.
const readTogether = 49.95;
const readLate = 99.95;

/**
 * Summarises the newest round trips. It takes their least and their median, so that the few answers that a stalled
 * thread reads late move neither.
 */
export class Trips {
  rtt = 0;
  jitter = 0;
  #window: number[] = [];
  // The newest exchange: what it said of the offset, and when it arrived.
  #floor = 0;
  #ceiling = 0;
  #at = 0;

  add(floor: number, ceiling: number, at: number): void {
    this.#floor = floor;
    this.#ceiling = ceiling;
    this.#at = at;
    this.#window.unshift(0);
    if (this.#window.length > tripWindow) this.#window.pop();
    this.#set(ceiling - floor);
  }

  /** If the newest pong was read late, measures that round trip again with this anchor's delay as the way back. */
  overtake(floor: number, at: number): void {
    if (at - this.#at < readTogether && floor - this.#floor > readLate) this.#set(this.#ceiling - floor);
  }

  #set(rtt: number): void {
    this.#window[0] = Math.max(0, rtt);
    const sorted = Float64Array.from(this.#window).sort();
    this.rtt = sorted[0] as number;
    this.jitter = (sorted[(sorted.length - 1) >> 1] as number) - this.rtt;
  }
}
