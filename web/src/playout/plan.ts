import { clamp, nearest } from "../math.ts";
import type { Cadence } from "./cadence.ts";
import { type Forecast, rungs } from "./forecast.ts";

export const maxSlew = 0.1; // of real time
export const gentleSlew = 0.02; // of real time
export const maxSkew = 0.0005; // between the two clocks
export const rungStep = 5; // ms between the delays tried, unless the display sets it

const reluctance = 1.5; // ms that a change of delay must save, on a calm clock
const leadRisk = 0.3; // the greatest chance of having to brake at which a calm clock runs ahead of the grid
const wobbleBudget = 0.04; // mean distance of the speed from 1 at which the clock is at its most reluctant
const wobbleMemory = 5000; // ms
const lockDrift = 0.0025; // of a frame: the most that the display may drift against the ticks
const lockAfter = 60; // frames on the beat

/** The delay that costs least at the game's price. */
export class Plan {
  /** The longest transit that a snapshot can have without any frame running out of data. */
  allowance = 0;
  /** Not zero while frames keep step with ticks. Frames then draw only whole multiples of it from a tick. */
  grid = 0;
  /** How many steps of the grid are nearly always buffered beyond the render time. */
  lead = 0;
  /** When it was made. */
  at = 0;
  /** The share of the wobble budget that the clock has lately used. */
  #unrest = 0;

  /** Minimises the delay plus the penalty times the share of frames that will find no data. */
  choose(link: Forecast, display: Cadence, newest: number, interval: number, penalty: number, mayLock: boolean): void {
    const { period, jitter } = display;
    const grid = interval / Math.max(1, nearest(interval / period));
    const drift = period - grid * nearest(period / grid);
    // Hysteresis keeps a display near the limits from locking and unlocking by turns.
    const slack = this.grid > 0 ? 1.5 : 1;
    const locked =
      mayLock &&
      display.fitted >= lockAfter &&
      period > 0 &&
      grid > rungStep &&
      Math.abs(drift) <= slack * lockDrift * period &&
      jitter <= (slack * grid) / 20;

    const step = locked ? grid : rungStep;
    const anchor = locked ? display.beat - newest : this.allowance;
    // The margin is for what the forecast cannot see: the timer's rounding, and skew until the next snapshot.
    let margin = 0.05 + Math.min(3 * jitter, 1) + 2 * maxSkew * interval;
    // If frames creep earlier, the clock must have eased back a whole step before one of them is too early.
    if (locked) margin += Math.max(0, maxSkew * period - drift) * (1 / gentleSlew + interval / grid);
    const first = anchor - step * Math.floor((anchor - margin - link.least(interval)) / step);
    const risk = link.tally(first - margin, step, interval);

    // A rung is one candidate delay. The frames within one tick tolerate waits that are one step apart, so going up a
    // rung removes the risk of the lowest of those and adds that of a new highest.
    const frames = Math.max(1, nearest(interval / step));
    const current = nearest((this.allowance - first) / step);
    let best = 0;
    for (let i = 0, least = Infinity, cost = 0; i < rungs; i++) {
      const total = i === current ? cost : cost + reluctance / Math.max(0.1, 1 - this.#unrest);
      if (total < least) {
        best = i;
        least = total;
      }
      if (cost - penalty * risk(i) > least) break;
      cost += step - (penalty * (risk(i) - risk(i + frames))) / frames;
    }
    // On a steady link the risk rises steeply at one delay. This hysteresis keeps noise from moving the clock across it.
    if (best < current && first + best * step < link.level + 2 * margin) best += 1;

    this.lead = 0;
    while (locked && this.lead < best && risk(best - this.lead - 1) < leadRisk * (1 - this.#unrest)) this.lead += 1;
    this.allowance = first + best * step;
    this.grid = locked ? grid : 0;
    this.at = display.now;
  }

  /** The moment that the display's current frame should draw. */
  target(display: Cadence, newest: number, interval: number): number {
    if (!this.grid) return display.now - this.allowance - interval;
    // A frame that draws exactly a tick's time needs no newer snapshot, which saves one step of the grid. Each buffered
    // step is a frame in which the clock could slow down, so it may run ahead by what slowing down would win back.
    const buffered = Math.floor((newest - display.beat + this.allowance + interval) / this.grid - 0.5);
    return newest - this.grid * (buffered - maxSlew * clamp(buffered, 0, this.lead));
  }

  /** Records a good frame. */
  moved(by: number, step: number): void {
    this.#unrest += (Math.abs(by - step) / wobbleBudget - this.#unrest * step) / (step + wobbleMemory);
  }
}
