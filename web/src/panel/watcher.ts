import type { Client } from "../client.ts";
import type { Game } from "../game/types.ts";
import { keep, Meter } from "../probe/meter.ts";
import type { ClientStats } from "../stats.ts";

const maxDeadlines = 1024;
const deadlineSpacing = 40;
/** Rates are averaged over this many refreshes. */
const rateWindow = 8;

/** Bytes a second. */
export type Rates = [bytesIn: number, bytesOut: number];

/** Feeds a meter from a client and its page. */
export class Watcher<G extends Game = Game> {
  readonly meter = new Meter();
  /** How soon after its tick a snapshot had to be here, for the render clock not to wait for it. */
  readonly deadlines: { at: number; within: number }[] = [];
  readonly stop: () => void;
  #totals: { at: number; bytesIn: number; bytesOut: number }[] = [];

  constructor(client: Client<G>) {
    const { meter, deadlines } = this;
    const untap = client.addTap({
      updating: (now, envelope, clock) => meter.updating(now, envelope, clock),
      received: (now, envelope, clock) => meter.received(now, envelope, clock),
    });
    // The page's own frames are timed, since a game may run the client's at any rate that it likes.
    let drawn: number | undefined;
    const frame = (at: number) => {
      request = requestAnimationFrame(frame);
      if (drawn !== undefined) meter.frame(at, at - drawn);
      drawn = at;
      if (at - (deadlines.at(-1)?.at ?? 0) < deadlineSpacing || !client.synchronised) return;
      const { viewDelay, tickInterval } = client.stats();
      keep(deadlines, maxDeadlines, { at, within: viewDelay - tickInterval });
    };
    let request = requestAnimationFrame(frame);
    // A hidden tab has no frames, which is not a slow one.
    const forget = () => {
      drawn = undefined;
    };
    document.addEventListener("visibilitychange", forget);
    this.stop = () => {
      untap();
      cancelAnimationFrame(request);
      document.removeEventListener("visibilitychange", forget);
    };
  }

  /** Notes the counters, and gives their recent rates. */
  rates(at: number, { bytesIn, bytesOut }: ClientStats): Rates {
    this.#totals = [...this.#totals.slice(-rateWindow), { at, bytesIn, bytesOut }];
    const [first] = this.#totals;
    const seconds = Math.max(at - first.at, 1) / 1000;
    return [(bytesIn - first.bytesIn) / seconds, (bytesOut - first.bytesOut) / seconds];
  }
}
