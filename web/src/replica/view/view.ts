// The view draws the world a little in the past, between two snapshots, and gives out events in order. It knows nothing
// of prediction or of the connection, and never calls the game: what the game should be told waits in `nextReport`.

import type { Instant, NetworkTime, SnapshotId, Tick } from "../../clock/domains.ts";
import type { Schedule } from "../../clock/schedule.ts";
import type { Game, Kind } from "../../game/game.ts";
import type { EntityId } from "../../game/types.ts";
import type { Loose } from "../../loose.ts";
import { clamp } from "../../math.ts";
import { Clock } from "../../playout/clock.ts";
import type { Frame, Options, Stats } from "../../playout/types.ts";
import { fractionSteps, presentView, type ViewClaim } from "../../protocol/batch.ts";
import type { Pose } from "../../scene/scene.ts";
import { SharedCache } from "../../scene/shared.ts";
import { bestPose, type DecodedSnapshot, emptySnapshot } from "../../scene/snapshot.ts";
import type { Row } from "../../state/layout.ts";
import { appearances, type Changes, disappearances, inheritCrossings } from "./changes.ts";
import { EventLog, type LogEntry, type Missed } from "./log.ts";
import { Poses, type Position } from "./poses.ts";

export type { LogEntry };

/** One thing that the render clock has passed. */
export type ViewReport = Changes | LogEntry | Missed;

/** These bound the snapshots that wait for the render clock, as when frames have stopped. Past either the oldest go. */
const maxAhead = 1024;
const maxAheadAge = 4000;
const maxSkippedTicks = 1 << 20;
/** Is shorter than any tick, and longer than the rounding error of any time. */
const epsilon = 1e-3;

/** Go counts time in whole nanoseconds, and a view claim must round as it does there. */
const nanosBetween = (from: number, to: number) => Math.round((to - from) * 1e6);

/** The world of one session as it is drawn. */
export class View {
  #kinds: readonly Kind[];
  #clock: Clock;
  #log: EventLog;
  #poses: Poses;
  #shared = new SharedCache();
  #frame: Frame | undefined;
  #claim = presentView;
  #reports: ViewReport[] = [];

  #empty: DecodedSnapshot;
  /** The last two snapshots that the clock has reached. */
  #before: DecodedSnapshot;
  #current: DecodedSnapshot;
  /** Those that it has not, oldest first. */
  #ahead: DecodedSnapshot[] = [];

  /** The log starts after the snapshot `applied`. */
  constructor(game: Game, applied: SnapshotId, options?: Options) {
    this.#kinds = game.kinds;
    this.#clock = new Clock(options);
    this.#log = new EventLog(applied);
    this.#empty = emptySnapshot(game);
    this.#before = this.#empty;
    this.#current = this.#empty;
    this.#poses = new Poses(this.#empty);
  }

  /** The render clock's last frame. It is undefined until a live snapshot has started the clock. */
  get frame(): Frame | undefined {
    return this.#frame;
  }

  /** The newest snapshot that the clock has reached, or an empty one. */
  get current(): DecodedSnapshot {
    return this.#current;
  }

  get hasDrawn(): boolean {
    return this.#current !== this.#empty;
  }

  /** What the last frame showed, for lag compensation. */
  get claim(): ViewClaim {
    return this.#claim;
  }

  /** The log, to add to and to ask for its gaps. Only the view takes entries from it. */
  get log(): Omit<EventLog, "take"> {
    return this.#log;
  }

  get #newest(): DecodedSnapshot {
    return this.#ahead.at(-1) ?? this.#current;
  }

  /**
   * Takes in a snapshot that is newer than all before it. If it ends a quiet spell, nothing had changed up to the tick
   * `unchangedUntil`.
   */
  add(now: Instant, snapshot: DecodedSnapshot, unchangedUntil: Tick, schedule: Schedule): void {
    const { id, tick, time, still } = snapshot;
    const newest = this.#newest;
    const endsQuietSpell = newest.still && unchangedUntil > newest.tick && unchangedUntil < tick;
    const quietUntil = endsQuietSpell ? schedule.timeOf(unchangedUntil) : undefined;
    if (quietUntil !== undefined) {
      // Without this copy, the first movement would be spread over the whole quiet spell.
      this.#enqueue({ ...newest, tick: unchangedUntil, time: quietUntil, entered: new Set(), left: new Set() });
    }
    // The bootstrap has no tick, so it says nothing about timing.
    if (tick) {
      const last = this.#newest;
      const skipped = last.tick ? clamp(tick - last.tick - (id - last.id), 0, maxSkippedTicks) : 0;
      const interval = schedule.intervalAt(tick);
      this.#clock.arrive({ time, at: now, interval, still, skipped, unchangedUntil: quietUntil });
    }
    this.#enqueue(snapshot);
  }

  /** Notes a heartbeat which says that the newest snapshot still held at `time`. */
  heartbeat(now: Instant, time: NetworkTime): void {
    this.#clock.heartbeat(time, now);
  }

  /** Warns the clock that the ticks after a time come at another interval. */
  announceRate(time: NetworkTime, interval: number): void {
    this.#clock.announce(time, interval);
  }

  /** Sends the render clock to where it should be, at the next frame. */
  resetClock(): void {
    this.#clock.reset();
  }

  /** Moves the render clock to a frame, poses every entity, and reports what the clock has passed. */
  draw(frameAt: Instant, interpolates: boolean): void {
    this.#frame = this.#clock.advance(frameAt);
    const renderTime = interpolates ? (this.#frame?.time ?? 0) : this.#newest.time;
    const previous = this.#current;
    this.#passTo(renderTime);
    if (!this.hasDrawn) return;

    const position = this.#positionAt(renderTime, interpolates, this.#current !== previous);
    this.#claim = viewClaimOf(position);
    this.#poses.place(position, this.#frame);
    this.#playLog(renderTime);
  }

  /** Reports the rest of the log, without waiting for the render clock. */
  flushLog(): void {
    this.#playLog(Infinity);
  }

  /** Goes to the newest snapshot, for a client that will draw no further, and reports all that lay between. */
  drawFinal(): void {
    this.#passTo(Infinity);
    this.#poses.show(this.#current);
    if (this.#current.tick) {
      const time = Math.max(this.#frame?.time ?? 0, this.#current.time) as NetworkTime;
      this.#frame = { time, elapsed: 0, waited: 0, jumped: true, resumed: false, quiet: true, bad: false };
    }
    this.flushLog();
  }

  /** Takes the oldest of the things that the render clock has passed. */
  nextReport(): ViewReport | undefined {
    return this.#reports.shift();
  }

  /** Visits a kind's entities as the last frame drew them. Each record lasts for one call. */
  each(kind: Kind, visit: (id: EntityId, record: Row) => void): void {
    this.#poses.each(kind, visit);
  }

  /**
   * One entity as the last frame drew it. One that has gone is there until that has been reported, so that the events of
   * its last tick can still find it.
   */
  pose(kind: Kind, id: EntityId): Pose | undefined {
    const drawn = this.#poses.one(kind, id);
    if (drawn) return drawn;
    for (const report of this.#reports) {
      const pose = report.type === "changes" && bestPose(report.snapshot, kind, id);
      if (pose) return pose;
    }
    return undefined;
  }

  /** A shared state as the last frame drew it. Before the first frame, it is the newest. */
  shared(kind: Kind): Loose {
    return this.#shared.get(kind, this.hasDrawn ? this.#poses.viewed : this.#newest.viewed);
  }

  stats(): Stats {
    return this.#clock.stats();
  }

  #enqueue(snapshot: DecodedSnapshot): void {
    const ahead = this.#ahead;
    const oldestIsStale = () => ahead.length > 2 && nanosBetween(ahead[0].time, snapshot.time) > maxAheadAge * 1e6;
    while (ahead.length >= maxAhead || oldestIsStale()) {
      const dropped = ahead.shift()!;
      ahead[0] = inheritCrossings(this.#current, dropped, ahead[0]);
    }
    ahead.push(snapshot);
  }

  /**
   * Passes the snapshots up to a time. The first is passed at once, so that there is something to draw. An entity
   * appears before the events of its snapshot and disappears after them, so that an event can refer to it.
   */
  #passTo(renderTime: number): void {
    while (this.#ahead.length && (!this.hasDrawn || this.#ahead[0].time <= renderTime)) {
      const from = this.#current;
      const to = this.#ahead.shift()!;
      this.#before = from;
      this.#current = to;
      this.#playLog(to.time - epsilon);
      this.#reports.push(appearances(this.#kinds, from, to, from === this.#empty));
      this.#playLog(to.time);
      this.#reports.push(disappearances(this.#kinds, from, to));
    }
  }

  #playLog(until: number): void {
    for (const report of this.#log.take(until)) this.#reports.push(report);
  }

  #positionAt(renderTime: number, interpolates: boolean, arrived: boolean): Position {
    const at = this.#current;
    // The bootstrap has no time, so no motion starts from it.
    const before = this.#before.tick ? this.#before : undefined;
    const next = at.tick ? this.#ahead.at(0) : undefined;
    const fraction = next ? nanosBetween(at.time, renderTime) / Math.max(nanosBetween(at.time, next.time), 1) : 0;
    const lacksData = !next && at.tick > 0 && !at.still;
    return {
      before,
      at,
      next,
      fraction: Math.max(0, fraction),
      span: Math.max(nanosBetween(this.#before.time, at.time), 1) / 1e9,
      waited: lacksData && interpolates ? (this.#frame?.waited ?? 0) : 0,
      arrived,
    };
  }
}

function viewClaimOf({ at, next, fraction }: Position): ViewClaim {
  if (!next && at.still) return presentView;
  const steps = Math.floor(Math.min(fraction * fractionSteps, fractionSteps - 1));
  return { from: at.tick, to: (next ?? at).tick, fraction: steps };
}
