import type { Body } from "./body.ts";
import type { Timeline } from "./timeline.ts";

/** The time constant with which a correction fades from the screen. */
const smoothing = 80;
/** A change of tick rate moves the poses in time. That is played out over this many times its own length. */
const rateChangeStretch = 10;

/** Poses each body one tick behind the pacer, between its last two states, so that it moves steadily at any frame rate. */
export class Smoother {
  /** How far behind the pacer the last frame drew. */
  #lag = 0;
  /** The time constant with which offsets fade at present. */
  #fadeTime = 0;

  place(bodies: Body[], elapsed: number, { tick, interval: lag, intoTick, schedule }: Timeline): void {
    const oldLag = this.#lag || lag;
    this.#lag = lag;
    this.#fadeTime = Math.max(this.#fadeTime - elapsed, rateChangeStretch * Math.abs(lag - oldLag), smoothing);
    const keep = this.#fadeTime / (this.#fadeTime + elapsed);
    const shareBack = (by: number) => (by - intoTick) / schedule.intervalAt(tick);
    for (const body of bodies) {
      // A body that has stopped short of the pacer is drawn where it stopped.
      if (body.tick === tick) body.place(shareBack(lag), shareBack(oldLag), keep);
      else body.place(0, 0, keep);
    }
  }
}
