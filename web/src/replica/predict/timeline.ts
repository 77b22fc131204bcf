import type { Instant, NetworkTime, Tick } from "../../clock/domains.ts";
import type { EstimatorStats } from "../../clock/estimator.ts";
import { Lead, type LeadOptions } from "../../clock/lead.ts";
import { Pacer, type PacerStats } from "../../clock/pacer.ts";
import type { Schedule } from "../../clock/schedule.ts";
import { guess, type Sampling } from "../../clock/steering.ts";
import { maxInputDelay } from "../../protocol/relay.ts";

/** Bounds how far prediction runs past the server's newest state, and so the cost of a replay. */
const horizonSeconds = 3;

// A correction may move an event or a spawn by a fifth of a second, or by three ticks if that is more, and it still counts
// as the same.
const tolerancesPerSecond = 5;
const minTolerance = 3;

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
  #delay = 0;

  constructor(now: Instant, schedule: Schedule, lead: LeadOptions | undefined) {
    this.#schedule = schedule;
    this.#pacer = new Pacer(schedule, now);
    this.#lead = new Lead(lead);
  }

  get schedule(): Schedule {
    return this.#schedule;
  }

  /** The newest tick that has sampled an input. */
  get tick(): Tick {
    return this.#tick;
  }

  /** How many ticks later an input is predicted with. */
  get delay(): number {
    return this.#delay;
  }

  /** The tick that prediction should have reached, or zero before the first. */
  get head(): number {
    return Math.max(0, this.#tick - this.#delay);
  }

  /** The length of the tick under way. */
  get interval(): number {
    return this.#pacer.interval();
  }

  /** The share of it that has passed. */
  get alpha(): number {
    return this.#pacer.alpha();
  }

  /** `horizonSeconds` in ticks. */
  get horizon(): number {
    return horizonSeconds * this.#schedule.rateAt(this.#tick);
  }

  /** How many ticks apart two events, or two spawns, may be and still be the same. */
  get tolerance(): number {
    return Math.max(minTolerance, Math.floor(this.#schedule.rateAt(this.#tick) / tolerancesPerSecond));
  }

  setDelay(ticks: number): void {
    this.#delay = Math.min(ticks, maxInputDelay);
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
    const guessed = guess(link, this.interval);
    let bias = this.#lead.bias(guessed);
    if (this.#delay > 0) {
      // On a fast link the delay would put prediction behind the snapshots, so inputs are sampled that much earlier.
      const leastLead = (this.#delay + 1) * this.interval - link.rtt / 2;
      bias = Math.max(bias, leastLead - guessed);
    }
    this.#pacer.steer(at, { server: serverTime, rtt: link.rtt, jitter: link.jitter, bias });
    const { first, n } = this.#pacer.advance(at);
    for (let i = 0; i < n; i++) {
      this.#tick = (first + i) as Tick;
      runTick();
    }
  }

  /** The moment that a prediction has reached which has run a tick, between two ticks too. */
  timeReached(tick: Tick): NetworkTime {
    const intoNext = tick === this.head ? this.alpha * this.#schedule.intervalAt((tick + 1) as Tick) : 0;
    return (this.#schedule.timeOf(tick) + intoNext) as NetworkTime;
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
