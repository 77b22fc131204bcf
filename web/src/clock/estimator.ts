import type { Instant, NetworkTime } from "./domains.ts";
import { DriftFilter, maxSkew } from "./drift.ts";
import { RttWindow } from "./rtt.ts";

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
 * It works on the offset: network time less the local clock. No packet arrives before it is sent, so each packet from
 * the server gives a lower bound on the offset (the floor), and each ping an upper bound (the ceiling), whatever the
 * path. As in Cristian's algorithm, that interval bounds the error. It widens with age, by as much as the clocks may
 * drift. A Kalman filter picks the likeliest offset inside it, assuming that the path is symmetric. A sample that
 * contradicts the interval means that a clock has jumped, and the estimator starts again: a resync.
 */
export class Estimator {
  #hasSample = false;
  // Whether a round trip has given a ceiling since the last resync.
  #bounded = false;
  #newestAnchor = -Infinity;
  // Until a round trip has been measured, the estimate comes from the newest packet alone.
  #newestFloor = 0;
  // When the newest sample arrived. The floor and the ceiling are as of then.
  #sampledAt = 0;
  #floor = 0;
  #ceiling = 0;
  #drift = new DriftFilter();
  #roundTrips = new RttWindow();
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
      this.#roundTrips.correctLateRead(floor, at);
      this.#constrainEstimate();
    }
  }

  /** Records an answered ping. One that was sent before the last resync is ignored. */
  exchange({ sent, arrived, received, held }: Exchange): void {
    if (arrived < sent || held < 0 || sent < this.#resyncedAt) return;
    const resyncs = this.#resyncs;
    const floor = this.#raiseFloor(received + held, arrived);
    const ceiling = received - sent;
    // The ceiling was true when the ping left, and the clocks may have drifted since.
    const agedCeiling = ceiling + maxSkew * Math.abs(this.#sampledAt - sent);
    // If a clock stopped while this ping was in flight, only the answer's floor is valid.
    if (this.#resyncs !== resyncs || agedCeiling + 2 * timerSlack < floor) return;
    if (agedCeiling + 2 * timerSlack < this.#floor) {
      this.#resync(arrived);
      this.#floor = floor;
    }
    this.#roundTrips.add(floor, ceiling, arrived);
    if (!this.#bounded) {
      this.#bounded = true;
      this.#ceiling = agedCeiling;
      this.#drift.restart();
    }
    this.#ceiling = Math.min(this.#ceiling, agedCeiling);
    const midway = (sent + arrived) / 2;
    this.#drift.update((floor + ceiling) / 2, midway, Math.max(0, ceiling - floor), this.#roundTrips.jitter);
    this.#constrainEstimate();
  }

  /**
   * The server's time at a local instant, and a bound on its error; undefined before the first sample. The bound is
   * infinite until a round trip has been measured.
   */
  now(at: Instant): { time: NetworkTime; within: number } | undefined {
    return this.#hasSample ? { time: (at + this.#offsetAt(at)) as NetworkTime, within: this.#boundAt(at) } : undefined;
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
      offset: this.#offsetAt(this.#sampledAt),
      bound: this.#boundAt(this.#sampledAt),
      rtt: this.#roundTrips.rtt,
      jitter: this.#roundTrips.jitter,
      skewPpm: (1 / (1 + this.#drift.slope) - 1) * 1e6,
      resyncs: this.#resyncs,
    };
  }

  #offsetAt(at: number): number {
    // The round trip is still known after a resync, so half of it is added for the packet's way here.
    return this.#bounded ? this.#drift.offsetAt(at) : this.#newestFloor + this.#roundTrips.rtt / 2;
  }

  #boundAt(at: number): number {
    if (!this.#bounded) return Infinity;
    const offset = this.#offsetAt(at);
    return (
      Math.max(offset - this.#floor, this.#ceiling - offset) + maxSkew * Math.abs(at - this.#sampledAt) + timerSlack
    );
  }

  /**
   * Takes in a packet from the server: it widens the interval for the time that has passed, raises the floor, and
   * resyncs if that puts the floor above the ceiling. It returns the floor that this packet alone gives.
   */
  #raiseFloor(sent: number, arrived: number): number {
    const floor = sent - arrived;
    if (!this.#hasSample) {
      this.#hasSample = true;
      this.#sampledAt = arrived;
      this.#floor = floor;
    }
    const drifted = maxSkew * (arrived - this.#sampledAt);
    if (drifted > 0) {
      this.#sampledAt = arrived;
      this.#floor -= drifted;
      this.#ceiling += drifted;
    }
    // A packet that arrived before the newest sample has a negative drift, which ages its floor instead.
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

  /** Moves the filter's offset back inside the interval, if it has left it. */
  #constrainEstimate(): void {
    const offset = this.#drift.offsetAt(this.#sampledAt);
    if (offset < this.#floor - timerSlack || offset > this.#ceiling + timerSlack) {
      this.#drift.recentre(this.#floor, this.#ceiling, this.#sampledAt);
    }
  }
}
