import type { NetworkTime, Tick } from "./domains.ts";

/**
 * Says that `tick` fell `ms` milliseconds and `ns` nanoseconds into the zone's run, and that the ticks after it come
 * `rate` times a second. The two parts are whole numbers, kept apart because one float cannot hold months of
 * nanoseconds.
 */
export interface Pace {
  readonly tick: Tick;
  readonly ms: number;
  readonly ns: number;
  readonly rate: number;
}

/** Converts between ticks and network time. */
export class Schedule {
  /** Holds up to and including `after.tick`. */
  readonly before: Pace;
  /** Absent without a change of rate. */
  readonly after: Pace | undefined;

  constructor(before: Pace, after?: Pace) {
    this.before = before;
    this.after = after;
  }

  /** Whether the time of a tick is known. The rates before `before` are forgotten. */
  covers(tick: Tick): boolean {
    return tick >= this.before.tick;
  }

  /** The rate of the interval that ends with a tick. */
  rateAt(tick: Tick): number {
    return this.#paceOf(tick).rate;
  }

  /** The milliseconds, to the nanosecond below, of the interval that ends with a tick. */
  intervalAt(tick: Tick): number {
    return Math.floor(1e9 / this.rateAt(tick)) / 1e6;
  }

  /** The network time of a tick. Rounding never adds up. */
  timeOf(tick: Tick): NetworkTime {
    return this.#time(tick, (ms) => ms) as NetworkTime;
  }

  /** The network time of a tick, rounded down to whole milliseconds exactly as in Go: a step function's `now`. */
  millisOf(tick: Tick): number {
    return this.#time(tick, Math.floor);
  }

  /** The newest tick whose time is `time` or earlier. */
  tickAt(time: NetworkTime): Tick {
    const pace = this.after && time >= this.after.ms + this.after.ns / 1e6 ? this.after : this.before;
    // The division is good to within a tick; timeOf has the last word.
    let tick = pace.tick + Math.floor(((time - pace.ms - pace.ns / 1e6) * pace.rate) / 1000) + 1;
    for (let i = 0; i < 2 && this.timeOf(tick as Tick) > time; i++) tick -= 1;
    return Math.max(0, tick) as Tick;
  }

  // Whole seconds are split off first, so that every product is an exact integer.
  #time(tick: Tick, round: (ms: number) => number): number {
    const { tick: origin, ms, ns, rate } = this.#paceOf(tick);
    const seconds = Math.trunc((tick - origin) / rate);
    const rest = Math.trunc((((tick - origin) % rate) * 1e9) / rate);
    return Math.max(0, ms + seconds * 1000 + round((ns + rest) / 1e6));
  }

  #paceOf(tick: Tick): Pace {
    return this.after && tick > this.after.tick ? this.after : this.before;
  }
}

/** The schedule of a zone that starts at `rate` ticks a second. */
export function newSchedule(rate: number): Schedule {
  return new Schedule({ tick: 0 as Tick, ms: 0, ns: 0, rate });
}
