import type { Meter, Sample } from "./meter.ts";
import { minStall, stallsSince } from "./stalls.ts";
import { settled } from "./trace.ts";

/** How far back live readings look. */
export const liveWindow = 10_000;

/** Sums up a stretch of time. */
export interface Readings {
  /** Those that were answered. Without one, the round trips are unknown. */
  pings: number;
  /** The median round trip. */
  rtt: number;
  leastRtt: number;
  /** How much longer than the fastest packet the slowest twentieth took, in the worse direction. */
  jitter: number;
  /** A share of packets. */
  lossUp: number;
  lossDown: number;
  /** How long after their time the slowest twentieth of the ticks were sent, or the longest stall. */
  serverLag: number;
  tickInterval: number;
  /** The median frame time. */
  frame: number;
  /** A tenth of the time went on frames this long or longer. */
  slowFrame: number;
  /** How long nothing has come from the server. */
  silence: number;
}

const sorted = (values: number[]) => values.sort((a, b) => a - b);
const column = (list: Sample[], of: "trip" | "lag" | "delay") =>
  sorted(list.filter((s) => s.arrived).map((s) => s[of]));
const quantile = (values: number[], q: number) => values[Math.floor(q * values.length)] ?? 0;
const share = (n: number, of: number) => n / Math.max(of, 1);

function spread(list: Sample[]): number {
  const delays = column(list, "delay");
  return quantile(delays, 0.95) - quantile(delays, 0);
}

/** Weighs frames by their length, since one long hitch among many quick frames is what a player notices. */
function slowTenth(frames: number[]): number {
  const total = frames.reduce((a, b) => a + b, 0);
  let sum = 0;
  for (const length of frames) {
    sum += length;
    if (sum >= 0.9 * total) return length;
  }
  return 0;
}

/** Sums up what happened between two times. */
export function read(m: Meter, since: number, now: number, tickInterval: number): Readings {
  const [ups, downs] = settled(m, since);
  const trips = column(ups, "trip");
  const lags = column(downs, "lag");
  const frames = sorted(m.frames.filter((f) => f.at >= since).map((f) => f.length));
  // A server that stops sends too few snapshots to move a quantile. Its silence shows for how long, as do any pings
  // that it held.
  const stalls = stallsSince(m, since).map(({ start, end }) => end - start);
  const stopped = (column(ups, "lag").at(-1) ?? 0) - tickInterval;
  return {
    pings: trips.length,
    rtt: quantile(trips, 0.5),
    leastRtt: quantile(trips, 0),
    jitter: Math.max(spread(ups), spread(downs)),
    lossUp: share(ups.length - trips.length, ups.length),
    lossDown: share(downs.length - lags.length, downs.length),
    serverLag: Math.max(quantile(lags, 0.95), stopped > minStall ? stopped : 0, ...stalls),
    tickInterval,
    frame: quantile(frames, 0.5),
    slowFrame: slowTenth(frames),
    silence: m.heardAt && now - m.heardAt,
  };
}
