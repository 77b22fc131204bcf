import { judged, type Meter, type Sample } from "./meter.ts";

/** How long the server must have been stopped to count as stalled. */
export const minStall = 300;
/** How far from its usual time a ping may reach the server. */
export const wobble = 50;
/** How many ticks late a packet shows that the server is catching up. It drops all but the last eight that it missed. */
const stallTicks = 4;
/** The longest that a running server sends nothing, unless its ticks are longer. */
const heartbeat = 250;

/** A stretch of time in which the server did not run. */
export interface Stall {
  start: number;
  end: number;
}

/**
 * The stalls that ended since a time, in order. Each is a gap in the times at which packets left the server, which lost
 * packets do not fill, and which ends with late ticks.
 */
export function stallsSince(m: Meter, since: number): Stall[] {
  const from = m.downs.findLast((s) => s.arrived && s.at < since)?.at ?? -Infinity;
  const downs = judged(m.downs, from);
  const found: Stall[] = [];
  let previous = -1;
  for (const [i, s] of downs.entries()) {
    if (!s.arrived) continue;
    if (previous >= 0) {
      const start = downs[previous].at + m.tickInterval;
      const lost = i - previous - 1;
      const isGap = s.at - start > minStall + lost * heartbeat;
      if (isGap && catchesUp(downs, i, m.tickInterval)) found.push({ start, end: s.at });
    }
    previous = i;
  }
  return found;
}

/** Whether a packet, or one that left with it, was of a tick long overdue. */
function catchesUp(downs: Sample[], first: number, tickInterval: number): boolean {
  for (let i = first; i < downs.length && downs[i].at <= downs[first].at + wobble; i++) {
    if (downs[i].lag >= Math.min(minStall, stallTicks * tickInterval)) return true;
  }
  return false;
}

/** Whether a ping waited for a stall to end, unread or among more than the server keeps. */
export function spoiled({ start, end }: Stall, ping: Sample, usualDelay: number): boolean {
  if (ping.arrived) return ping.at < end && ping.at + ping.delay > end - wobble;
  return ping.at < end + wobble && ping.at + usualDelay > start - wobble;
}
