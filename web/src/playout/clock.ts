import type { Instant, NetworkTime } from "../clock/domains.ts";
import { clamp, nearest } from "../math.ts";
import { Forecast, recentTicks } from "./forecast.ts";
import { millis } from "./millis.ts";
import { candidateStep, gentleSlew, maxSkew, maxSlew, Plan } from "./plan.ts";
import { FrameTimer, fpsWindow } from "./timer.ts";
import type { Arrival, Frame, Options, Stats } from "./types.ts";

export type { Arrival, Frame, Options, Stats };

const defaultPrice = 20; // ms
const defaultDelay = 90; // ms
const badBeyond = 0.15; // a frame is bad if its speed is further than this from 1
// Frames count as having stopped, as in a hidden tab, once this many snapshots and this long pass without one.
const stoppedSnapshots = 8;
const stoppedFor = 250; // ms

const meanTransitMemory = 2000; // ms over which the mean transit is averaged
const minTransitMemory = 60_000; // ms over which the minimum transit is forgotten
// A transit this many ms below the minimum cannot come from the network, so the local clock must have stopped.
const clockJumpBeyond = 250;
// Once syncAfter snapshots in a row are over syncWithin ms from the mean transit, the mean starts again.
const syncWithin = 40;
const syncAfter = 10;
// How long after a quiet spell frames are not locked to ticks, in ms. Their phase drifts, and a quiet
// clock does not follow it, so a locked clock would wake out of phase.
const unlockedFor = 10_000;

const calmJitter = 1.5; // ms of jitter under which the clock corrects more gently
const easeOver = 60; // ms: the time constant at the end of catching up
const jumpBeyond = 50; // the least surplus delay, in ms, that is jumped and not played out
const replanAfter = 12; // the least ms between two plans, which bounds the work at high rates

/** The render clock of one client in one epoch; a new epoch takes a new one. */
export class Clock {
  #fixed: boolean;
  #badFrameCost: number; // the delay that is worth as much as all frames being bad: 100 times the price
  #fixedDelay: number; // zero for the default

  // A transit is an arrival's local time less its network time. It includes the unknown offset between the two clocks,
  // as does every delay here, so only differences between transits mean anything.
  #forecast = new Forecast();
  #meanTransit = 0;
  #minTransit = 0;
  #meanSpan = 0; // the time that meanTransit is averaged over so far
  #outOfSync = 0; // snapshots in a row that were far from meanTransit

  // What the snapshots have said.
  #started = false;
  #quiet = false;
  #newestTime = 0;
  #newest = 0; // newestTime, rounded
  #lastArrivalAt = 0; // of a snapshot or a heartbeat
  #interval = 0; // between ticks
  #snapshotInterval = 0; // between the snapshots that the server sends
  #skipped = 0;
  #rateChangeAt = 0; // the network time of an announced change of rate
  #nextInterval = 0; // the tick interval after it, or zero if none is announced
  #arrivalsSinceFrame = 0;
  #planStale = false; // something has arrived since the plan was made
  #unlockedUntil = 0; // frames are not locked to ticks before this network time

  // Where the clock aims, and where it is.
  #display = new FrameTimer();
  #plan = new Plan();
  #render = 0; // the moment that the last frame drew
  #time = 0;
  #rateSurplus = 0; // delay left over from a rise in the tick rate, which is played out and never jumped
  #resetDue = false;
  #holding = false; // a reset found the target in the past, so the clock stands still until the target catches up
  #starvedFor = 0; // the time lost since data ran out, or zero
  #heldFor = 0; // the part of that since the clock last moved
  #delayAtReset = 0;
  #counts = { waits: 0, longestWait: 0, totalWait: 0, resets: 0, badFrames: 0 };

  /** The clock starts with the first snapshot. A negative option counts as unset. */
  constructor({ price = 0, fixed = false, delay = 0 }: Options = {}) {
    this.#fixed = fixed || delay > 0;
    this.#badFrameCost = 100 * (price > 0 ? millis(price) : defaultPrice);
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
    const jumped = this.#absorbClockJump(transit);
    // The ticks after from had nothing to draw until this snapshot came.
    const from = jumped || first || this.#quiet ? stamp : Math.max(this.#newest, millis(unchangedUntil));
    const ticks = clamp(nearest((stamp - from) / interval), 1, recentTicks);
    this.#forecast.observe(transit, interval, ticks);
    this.#trackTransit(transit, ticks * interval);

    this.#rateSurplus += Math.max(0, this.#interval - interval);
    if (stamp > this.#rateChangeAt) this.#nextInterval = 0;
    if (this.#quiet || still) this.#unlockedUntil = stamp + unlockedFor;
    // The lesser of the last two counts, so that one skipped snapshot does not lengthen a fixed delay.
    this.#snapshotInterval = interval * (1 + Math.max(0, Math.min(skipped, this.#skipped)));
    this.#newestTime = a.time;
    this.#newest = stamp;
    this.#interval = interval;
    this.#lastArrivalAt = at;
    this.#quiet = still;
    this.#skipped = skipped;
    this.#started = true;
    this.#planStale = true;
    this.#arrivalsSinceFrame += 1;
  }

  /**
   * Tells the clock of a heartbeat in a quiet session. At about four a second, they let the clock follow skew, or a
   * laptop's sleep, while no snapshots come. They do not train the delay.
   */
  heartbeat(time: NetworkTime, at: Instant): void {
    const now = millis(at);
    if (!this.#quiet || time <= this.#newestTime || now <= this.#lastArrivalAt) return;
    const transit = now - millis(time);
    // The step is bounded by what skew could explain, so that jitter barely moves the clock.
    const most = 2 * maxSkew * Math.min(now - this.#lastArrivalAt, 1000);
    const jumped = this.#absorbClockJump(transit);
    if (!jumped) this.#shift(clamp((transit - this.#meanTransit) / 10, -most, most));
    this.#lastArrivalAt = now;
  }

  /** Tells the clock that the ticks after a network time come at another interval. It may be repeated. */
  announce(at: NetworkTime, interval: number): void {
    if (at < this.#newestTime) return;
    this.#rateChangeAt = millis(at);
    this.#nextInterval = millis(interval);
    this.#planStale = true;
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
    // The clock may not pass the newest snapshot, unless nothing changes after it.
    const limit = quiet ? Math.max(target, this.#render + 2 * step) : this.#newest;
    const reachable = Math.min(target, limit);
    const first = display.frames === 1;
    const before = first ? reachable : this.#render;

    const resumed = this.#arrivalsSinceFrame >= stoppedSnapshots && step >= stoppedFor;
    const slew = this.#slewLimit(target - before - step);
    let next = clamp(target, before + (1 - slew) * step, before + (1 + slew) * step);
    const reset =
      (this.#resetDue && !first) || resumed || reachable - next > this.#jumpThreshold(before, step) + this.#rateSurplus;
    let jumped = false;
    if (reset || this.#holding) {
      jumped = resumed || reachable > next;
      next = target;
      this.#holding = target < before;
    }
    const render = Math.max(before, Math.min(next, limit));
    const moved = render - before;
    this.#render = render;
    this.#rateSurplus = clamp(target - render, 0, this.#rateSurplus);
    this.#recordWait(!quiet && !this.#holding && next > limit, step, moved);
    if (reset) this.#counts.resets += 1;
    if (reset || first) this.#delayAtReset = display.now - reachable;
    this.#resetDue = false;
    this.#arrivalsSinceFrame = 0;

    const bad = moved < (1 - badBeyond) * step || moved > (1 + badBeyond) * step;
    if (bad) this.#counts.badFrames += 1;
    else this.#plan.recordFrame(moved, step);
    // The clock's own times are rounded. While it waits, it gives the snapshot's exact time, so that the view reaches it.
    const time = !quiet && render >= Math.min(this.#newest, this.#newestTime) ? this.#newestTime : render;
    this.#time = first ? time : Math.max(time, this.#time);
    return { time: this.#time as NetworkTime, elapsed: step, waited: this.#heldFor, jumped, resumed, quiet, bad };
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
      delay: frames && now - this.#render - this.#meanTransit,
      interpolating: frames > 0 && !this.#starvedFor,
      outOfSync: this.#outOfSync,
      frames,
      frameTime: display.lastStep,
      fps: display.fps(),
      fpsReady: frames > fpsWindow,
      stutters: display.stutters,
    };
  }

  /** Updates the minimum and the mean transit. The mean leaves out outliers, unless they keep coming. */
  #trackTransit(transit: number, elapsed: number): void {
    this.#minTransit = Math.min(
      transit,
      this.#minTransit + ((transit - this.#minTransit) * elapsed) / (elapsed + minTransitMemory),
    );
    if (Math.abs(transit - this.#meanTransit) <= syncWithin) {
      this.#outOfSync = 0;
      this.#meanSpan = Math.min(this.#meanSpan + elapsed, meanTransitMemory + elapsed);
      this.#meanTransit += ((transit - this.#meanTransit) * elapsed) / this.#meanSpan;
      return;
    }
    this.#outOfSync += 1;
    if (this.#outOfSync >= syncAfter) {
      this.#meanTransit = transit;
      this.#meanSpan = 0;
      this.#outOfSync = 0;
      this.#resetDue ||= this.#fixed;
    }
  }

  /**
   * Reports whether a transit shows that the local clock has stood still, as in a laptop's sleep. If so, it shifts what
   * is known of the link to the new offset between the clocks.
   */
  #absorbClockJump(transit: number): boolean {
    if (transit >= this.#minTransit - clockJumpBeyond) return false;
    this.#shift(transit - this.#forecast.level);
    this.#meanTransit = transit;
    this.#minTransit = transit;
    return true;
  }

  /** Adds a change in the offset between the clocks to every stored transit. */
  #shift(by: number): void {
    this.#meanTransit += by;
    this.#minTransit += by;
    this.#plan.toleratedWait += by;
    this.#forecast.shift(by);
  }

  /** The moment that this frame should draw. */
  #target(): number {
    const display = this.#display;
    // A longer tick interval needs more delay. The clock starts to add it twice as early as slewing to it would take.
    const grows = this.#nextInterval - this.#interval;
    const early = grows > 0 && this.#rateChangeAt - this.#render < (2 * grows) / maxSlew;
    const interval = early ? this.#nextInterval : this.#interval;
    if (this.#fixed) {
      const delay =
        this.#fixedDelay > 0
          ? this.#fixedDelay
          : Math.max(defaultDelay, 1.5 * Math.max(interval, this.#snapshotInterval));
      return display.now - this.#meanTransit - delay;
    }
    if (this.#planStale && (display.frames === 1 || display.now - this.#plan.madeAt >= replanAfter)) {
      const mayLock = this.#newest >= this.#unlockedUntil && !early;
      this.#plan.choose(this.#forecast, display, this.#newest, this.#interval, this.#badFrameCost, mayLock);
      this.#planStale = false;
    }
    return this.#plan.target(display, this.#newest, interval);
  }

  /**
   * Returns the surplus delay past which one bad frame is cheaper than playing it out. Playing out s takes s ÷ (maxSlew
   * × step) frames, which are late by s ÷ 2 on average.
   */
  #jumpThreshold(render: number, step: number): number {
    // Once the delay alone costs more than a bad frame does, jumping is always cheaper.
    if (this.#fixed || this.#display.now - render - this.#minTransit > this.#badFrameCost) return jumpBeyond;
    return Math.max(jumpBeyond, Math.sqrt(2 * maxSlew * Math.min(step, stoppedFor) * this.#badFrameCost));
  }

  /** How far the speed may be from 1 in a frame that would otherwise end this far behind the target. */
  #slewLimit(behind: number): number {
    // A change of speed shows most on a steady link, so there an error of one step is corrected gently.
    const calm =
      !this.#nextInterval &&
      this.#plan.runAhead <= 1 &&
      Math.abs(behind) < 1.2 * Math.max(this.#plan.grid, candidateStep);
    const slew = calm ? (maxSlew * this.#forecast.jitter) / calmJitter : maxSlew;
    // Catching up eases out, so that one slow frame is not followed by a fast one.
    return clamp(behind > 0 ? Math.min(slew, behind / easeOver) : slew, gentleSlew, maxSlew);
  }

  /**
   * Counts the time that a frame lost because the newest snapshot limited it. A frame that still ran within the clock's
   * range of speeds does not count as a wait.
   */
  #recordWait(limited: boolean, step: number, moved: number): void {
    const lost = step - moved;
    const counts = this.#counts;
    if (!limited || (lost <= maxSlew * step && (moved > 0 || !this.#starvedFor))) {
      this.#starvedFor = 0;
      this.#heldFor = 0;
      return;
    }
    if (!this.#starvedFor) counts.waits += 1;
    this.#heldFor = moved > 0 ? lost : this.#heldFor + lost;
    this.#starvedFor += lost;
    counts.totalWait += lost;
    counts.longestWait = Math.max(counts.longestWait, this.#starvedFor);
  }
}
