import type { Instant, NetworkTime } from "../clock/domains.ts";
import { clamp, nearest } from "../math.ts";
import { Cadence, fpsWindow } from "./cadence.ts";
import { Forecast, recentTicks } from "./forecast.ts";
import { millis } from "./millis.ts";
import { gentleSlew, maxSkew, maxSlew, Plan, rungStep } from "./plan.ts";
import type { Arrival, Frame, Options, Stats } from "./types.ts";

export type { Arrival, Frame, Options, Stats };

const defaultPrice = 20; // ms
const defaultDelay = 90; // ms
const badBeyond = 0.15; // of real time
// Frames have stopped once both of these pass without one.
const stoppedSnapshots = 8;
const stoppedFor = 250; // ms

const usualMemory = 2000; // ms over which the usual transit is averaged
const floorMemory = 60_000; // ms over which the least transit is forgotten
const leapBeyond = 250; // ms below the least transit that no network explains
const syncWithin = 40; // ms
const syncAfter = 10; // snapshots
const looseFor = 10_000; // ms after a quiet spell in which frames are not kept in step with ticks

const calmSwing = 1.5; // ms of jitter under which the clock corrects more gently
const easeOver = 60; // ms: the time constant at the end of catching up
const jumpBeyond = 50; // ms
const replanAfter = 12; // ms, which bounds the work at high rates

/** The render clock of one client in one epoch; a new epoch takes a new one. */
export class Clock {
  #fixed: boolean;
  #penalty: number;
  #fixedDelay: number;

  // A transit is an arrival's local time less its network time. It holds the unknown offset between the two clocks,
  // as does every delay here, so only differences between them mean anything.
  #forecast = new Forecast();
  #usualTransit = 0;
  #leastTransit = 0;
  #averaged = 0;
  #outOfSync = 0;
  #started = false;
  #quiet = false;
  #newestTime = 0;
  #newest = 0;
  #heardAt = 0;
  #interval = 0;
  #spacing = 0;
  #skipped = 0;
  #changeAt = 0;
  #nextInterval = 0;
  #arrivalsSinceFrame = 0;
  #planIsStale = false;
  #looseUntil = 0;

  #display = new Cadence();
  #plan = new Plan();
  #render = 0;
  #time = 0;
  /** The delay that a faster tick rate has made unnecessary. The clock sheds it by running fast, and never by a jump. */
  #spare = 0;
  #resetDue = false;
  #holding = false;
  #waiting = 0;
  #waited = 0;
  #delayAtReset = 0;
  #counts = { waits: 0, longestWait: 0, totalWait: 0, resets: 0, badFrames: 0 };

  /** The clock starts with the first snapshot. A negative option counts as unset. */
  constructor({ price = 0, fixed = false, delay = 0 }: Options = {}) {
    this.#fixed = fixed || delay > 0;
    this.#penalty = 100 * (price > 0 ? millis(price) : defaultPrice);
    this.#fixedDelay = millis(delay);
  }

  /** Tells the clock of a snapshot. */
  arrive(a: Arrival): void {
    const { skipped = 0, still = false, unchangedUntil = 0 } = a;
    const first = !this.#started;
    if (!first && a.time <= this.#newestTime) return;
    const stamp = millis(a.time);
    const at = millis(a.at);
    const transit = at - stamp;
    const interval = Math.max(millis(a.interval), 1);
    if (first) this.#shift(transit);
    const leapt = this.#leap(transit);
    const from = leapt || first || this.#quiet ? stamp : Math.max(this.#newest, millis(unchangedUntil));
    // Each tick of a gap waited for this snapshot.
    const ticks = clamp(nearest((stamp - from) / interval), 1, recentTicks);
    this.#forecast.observe(transit, interval, ticks);
    this.#track(transit, ticks * interval);

    this.#spare += Math.max(0, this.#interval - interval);
    if (stamp > this.#changeAt) this.#nextInterval = 0;
    if (this.#quiet || still) this.#looseUntil = stamp + looseFor;
    this.#spacing = interval * (1 + Math.max(0, Math.min(skipped, this.#skipped)));
    this.#newestTime = a.time;
    this.#newest = stamp;
    this.#interval = interval;
    this.#heardAt = at;
    this.#quiet = still;
    this.#skipped = skipped;
    this.#started = true;
    this.#planIsStale = true;
    this.#arrivalsSinceFrame += 1;
  }

  /**
   * Tells the clock of a heartbeat in a quiet session. At about four a second, they let the clock follow skew, or a
   * laptop's sleep, while no snapshots come. They do not train the delay.
   */
  heartbeat(time: NetworkTime, at: Instant): void {
    const now = millis(at);
    if (!this.#quiet || time <= this.#newestTime || now <= this.#heardAt) return;
    const transit = now - millis(time);
    const most = 2 * maxSkew * Math.min(now - this.#heardAt, 1000);
    const leapt = this.#leap(transit);
    if (!leapt) this.#shift(clamp((transit - this.#usualTransit) / 10, -most, most));
    this.#heardAt = now;
  }

  /** Tells the clock that the ticks after a network time come at another interval. It may be repeated. */
  announce(at: NetworkTime, interval: number): void {
    if (at < this.#newestTime) return;
    this.#changeAt = millis(at);
    this.#nextInterval = millis(interval);
    this.#planIsStale = true;
  }

  /** Sends the clock to where it should be, at the next frame. If that is behind it, it holds until then. */
  reset(): void {
    this.#resetDue = true;
  }

  /** Moves the clock to the frame that begins now. Call it once a frame. Undefined before the first snapshot. */
  advance(now: Instant): Frame | undefined {
    if (!this.#started) return;
    const display = this.#display;
    const quiet = this.#quiet;
    const step = display.advance(millis(now));
    const target = this.#target();
    const limit = quiet ? Math.max(target, this.#render + 2 * step) : this.#newest;
    const reachable = Math.min(target, limit);
    const first = display.frames === 1;
    const before = first ? reachable : this.#render;

    const resumed = this.#arrivalsSinceFrame >= stoppedSnapshots && step >= stoppedFor;
    const slew = this.#slew(target - before - step);
    let next = clamp(target, before + (1 - slew) * step, before + (1 + slew) * step);
    // When the clock is over `surplus` behind, one jump costs less than the delay while it catches up.
    const eager = this.#fixed || display.now - before - this.#leastTransit > this.#penalty;
    const surplus = Math.max(
      jumpBeyond,
      eager ? 0 : Math.sqrt(2 * maxSlew * Math.min(step, stoppedFor) * this.#penalty),
    );
    const reset = (this.#resetDue && !first) || resumed || reachable - next > surplus + this.#spare;
    let jumped = false;
    if (reset || this.#holding) {
      jumped = resumed || reachable > next;
      next = target;
      this.#holding = target < before;
    }
    const render = Math.max(before, Math.min(next, limit));
    const moved = render - before;
    this.#render = render;
    this.#spare = clamp(target - render, 0, this.#spare);
    this.#wait(!quiet && !this.#holding && next > limit, step, moved);
    if (reset) this.#counts.resets += 1;
    if (reset || first) this.#delayAtReset = display.now - reachable;
    this.#resetDue = false;
    this.#arrivalsSinceFrame = 0;

    const bad = moved < (1 - badBeyond) * step || moved > (1 + badBeyond) * step;
    if (bad) this.#counts.badFrames += 1;
    else this.#plan.moved(moved, step);
    // The clock's own times are rounded. While it waits, it gives the snapshot's exact time, so that the view reaches it.
    const time = !quiet && render >= Math.min(this.#newest, this.#newestTime) ? this.#newestTime : render;
    this.#time = first ? time : Math.max(time, this.#time);
    return { time: this.#time as NetworkTime, elapsed: step, waited: this.#waited, jumped, resumed, quiet, bad };
  }

  /** The clock's readings. */
  stats(): Stats {
    const display = this.#display;
    const { frames, now } = display;
    const local = now - this.#delayAtReset;
    return {
      ...this.#counts,
      renderTime: this.#time as NetworkTime,
      localRenderTime: local as NetworkTime,
      adjustment: this.#time - local,
      delay: frames && now - this.#render - this.#usualTransit,
      interpolating: frames > 0 && !this.#waiting,
      outOfSync: this.#outOfSync,
      frames,
      frameTime: display.last,
      fps: display.fps(),
      fpsReady: frames > fpsWindow,
      stutters: display.stutters,
    };
  }

  /** Follows the usual and the least transit. */
  #track(transit: number, elapsed: number): void {
    this.#leastTransit = Math.min(
      transit,
      this.#leastTransit + ((transit - this.#leastTransit) * elapsed) / (elapsed + floorMemory),
    );
    if (Math.abs(transit - this.#usualTransit) <= syncWithin) {
      this.#outOfSync = 0;
      this.#averaged = Math.min(this.#averaged + elapsed, usualMemory + elapsed);
      this.#usualTransit += ((transit - this.#usualTransit) * elapsed) / this.#averaged;
      return;
    }
    this.#outOfSync += 1;
    if (this.#outOfSync >= syncAfter) {
      this.#usualTransit = transit;
      this.#averaged = 0;
      this.#outOfSync = 0;
      this.#resetDue ||= this.#fixed;
    }
  }

  /** Notices that the local clock has stood still, and carries what is known of the link over to the new offset. */
  #leap(transit: number): boolean {
    if (transit >= this.#leastTransit - leapBeyond) return false;
    this.#shift(transit - this.#forecast.level);
    this.#usualTransit = transit;
    this.#leastTransit = transit;
    return true;
  }

  #shift(by: number): void {
    this.#usualTransit += by;
    this.#leastTransit += by;
    this.#plan.allowance += by;
    this.#forecast.shift(by);
  }

  /** The moment that this frame should draw. */
  #target(): number {
    const display = this.#display;
    // A longer interval is taken up ahead of time, with twice the notice that slewing needs.
    const grows = this.#nextInterval - this.#interval;
    const early = grows > 0 && this.#changeAt - this.#render < (2 * grows) / maxSlew;
    const interval = early ? this.#nextInterval : this.#interval;
    if (this.#fixed) {
      const delay =
        this.#fixedDelay > 0 ? this.#fixedDelay : Math.max(defaultDelay, 1.5 * Math.max(interval, this.#spacing));
      return display.now - this.#usualTransit - delay;
    }
    if (this.#planIsStale && (display.frames === 1 || display.now - this.#plan.at >= replanAfter)) {
      const mayLock = this.#newest >= this.#looseUntil && !early;
      this.#plan.choose(this.#forecast, display, this.#newest, this.#interval, this.#penalty, mayLock);
      this.#planIsStale = false;
    }
    return this.#plan.target(display, this.#newest, interval);
  }

  /** How far the speed may be from 1 in a frame that would otherwise end this far behind the target. */
  #slew(behind: number): number {
    // On a steady link a change of speed would be noticed, so a small error is corrected gently.
    const calm =
      !this.#nextInterval && this.#plan.lead <= 1 && Math.abs(behind) < 1.2 * Math.max(this.#plan.grid, rungStep);
    const slew = calm ? (maxSlew * this.#forecast.swing) / calmSwing : maxSlew;
    // Catching up slows as the error shrinks, so that one slow frame is not followed by one fast one.
    return clamp(behind > 0 ? Math.min(slew, behind / easeOver) : slew, gentleSlew, maxSlew);
  }

  /** Accounts for a frame that the newest snapshot may have cut short. */
  #wait(cut: boolean, step: number, moved: number): void {
    const lost = step - moved;
    const counts = this.#counts;
    // A frame that still ran within the clock's range of speeds does not count as a wait.
    if (!cut || (lost <= maxSlew * step && (moved > 0 || !this.#waiting))) {
      this.#waiting = 0;
      this.#waited = 0;
      return;
    }
    if (!this.#waiting) counts.waits += 1;
    this.#waited = moved > 0 ? lost : this.#waited + lost;
    this.#waiting += lost;
    counts.totalWait += lost;
    counts.longestWait = Math.max(counts.longestWait, this.#waiting);
  }
}
