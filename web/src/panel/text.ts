import type { Readings } from "../probe/readings.ts";
import type { ClientStats } from "../stats.ts";
import type { Rates } from "./watcher.ts";

/** A label, its value, and maybe a remark. */
export type Row = [label: string, value: string | number, remark?: string];

const ms = (value: number) => `${value.toFixed(value < 9.95 ? 1 : 0)} ms`;
/** A distance in the game's own units, which may be pixels or metres. */
const size = (value: number) => value.toFixed(value < 9.995 ? 2 : 0);
const percent = (share: number) => `${(100 * share).toFixed(1)}%`;

/** The three timelines, from the earliest moment to the latest. */
export function timelines({ viewDelay, serverTime, snapshot, pacer, clock }: ClientStats): Row[] {
  const bound = clock.synchronised ? `± ${ms(clock.bound)}` : "not synchronised";
  return [
    ["View delay", `−${ms(Math.abs(viewDelay))}`, `tick ${snapshot.tick}`],
    ["Server clock", `${(serverTime / 1000).toFixed(1)} s`, bound],
    ["Input lead", `+${ms(pacer.lead)}`, `tick ${pacer.tick}`],
  ];
}

export function figures(r: Readings, s: ClientStats, [bytesIn, bytesOut]: Rates, loaded: number): Row[] {
  return [
    ["Round trip", ms(r.rtt)],
    ["Jitter", ms(r.jitter)],
    ["Loss down", percent(r.lossDown)],
    ["Loss up", percent(r.lossUp)],
    ["Tick", ms(r.tickInterval)],
    ["Server lag", ms(r.serverLag)],
    ["Frame", ms(r.frame)],
    ["Slow frames", ms(r.slowFrame)],
    ["In", `${(bytesIn / 1000).toFixed(1)} kB/s`],
    ["Out", `${(bytesOut / 1000).toFixed(1)} kB/s`],
    ["Deferred", s.deferred],
    ["Deferred age", ms(s.deferredAge)],
    ["Loaded", percent(loaded)],
    ["Repairs", s.repairs],
    ["Corrections", s.corrections],
    ["Mean correction", size(s.correctionSum / Math.max(s.corrections, 1))],
    ["Largest correction", size(s.largestCorrection)],
    ["Replays", s.replays],
    ["Ticks a replay", (s.replayedTicks / Math.max(s.replays, 1)).toFixed(1)],
  ];
}

/** What has come of each kind in this session, the largest first. */
export function kinds({ bytesByKind }: ClientStats): Row[] {
  return Object.entries(bytesByKind)
    .sort(([, a], [, b]) => b - a)
    .map(([name, bytes]) => [name, `${(bytes / 1000).toFixed(1)} kB`]);
}

export function counters({ view, pacer, clock, ...s }: ClientStats): Row[] {
  return [
    ["Via", s.transport],
    ["Fall-backs", s.fallbacks],
    ["Reconnects", s.reconnects],
    ["Full syncs", s.fullSyncs],
    ["Late snapshots", s.lateSnapshots],
    ["Duplicates", s.duplicateSnapshots],
    ["Waits for data", view.waits],
    ["View resets", view.resets],
    ["Bad frames", view.badFrames],
    ["Stutters", view.stutters],
    ["Late inputs", s.lateInputs],
    ["Withdrawn", s.withdrawn],
    ["Postponed replays", s.postponedReplays],
    ["Snaps", pacer.snaps],
    ["Dropped ticks", pacer.droppedTicks],
    ["Clock resyncs", clock.resyncs],
    ["Dropped datagrams", s.droppedDatagrams],
    ["Foreign packets", s.foreignPackets],
    ["Stale messages", s.staleMessages],
    ["Refused stamps", s.refusedStamps],
  ];
}
