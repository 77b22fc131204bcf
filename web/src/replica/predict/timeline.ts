import type { Instant, NetworkTime, Tick } from "../../clock/domains.ts";
import type { EstimatorStats } from "../../clock/estimator.ts";
import { Lead, type LeadOptions } from "../../clock/lead.ts";
import { Pacer, type PacerStats } from "../../clock/pacer.ts";
import type { Schedule } from "../../clock/schedule.ts";
import { guess, type Sampling } from "../../clock/steering.ts";

/** Bounds how far prediction runs past the server's newest state, and so the cost of a replay. */
const horizonSeconds = 3;

/** When a frame began, on both clocks. */
export interface FrameTime {
  readonly at: Instant;
  /** The estimate of the server's time at that instant. */
  readonly serverTime: NetworkTime;
  readonly link: Pick<EstimatorStats, "synchronised" | "rtt" | "jitter">;
}

/** Counts the client's ticks. They run ahead of the server's by just enough for inputs to arrive in time. */
export class Timeline {
  #schedule: Schedule;
  #pacer: Pacer;
  #lead: Lead;
  #started = false;
  #tick = 0 as Tick;

  constructor(now: Instant, schedule: Schedule, lead: LeadOptions | undefined) {
    this.#schedule = schedule;
    this.#pacer = new Pacer(schedule, now);
    this.#lead = new Lead(lead);
  }

  get schedule(): Schedule {
    return this.#schedule;
  }

  /** The newest tick that has run. */
  get tick(): Tick {
    return this.#tick;
  }

  /** The length of the tick under way. */
  get interval(): number {
    return this.#pacer.interval();
  }

  /** How much of it has passed. */
  get intoTick(): number {
    return this.#pacer.alpha() * this.interval;
  }

  /** `horizonSeconds` in ticks. */
  get horizon(): number {
    return horizonSeconds * this.#schedule.rateAt(this.#tick);
  }

  setSchedule(schedule: Schedule): void {
    this.#schedule = schedule;
    this.#pacer.setSchedule(schedule);
  }

  /**
   * Steers the pacer, and calls `runTick` for each tick that is due. There are none before the first round trip and the
   * first snapshot with a tick, since an input sent then would only be late.
   */
  advance({ at, serverTime, link }: FrameTime, hasSnapshot: boolean, runTick: () => void): void {
    if (link.synchronised && hasSnapshot) this.#started = true;
    if (!this.#started) return;
    const bias = this.#lead.bias(guess(link, this.interval));
    this.#pacer.steer(at, { server: serverTime, rtt: link.rtt, jitter: link.jitter, bias });
    const { first, n } = this.#pacer.advance(at);
    for (let i = 0; i < n; i++) {
      this.#tick = (first + i) as Tick;
      runTick();
    }
  }

  /** The last tick to predict, from the server's state at a tick. */
  limit(from: Tick): number {
    return Math.min(this.#tick, from + this.horizon);
  }

  /** Describes when the current tick's input was sampled. */
  sampling(): Sampling {
    return this.#pacer.sampling(this.#tick);
  }

  /** Learns how early an input reached the server. */
  observe(now: Instant, sampling: Sampling, earliness: number): void {
    this.#lead.observe(now, sampling, earliness);
  }

  stats(): PacerStats {
    return this.#pacer.stats();
  }
}
