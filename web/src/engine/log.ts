import type { InputSequence, NetworkTime, Revision, Tick } from "../clock/domains.ts";
import type { Loose } from "../loose.ts";
import { NO_CLOCK } from "../order/stage.ts";
import type { SnapshotStats } from "../stats.ts";
import type { Snapshot } from "../wire/messages.ts";
import { MalformedError } from "../wire/wire.ts";
import { timeOf, type Whole } from "./downlink.ts";
import type { Payload } from "./game.ts";
import type { Mirror, Sample } from "./mirror.ts";
import type { Replica } from "./replica.ts";
import { missed } from "./welcome.ts";

/** Says when an event happened. One that was lost and repaired fires late, with its own time. */
export interface Occurrence {
  tick: Tick;
  time: NetworkTime;
  /** Rises with each event of the zone. It is zero in a prediction. */
  revision: Revision;
  /** The client's own step emitted it. The server's copy will not fire again. */
  predicted: boolean;
}

/** An event, and the input whose step emitted it if that was the player's own. */
export interface Happening {
  event: Payload;
  value: Loose;
  when: Occurrence;
  sequence: InputSequence;
}

/** One snapshot on the log. */
export interface Entry {
  info: SnapshotStats;
  acked: InputSequence;
  fullSync: boolean;
  events: Happening[];
}

export function describe(
  w: Mirror,
  s: Whole<Snapshot>,
  bytes: number,
  decoded: Sample | undefined,
  repaired: boolean,
): SnapshotStats {
  let entities = 0;
  for (const k of w.game.kinds)
    if (decoded && k.mode !== "shared") entities += decoded.viewed.tables[k.index].ids.length;
  const { snapshotId: id, anchor } = s;
  return { id, tick: anchor.serverTickId, time: timeOf(anchor), arrivedAt: w.r.now, bytes, entities, repaired };
}

/** Stages a snapshot's header and events, and says whether they were new. */
export function log(w: Mirror, s: Whole<Snapshot>, info: SnapshotStats): boolean {
  const events = s.events.map((e): Happening => {
    const event = w.game.events[e.type];
    if (!event) throw new MalformedError(`event type ${e.type}, and the game has ${w.game.events.length}`);
    const tick = Math.max(0, info.tick - e.ageTicks) as Tick;
    const when = { tick, time: (info.time - e.ageNs / 1e6) as NetworkTime, revision: e.revision, predicted: false };
    return { event, value: event.codec.unmarshal(e.payload), when, sequence: e.causeSequence };
  });
  if (s.fullSync) w.stage.forgo(info.id);
  const entry = { info, acked: s.inputs.acknowledgedSequence, fullSync: s.fullSync, events };
  const [fresh, overflowed] = w.stage.put(info.id, info.time, w.serverNow(), entry);
  w.overflowed ||= overflowed;
  w.r.counters[!fresh ? "duplicateSnapshots" : info.repaired ? "repairs" : "snapshots"]++;
  return fresh;
}

/** Runs the callbacks of the snapshots up to a time, as far as there is no gap. */
export function playLog(w: Mirror, until: number): void {
  const { r, stage, effects } = w;
  if (w.overflowed) missed(r);
  w.overflowed = false;
  for (let entry = stage.next(until); entry; entry = stage.next(until)) {
    if (entry.fullSync) missed(r);
    r.snapshot = entry.info;
    r.onSnapshot.call("", entry.info);
    for (const e of entry.events) if (!effects.confirmEvent(e)) r.onEvent.call(e.event.name, e.value, e.when);
    effects.withdrawEvents(entry.acked);
  }
  if (!stage.len) effects.withdrawEvents(w.sampler.quietAck);
}

/** Has the game hear the rest of the log without waiting for a render clock that will never get there. */
export function playOut({ world, calls }: Replica): void {
  if (world) calls.push(() => playLog(world, NO_CLOCK));
}
