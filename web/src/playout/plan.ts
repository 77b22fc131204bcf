import { clamp, nearest } from "../math.ts";
import { candidates, type Forecast } from "./forecast.ts";
import type { FrameTimer } from "./timer.ts";

export const maxSlew = 0.1; // the furthest that the clock's speed goes from 1
export const gentleSlew = 0.02; // the same, for a small correction on a steady link
export const maxSkew = 0.0005; // the fastest that the two clocks drift apart
export const candidateStep = 5; // ms between the delays tried, unless frames are locked to ticks

const hysteresis = 1.5; // ms of cost that a change of delay must save, while the clock's speed is steady

// The greatest chance of having to slow down at which a steady clock still runs ahead.
const maxRunAheadRisk = 0.3;

// As the mean distance of the clock's speed from 1 nears speedErrorBudget, the hysteresis grows to ten times.
const speedErrorBudget = 0.04;
const speedErrorMemory = 5000; // ms over which that mean is taken

const lockDrift = 0.0025; // the most that a locked display may drift against the ticks, as a share of a frame
const lockAfter = 60; // how many frames the display's period must be fitted to before it is locked

/**
 * The delay that costs least at the game's price.
 *
 * It is found by a linear search over evenly spaced candidates. The cost of each is its delay, plus the price of the
 * bad frames that the forecast predicts for it. The current delay is favoured, since each change shows as a change of
 * speed. If the tick interval is close to a whole number of frames, or the reverse, frames are locked to ticks, and the
 * only candidates are those that put a frame exactly on a tick. Times are in ms.
 */
export class Plan {
  /**
   * The longest that a snapshot may take without any frame running out of data. Like a transit, it includes the offset
   * between the clocks.
   */
  toleratedWait = 0;
  /** Zero unless frames are locked to ticks. Then it is the spacing on which both fall. */
  grid = 0;
  /** How many steps of the grid are nearly always buffered. See {@link Plan.target}. */
  runAhead = 0;
  madeAt = 0;
  /** The clock's recent speed error, as a share of speedErrorBudget. */
  #budgetUsed = 0;

  /**
   * Picks the candidate with the least cost: its delay, plus badFrameCost times the share of frames that will find no
   * data.
   */
  choose(
    waits: Forecast,
    display: FrameTimer,
    newest: number,
    interval: number,
    badFrameCost: number,
    mayLock: boolean,
  ): void {
    const { period, jitter } = display;
    const grid = interval / Math.max(1, nearest(interval / period));
    const drift = period - grid * nearest(period / grid);
    // The limits are wider once locked, so that a display near them does not keep locking and unlocking.
    const slack = this.grid > 0 ? 1.5 : 1;
    const locked =
      mayLock &&
      display.fittedFrames >= lockAfter &&
      period > 0 &&
      grid > candidateStep &&
      Math.abs(drift) <= slack * lockDrift * period &&
      jitter <= (slack * grid) / 20;

    // The candidates are step apart, and one of them is the anchor.
    const step = locked ? grid : candidateStep;
    const anchor = locked ? display.fittedTime - newest : this.toleratedWait;
    // The margin is for what the forecast cannot see: the timer's rounding, and skew until the next snapshot.
    let margin = 0.05 + Math.min(3 * jitter, 1) + 2 * maxSkew * interval;
    // If frames drift earlier, the delay must grow by a whole step now and then. This leaves time to slew there.
    if (locked) margin += Math.max(0, maxSkew * period - drift) * (1 / gentleSlew + interval / grid);
    const first = anchor - step * Math.floor((anchor - margin - waits.minRecentWait(interval)) / step);
    const risk = waits.tabulate(first - margin, step, interval);

    // The frames of one tick tolerate waits that are a step apart, so they span this many candidates. Going up one
    // candidate drops the lowest of those and adds one above the highest, which lets the cost be a running sum.
    const frames = Math.max(1, nearest(interval / step));
    const current = nearest((this.toleratedWait - first) / step);
    let best = 0;
    let leastCost = Infinity;
    let cost = 0; // relative to the first candidate's
    for (let i = 0; i < candidates; i++) {
      const total = i === current ? cost : cost + hysteresis / Math.max(0.1, 1 - this.#budgetUsed);
      if (total < leastCost) {
        best = i;
        leastCost = total;
      }
      // Even with no risk left at all, no longer delay could cost less than the best.
      if (cost - badFrameCost * risk(i) > leastCost) break;
      cost += step - (badFrameCost * (risk(i) - risk(i + frames))) / frames;
    }
    // On a steady link the risk jumps from none to certain just below the usual transit. The delay is not lowered to
    // that edge, or noise would keep moving it back and forth.
    if (best < current && first + best * step < waits.level + 2 * margin) best += 1;

    this.runAhead = 0;
    while (
      locked &&
      this.runAhead < best &&
      risk(best - this.runAhead - 1) < maxRunAheadRisk * (1 - this.#budgetUsed)
    ) {
      this.runAhead += 1;
    }
    this.toleratedWait = first + best * step;
    this.grid = locked ? grid : 0;
    this.madeAt = display.now;
  }

  /** The moment that the display's current frame should draw. */
  target(display: FrameTimer, newest: number, interval: number): number {
    if (!this.grid) return display.now - this.toleratedWait - interval;
    // A frame that draws a tick's exact time needs no newer snapshot, which saves one step of the grid. Each buffered
    // step is also a frame in which the clock could slow down by maxSlew, so it runs ahead by that much for each.
    const buffered = Math.floor((newest - display.fittedTime + this.toleratedWait + interval) / this.grid - 0.5);
    return newest - this.grid * (buffered - maxSlew * clamp(buffered, 0, this.runAhead));
  }

  /** Adds a good frame, in which the clock moved by some ms in a step of real time, to the speed error. */
  recordFrame(by: number, step: number): void {
    this.#budgetUsed += (Math.abs(by - step) / speedErrorBudget - this.#budgetUsed * step) / (step + speedErrorMemory);
  }
}
