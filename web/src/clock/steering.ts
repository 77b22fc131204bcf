import type { NetworkTime } from "./domains.ts";

const minJitterMargin = 2;
const maxJitterMargin = 200;

/** What a client tells its pacer each frame. */
export interface Steering {
  /** The estimate of the server's time at that frame. */
  server: NetworkTime;
  rtt: number;
  jitter: number;
  /** Is added to the guess at a lead. */
  bias: number;
}

/** How the input of one tick was timed. Keep it until the server reports on that input, then give both to the lead. */
export interface Sampling {
  /** The time of the tick less the estimate of the server's time when the input was sampled. */
  ahead: number;
  /** The length of the frame that sampled it: the longest that a due tick could have waited. */
  frame: number;
}

/** The lead that a pacer takes with no bias: half the round trip, a jitter margin and one tick's interval. */
export function guess({ rtt, jitter }: Pick<Steering, "rtt" | "jitter">, interval: number): number {
  return rtt / 2 + Math.min(minJitterMargin + 4 * jitter, maxJitterMargin) + interval;
}
