import { clamp } from "../math.ts";
import type { Instant, NetworkTime, Tick } from "./domains.ts";
import type { Schedule } from "./schedule.ts";
import { FrameSmoother } from "./smoother.ts";
import { guess, type Sampling, type Steering } from "./steering.ts";

// Bounds both the pacer's speed and the length of its tick to within 10% of true.
const maxSlew = 0.1;
// The bound with a timer that is rounded to milliseconds, whose rounding uses up the rest of the 10%.
const coarseSlew = 0.08;
// The time in which a small error shrinks to about a third.
const slewTime = 200;

/** Configures a {@link Pacer}. */
export interface PacerOptions {
  /** The most ticks that one advance hands out. The default is 8. */
  maxTicks?: number;
  /** The error past which a steered pacer jumps instead of slewing. The default is 500 ms. */
  snapThreshold?: number;
}

/** The state of a {@link Pacer} at its last advance. What concerns the server is zero until it is steered. */
export interface PacerStats {
  /** True once the pacer has been steered. */
  synchronised: boolean;
  /** Ticks a second. */
  rate: number;
  /** The newest tick used up. */
  tick: Tick;
  targetTick: Tick;
  serverTick: Tick;
  /** How many ticks the pacer is behind its target; negative is ahead. */
  tickError: number;
  /** How far the target is ahead of the server, bias included. */
  lead: number;
  bias: number;
  /** The newest tick that should have arrived, less the jitter margin. */
  interpolationTick: Tick;
  interpolationDelay: number;
  /** The length of a tick over its true length: below 1 while catching up. */
  driftScale: number;
  alpha: number;
  rtt: number;
  jitter: number;
  totalTicks: number;
  droppedTicks: number;
  snaps: number;
}

/** Turns elapsed time into whole ticks. Steered, it runs ahead of the server by enough for inputs to arrive in time. */
export class Pacer {
  #schedule: Schedule;
  #maxTicks: number;
  #snapThreshold: number;
  // The instant of network time 0. Steering moves it.
  #start: number;
  #now: number;
  #tick = 0 as Tick;
  #steered = false;
  #steeredAt = 0;
  #steering: Steering = { server: 0 as NetworkTime, rtt: 0, jitter: 0, bias: 0 };
  #lead = 0;
  #behind = 0;
  #speed = 1;
  #frames = new FrameSmoother();
  #total = 0;
  #dropped = 0;
  #snaps = 0;

  /** Network time 0 is `start`. */
  constructor(schedule: Schedule, start: Instant, options: PacerOptions = {}) {
    this.#schedule = schedule;
    this.#start = start;
    this.#now = start;
    this.#maxTicks = Math.max(options.maxTicks ?? 0, 0) || 8;
    this.#snapThreshold = Math.max(options.snapThreshold ?? 0, 0) || 500;
  }

  /**
   * Moves the pacer toward the server's time plus the lead. Call it before each advance, with the same instant. The
   * first call sets the pacer outright, and does not count as a snap.
   */
  steer(at: Instant, steering: Steering): void {
    if (this.#steered) this.#frames.add(Math.max(0, at - this.#steeredAt));
    this.#steering = { ...steering };
    this.#steeredAt = at;
    this.#now = at;
    this.#speed = 1;
    this.#lead = guess(steering, this.interval()) + steering.bias;
    const target = (steering.server + this.#lead) as NetworkTime;
    this.#behind = target - (at - this.#start);

    const { lastLength: frame, rounding } = this.#frames;
    if (!this.#steered || Math.abs(this.#behind) > this.#snapThreshold) {
      if (this.#steered) this.#snaps += 1;
      this.#steered = true;
      this.#start = at - target;
      this.#behind = 0;
      this.#tick = Math.max(this.#tick, this.#schedule.tickAt(target)) as Tick;
    } else if (frame > 0) {
      const slew = Math.abs(rounding) > 0.001 ? coarseSlew : maxSlew;
      this.#speed += clamp(this.#behind / Math.max(slewTime, frame), 1 / (1 + slew) - 1, slew);
      const gained = (this.#speed - 1) * frame;
      this.#start -= gained;
      this.#behind -= gained;
    }
  }

  /**
   * The ticks that have come due: `n` of them, from `first` on. Past the limit the oldest are dropped, and use up
   * their numbers. No tick is handed out twice, except after a reset.
   */
  advance(now: Instant): { first: Tick; n: number } {
    this.#now = now;
    const before = this.#tick;
    this.#tick = this.#schedule.tickAt(this.position());
    // Subtracting floats can leave the position a hair short of a deadline that has come.
    if (now >= this.deadline()) this.#tick = (this.#tick + 1) as Tick;
    const due = this.#tick - before;
    const n = Math.min(due, this.#maxTicks);
    this.#total += n;
    this.#dropped += due - n;
    return { first: (this.#tick + 1 - n) as Tick, n };
  }

  /** Describes the input of a tick that the last advance handed out. */
  sampling(tick: Tick): Sampling {
    const { lastLength, rounding } = this.#frames;
    return { ahead: this.#schedule.timeOf(tick) - this.#steering.server - rounding, frame: lastLength };
  }

  /** When the next tick is due. */
  deadline(): Instant {
    return (this.#start + this.#schedule.timeOf((this.#tick + 1) as Tick) - this.#frames.rounding) as Instant;
  }

  /** The network time reached at the last advance. After a snap backward it holds at the newest tick handed out. */
  position(): NetworkTime {
    return Math.max(this.#now - this.#start + this.#frames.rounding, this.#schedule.timeOf(this.#tick)) as NetworkTime;
  }

  /** How far the last advance went into the next tick, from 0 to 1. */
  alpha(): number {
    return Math.min(1, (this.position() - this.#schedule.timeOf(this.#tick)) / this.interval());
  }

  /** The length of the tick under way. */
  interval(): number {
    return this.#schedule.intervalAt((this.#tick + 1) as Tick);
  }

  /** Announces a change of rate. Network time goes on from where it was. */
  setSchedule(schedule: Schedule): void {
    this.#schedule = schedule;
  }

  /** Says that a tick ran at the given instant, and forgets any correction under way. The counters stay. */
  reset(tick: Tick, at: Instant): void {
    this.#tick = tick;
    this.#now = at;
    this.#steeredAt = at;
    this.#start = at - this.#schedule.timeOf(tick);
    this.#behind = 0;
    this.#speed = 1;
    this.#frames = new FrameSmoother();
  }

  stats(): PacerStats {
    const { server, rtt, jitter, bias } = this.#steering;
    const delay = this.#steered ? guess(this.#steering, 0) : 0;
    const tickAt = (ahead: number) =>
      (this.#steered ? this.#schedule.tickAt((server + ahead) as NetworkTime) : 0) as Tick;
    return {
      synchronised: this.#steered,
      rate: this.#schedule.rateAt((this.#tick + 1) as Tick),
      tick: this.#tick,
      targetTick: tickAt(this.#lead),
      serverTick: tickAt(0),
      tickError: this.#behind / this.interval(),
      lead: this.#lead,
      bias,
      interpolationTick: tickAt(-delay),
      interpolationDelay: delay,
      driftScale: 1 / this.#speed,
      alpha: this.alpha(),
      rtt,
      jitter,
      totalTicks: this.#total,
      droppedTicks: this.#dropped,
      snaps: this.#snaps,
    };
  }
}
