import type { Instant, NetworkTime, Tick } from "../clock/domains.ts";
import { CloseError, messageOf } from "../errors.ts";
import { clamp } from "../math.ts";
import { readDelta } from "../state/delta.ts";
import type { Connection } from "../transport/conn.ts";
import { decode, emptyMessage } from "../wire/codec.ts";
import { Anchor, type Goodbye, type Heartbeat, InputReport, ServerEnvelope, type Snapshot } from "../wire/messages.ts";
import { clockSchedule, joinTime, millisOf } from "../wire/time.ts";
import { MalformedError } from "../wire/wire.ts";
import { end, lose, receiveRedirect, setStatus } from "./connect.ts";
import { receiveMail } from "./correspondence.ts";
import { describe, log } from "./log.ts";
import type { Mirror, Sample } from "./mirror.ts";
import type { Replica } from "./replica.ts";
import { receiveReport } from "./sampler.ts";
import { poll, receivePong } from "./uplink.ts";
import { receiveWelcome } from "./welcome.ts";

/** A snapshot or heartbeat in which the parts that were left out are zero. */
export type Whole<T> = T & { anchor: Anchor; inputs: InputReport };

const whole = <T extends Snapshot | Heartbeat>(packet: T): Whole<T> => {
  packet.anchor ??= emptyMessage(Anchor);
  packet.inputs ??= emptyMessage(InputReport);
  return packet as Whole<T>;
};

export const timeOf = (a: Anchor): NetworkTime => joinTime(a.networkTimeMs, a.networkTimeNs);

/** Handles an envelope that has just arrived on a connection. One that the replica has let go of is ignored. */
export function receive(r: Replica, now: Instant, conn: Connection, bytes: Uint8Array): void {
  r.advance(now);
  if (conn !== r.link.conn) return;
  r.counters.packetsIn++;
  r.counters.bytesIn += bytes.length;
  for (const tap of r.taps) tap.envelope?.("in", bytes, conn.kind);
  try {
    open(r, bytes, false);
  } catch (error) {
    end(r, error instanceof CloseError ? error : new CloseError("malformed", `from the server: ${messageOf(error)}`));
  }
  // A hidden tab's timers may fire once a minute, but its packets still arrive.
  poll(r, now);
}

function open(r: Replica, bytes: Uint8Array, assembled: boolean): void {
  const { link } = r;
  const envelope = decode(ServerEnvelope, bytes);
  const { epoch, welcome, goodbye, redirect, fragment } = envelope;
  if (welcome) receiveWelcome(r, epoch, welcome);
  if (link.welcomed && epoch === r.world.epoch) receiveInWorld(r.world, envelope, bytes.length);
  else if (link.welcomed && epoch) {
    r.counters.foreignPackets++;
    return;
  }
  // The server has the hello, and its answer may take a while.
  if (!link.welcomed && !bytes.length) link.watchdog?.answered();
  link.heardAt = r.now;
  if (goodbye) receiveGoodbye(r, goodbye);
  else if (redirect) receiveRedirect(r, redirect);
  else if (fragment && link.welcomed) {
    if (assembled) throw new MalformedError("a fragment inside fragments");
    const joined = r.world.assembler.add(fragment.snapshotId, fragment.index, fragment.count, fragment.data);
    if (joined) open(r, joined, true);
  }
}

function receiveGoodbye(r: Replica, { code, reason, retry }: Goodbye): void {
  const why = new CloseError(code, reason);
  // A refusal has come through, so the transport is not at fault.
  if (!r.link.welcomed) r.link.watchdog = undefined;
  if (retry || code === "unavailable") lose(r, why);
  else end(r, why);
}

function receiveInWorld(w: Mirror, envelope: ServerEnvelope, size: number): void {
  const { pongs, stateSnapshot, heartbeat, repair } = envelope;
  for (const pong of pongs) receivePong(w, pong);
  if (stateSnapshot?.snapshotId) receiveSnapshot(w, whole(stateSnapshot), size);
  else if (stateSnapshot) receiveBootstrap(w, whole({ ...stateSnapshot, anchor: undefined }));
  if (heartbeat) receiveHeartbeat(w, whole(heartbeat));
  for (const s of repair?.snapshots.map(whole) ?? []) {
    log(w, s, describe(w, s, Math.floor(size / repair!.snapshots.length), undefined, true));
  }
  receiveMail(w.r, envelope);
  for (const tap of w.r.taps) tap.received?.(w.r.now, envelope, w.estimator.stats());
}

/** Takes in the tick of a live snapshot or heartbeat, and says whether it is the newest yet. */
function anchor(w: Mirror, a: Anchor): boolean {
  if (a.schedule) w.setSchedule(clockSchedule(a.schedule));
  if (a.serverTickId <= w.anchored) return false;
  w.r.serverLag = a.serverLagMs;
  w.anchored = a.serverTickId;
  if (a.serverTime) w.wallOffset = millisOf(a.serverTime) - a.networkTimeMs;
  w.estimator.anchor((timeOf(a) + a.serverLagMs) as NetworkTime, w.r.now);
  return true;
}

function receiveHeartbeat(w: Mirror, h: Whole<Heartbeat>): void {
  const newest = anchor(w, h.anchor);
  receiveReport(w, h.inputs);
  if (newest && h.quietSinceTick && w.newest.tick >= h.quietSinceTick && w.decoded.length) {
    // The state is as it was, so this heartbeat is as good as a snapshot for prediction.
    w.view.clock.heartbeat(timeOf(h.anchor), w.r.now);
    w.predictor.rebase(w.newest, h.anchor.serverTickId, h.inputs);
    w.sampler.quietAck = h.inputs.acknowledgedSequence;
  }
}

function receiveSnapshot(w: Mirror, s: Whole<Snapshot>, size: number): void {
  anchor(w, s.anchor);
  let fresh: Sample | undefined;
  if (s.snapshotId > w.newest.id && s.anchor.serverTickId > w.newest.tick) {
    fresh = sampleOf(w, s);
    if (!fresh) return;
  }
  const info = describe(w, s, size, fresh, false);
  const staged = log(w, s, info);
  if (staged) {
    receiveReport(w, s.inputs);
    w.r.tell(w.r.onArrival, "", info);
  }
  if (fresh) accept(w, fresh, s);
  else if (staged) w.r.counters.lateSnapshots++;
}

/** Drops a bootstrap that comes after any other state. */
function receiveBootstrap(w: Mirror, s: Whole<Snapshot>): void {
  if (w.newest !== w.none) w.r.counters.duplicateSnapshots++;
  else if (!s.baselineAge) accept(w, sampleOf(w, s)!, s);
}

/** Decodes a snapshot's state, if its baseline is held. If not, the snapshot counts as lost. */
function sampleOf(w: Mirror, s: Whole<Snapshot>): Sample | undefined {
  let base = w.none;
  if (s.baselineAge) {
    const i = w.decoded.findIndex((held) => held.id === s.snapshotId - s.baselineAge);
    if (i < 0) return;
    // The server's baseline never goes back.
    w.decoded.splice(0, i);
    base = w.decoded[0];
  }
  return {
    id: s.snapshotId,
    tick: s.anchor.serverTickId,
    time: timeOf(s.anchor),
    viewed: readDelta(s.entities, base.viewed),
    owned: readDelta(s.owned, base.owned),
    still: s.still,
    entered: new Set(s.entered),
    left: new Set(s.left),
  };
}

/** Makes a decoded snapshot the newest state, for baselines, the view and prediction alike. */
function accept(w: Mirror, next: Sample, s: Whole<Snapshot>): void {
  const { r, view, schedule } = w;
  // The oldest is the baseline in use, so the one after it goes.
  if (w.decoded.push(next) > w.baselineWindow + 2) w.decoded.splice(1, 1);
  if (next.tick) {
    let last = w.newest;
    let unchangedUntil: NetworkTime | undefined;
    const until: Tick = s.unchangedUntilTick;
    if (last.still && until > last.tick && until < next.tick) {
      unchangedUntil = schedule.timeOf(until);
      last = { ...last, tick: until, time: unchangedUntil, entered: undefined, left: undefined };
      view.enqueue(last);
    }
    const skipped = last.tick && clamp(next.tick - last.tick - (next.id - last.id), 0, 1 << 20);
    const interval = schedule.intervalAt(next.tick);
    view.clock.arrive({ time: next.time, at: r.now, interval, still: next.still, skipped, unchangedUntil });
  }
  view.enqueue(next);
  w.predictor.rebase(next, next.tick, s.inputs);
  w.newest = next;
  w.uplink.receiptAt = Math.min(w.uplink.receiptAt, r.now);
  setStatus(r, "playing");
}
