import type { NetworkTime, WallMillis } from "../clock/domains.ts";
import { type Pace as ClockPace, Schedule as ClockSchedule } from "../clock/schedule.ts";
import { clamp } from "../math.ts";
import type { Pace, Schedule, Timestamp } from "./messages.ts";
import { MalformedError } from "./wire.ts";

const LAST_NS = 999_999;
/** The end of the year 9999, where protobuf's Timestamp ends. */
const LAST_WALL_MILLIS = 253_402_300_799_999;

/** The two fields in which a network time travels. A time before the zone began travels as zero. */
export function splitTime(time: NetworkTime): [ms: number, ns: number] {
  const ms = Math.max(0, Math.floor(time));
  return [ms, clamp(Math.round((time - ms) * 1e6), 0, LAST_NS)];
}

/** The inverse of `splitTime`. `ns` saturates just below one millisecond. */
export function joinTime(ms: number, ns: number): NetworkTime {
  return (ms + Math.min(ns, LAST_NS) / 1e6) as NetworkTime;
}

/** The schedule that a message describes. It throws a MalformedError for one that cannot be. */
export function clockSchedule(message: Schedule | undefined): ClockSchedule {
  const before = clockPace(message?.before);
  const after = message?.after && clockPace(message.after);
  if (after && (after.tick < before.tick || (after.ms - before.ms || after.ns - before.ns) < 0)) {
    throw new MalformedError("the schedule's change of rate lies before its start");
  }
  return new ClockSchedule(before, after);
}

function clockPace(pace: Pace | undefined): ClockPace {
  if (!pace?.rate || pace.rate > 240) {
    throw new MalformedError(`a rate of ${pace?.rate ?? 0} ticks a second is not in 1 to 240`);
  }
  return {
    tick: pace.serverTickId,
    ms: pace.networkTimeMs,
    ns: Math.min(pace.networkTimeNs, LAST_NS),
    rate: pace.rate,
  };
}

/** The wall time of a message. It saturates at the end of the year 9999. */
export function millisOf({ seconds, nanos }: Timestamp): WallMillis {
  return Math.min(seconds * 1000 + Math.min(Math.floor(nanos / 1e6), 999), LAST_WALL_MILLIS) as WallMillis;
}
