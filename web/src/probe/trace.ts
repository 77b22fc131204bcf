import { judged, type Meter, type Sample } from "./meter.ts";
import { minStall, spoiled, stallsSince, wobble } from "./stalls.ts";

/** The samples since a time whose fate is known, in order of time. */
export function settled(m: Meter, since: number): [ups: Sample[], downs: Sample[]] {
  const downs = judged(m.downs, since);
  let delay = 0;
  let next = 0;
  let stalledUntil = -Infinity;
  const stalls = stallsSince(m, since);
  const ups = judged(m.ups, since).filter((s) => {
    while (stalls.length && stalls[0].end + wobble <= s.at) stalls.shift();
    if (stalls.length && spoiled(stalls[0], s, delay)) return false;
    if (s.arrived) {
      delay = s.delay;
      // A zone that is stalled keeps only a few pings, so the others from that time do not count as lost.
      if (s.lag > minStall) stalledUntil = Math.max(stalledUntil, s.at + s.lag + wobble);
      return true;
    }
    // An answer rides with the next snapshot. If that was lost, the silence says nothing about the way up.
    while (next < downs.length && (downs[next].arrived || downs[next].at < s.at + delay - wobble)) next += 1;
    return s.at > stalledUntil && (next === downs.length || downs[Math.max(0, next - 1)].at > s.at + delay + wobble);
  });
  return [ups, downs];
}

/** The link so far, as the CSV that `tactus sim --trace` reads. It is undefined if too little was measured. */
export function trace(m: Meter): string | undefined {
  const tenths = (ms: number) => Math.round(ms * 10) / 10;
  const fate = (s: Sample) => (s.arrived ? tenths(s.delay) : "");
  const [ups, downs] = settled(m, -Infinity);
  const rows: string[] = [];
  let upCount = 0;
  let downCount = 0;
  let start = 0;
  let time = 0;
  while (upCount < ups.length || downCount < downs.length) {
    const upAt = ups.at(upCount)?.at ?? Infinity;
    const downAt = downs.at(downCount)?.at ?? Infinity;
    if (upAt <= downAt) upCount += 1;
    else downCount += 1;
    const at = Math.min(upAt, downAt);
    if (!rows.length) start = at;
    time = tenths(at - start);
    // A row has the newest sample of each direction, so the first waits for both.
    if (upCount && downCount) rows.push(`${time},${fate(ups[upCount - 1])},${fate(downs[downCount - 1])}\n`);
  }
  return time ? `t_ms,up_ms,down_ms\n${rows.join("")}` : undefined;
}
