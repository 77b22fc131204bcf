import type { Instant, NetworkTime } from "./domains.ts";
import { Drift, maxSkew } from "./drift.ts";
import { Trips } from "./trips.ts";

// Allows for a local clock that is rounded to whole milliseconds.
const timerSlack = 1.01;
const burstPings = 8;
const burstSpacing = 50;
const pingSpacing = 250;

/** One ping and its answer. */
export interface Exchange {
  /** When the ping left. */
  sent: Instant;
  /** When the answer came. */
  arrived: Instant;
  /** When the ping reached the server. */
  received: NetworkTime;
  /** How long the server kept the ping before it answered, rounded down. */
  held: number;
}

/** What an {@link Estimator} knows as of its newest sample. */
export interface EstimatorStats {
  /** True once a round trip has bounded the error. A resync clears it until the next one. */
  synchronised: boolean;
  /** Network time less the local clock. */
  offset: number;
  /** The most by which the offset can be wrong. */
  bound: number;
  /** The fastest recent round trip. */
  rtt: number;
  /** How much longer a typical round trip takes. */
  jitter: number;
  /** How much faster the local clock runs than the server's, in parts per million. */
  skewPpm: number;
  /** Counts the samples that fell outside the bound, as after a laptop's sleep. */
  resyncs: number;
}

/**
 * Says what time it is on the server, and how sure it is. It serves one epoch.
 *
 * No packet arrives before it is sent. So each packet from the server puts a floor under the offset between the
 * clocks, and each ping puts a ceiling over it, whatever the path. The bound is that interval, widened as the clocks
 * may drift. The estimate is the likeliest point in it, were the path symmetric.
 */
export class Estimator {
  #heard = false;
  #bounded = false;
  #newestAnchor = -Infinity;
  // Until a round trip has been measured, the estimate comes from the newest packet alone.
  #newestFloor = 0;
  // The floor and the ceiling held at the newest sample.
  #at = 0;
  #floor = 0;
  #ceiling = 0;
  #drift = new Drift();
  #trips = new Trips();
  #resyncs = 0;
  #resyncedAt = -Infinity;
  #pings = 0;
  #pingedAt = 0;

  /**
   * Records that a live snapshot or heartbeat, which left the server no earlier than `time`, has arrived. One that is
   * no newer than the last is ignored.
   */
  anchor(time: NetworkTime, at: Instant): void {
    if (time <= this.#newestAnchor) return;
    this.#newestAnchor = time;
    const floor = this.#raiseFloor(time, at);
    if (this.#bounded) {
      this.#trips.overtake(floor, at);
      this.#keepInBounds();
    }
  }

  /** Records an answered ping. One that was sent before the last resync is ignored. */
  exchange({ sent, arrived, received, held }: Exchange): void {
    if (arrived < sent || held < 0 || sent < this.#resyncedAt) return;
    const resyncs = this.#resyncs;
    const floor = this.#raiseFloor(received + held, arrived);
    const ceiling = received - sent;
    const aged = ceiling + maxSkew * Math.abs(this.#at - sent);
    // If either clock stopped while this ping was out, its ceiling is wrong, and only the floor from its answer counts.
    if (this.#resyncs !== resyncs || aged + 2 * timerSlack < floor) return;
    if (aged + 2 * timerSlack < this.#floor) {
      this.#resync(arrived);
      this.#floor = floor;
    }
    this.#trips.add(floor, ceiling, arrived);
    if (!this.#bounded) {
      this.#bounded = true;
      this.#ceiling = aged;
      this.#drift.restart();
    }
    this.#ceiling = Math.min(this.#ceiling, aged);
    this.#drift.measure((floor + ceiling) / 2, (sent + arrived) / 2, Math.max(0, ceiling - floor), this.#trips.jitter);
    this.#keepInBounds();
  }

  /**
   * The server's time at a local instant, and a bound on its error; undefined before the first sample. The bound is
   * infinite until a round trip has been measured.
   */
  now(at: Instant): { time: NetworkTime; within: number } | undefined {
    return this.#heard ? { time: (at + this.#offsetAt(at)) as NetworkTime, within: this.#boundAt(at) } : undefined;
  }

  /**
   * When the next ping is due: at once, then in a quick burst, then four times a second. A resync starts a new burst.
   * A ping may leave later than this, to share a packet.
   */
  nextPing(): Instant {
    const spacing = this.#pings < burstPings ? burstSpacing : pingSpacing;
    return (this.#pings ? this.#pingedAt + spacing : -Infinity) as Instant;
  }

  /** Records that a ping left. */
  pinged(at: Instant): void {
    this.#pings += 1;
    this.#pingedAt = at;
  }

  stats(): EstimatorStats {
    return {
      synchronised: this.#bounded,
      offset: this.#offsetAt(this.#at),
      bound: this.#boundAt(this.#at),
      rtt: this.#trips.rtt,
      jitter: this.#trips.jitter,
      skewPpm: (1 / (1 + this.#drift.slope) - 1) * 1e6,
      resyncs: this.#resyncs,
    };
  }

  #offsetAt(at: number): number {
    // After a resync the path is still known, though the time is not.
    return this.#bounded ? this.#drift.offsetAt(at) : this.#newestFloor + this.#trips.rtt / 2;
  }

  #boundAt(at: number): number {
    if (!this.#bounded) return Infinity;
    const offset = this.#offsetAt(at);
    return Math.max(offset - this.#floor, this.#ceiling - offset) + maxSkew * Math.abs(at - this.#at) + timerSlack;
  }

  // Takes in a packet from the server, and returns the floor that it puts under the offset.
  #raiseFloor(sent: number, arrived: number): number {
    const floor = sent - arrived;
    if (!this.#heard) {
      this.#heard = true;
      this.#at = arrived;
      this.#floor = floor;
    }
    const drifted = maxSkew * (arrived - this.#at);
    if (drifted > 0) {
      this.#at = arrived;
      this.#floor -= drifted;
      this.#ceiling += drifted;
    }
    this.#floor = Math.max(this.#floor, floor + Math.min(drifted, 0));
    if (this.#bounded && this.#floor > this.#ceiling + 2 * timerSlack) this.#resync(arrived);
    this.#newestFloor = floor;
    return floor;
  }

  #resync(at: number): void {
    this.#bounded = false;
    this.#pings = 0;
    this.#resyncedAt = at;
    this.#resyncs += 1;
  }

  // Moves the estimate back between the floor and the ceiling, if it has left them.
  #keepInBounds(): void {
    const offset = this.#drift.offsetAt(this.#at);
    if (offset < this.#floor - timerSlack || offset > this.#ceiling + timerSlack) {
      this.#drift.place(this.#floor, this.#ceiling, this.#at);
    }
  }
}
