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
  /** The longest wait that the most exposed frame can bear. */
  allowance = 0;
  /** Not zero while frames keep step with ticks. Frames then draw only whole multiples of it from a tick. */
  grid = 0;
  /** How many steps of the grid are nearly always in hand. */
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
    // A display near the limits must not slip in and out.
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

    // The frames of one tick can bear waits a step apart. A rung up, one of them leaves the lowest rung and one
    // joins above the highest.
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
    // On a steady link the risk rises like a cliff, and noise must not carry the clock to and fro over its edge.
    if (best < current && first + best * step < link.level + 2 * margin) best++;

    this.lead = 0;
    while (locked && this.lead < best && risk(best - this.lead - 1) < leadRisk * (1 - this.#unrest)) this.lead++;
    this.allowance = first + best * step;
    this.grid = locked ? grid : 0;
    this.at = display.now;
  }

  /** The moment that the display's current frame should draw. */
  target(display: Cadence, newest: number, interval: number): number {
    if (!this.grid) return display.now - this.allowance - interval;
    // A frame that draws a tick's very moment needs nothing newer, which saves one step of the grid. Each step in
    // hand is a frame in which to brake, so the clock can run ahead by what braking wins back.
    const inHand = Math.floor((newest - display.beat + this.allowance + interval) / this.grid - 0.5);
    return newest - this.grid * (inHand - maxSlew * clamp(inHand, 0, this.lead));
  }

  /** Records a good frame. */
  moved(by: number, step: number): void {
    this.#unrest += (Math.abs(by - step) / wobbleBudget - this.#unrest * step) / (step + wobbleMemory);
  }
}
