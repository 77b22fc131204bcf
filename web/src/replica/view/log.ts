import type { NetworkTime, SnapshotId } from "../../clock/domains.ts";
import { Stage } from "../../order/stage.ts";
import type { GameEvent } from "../../scene/scene.ts";
import type { SnapshotStats } from "../../stats.ts";

/** What the log keeps of one snapshot. */
export interface LogEntry {
  readonly type: "snapshot";
  readonly info: SnapshotStats;
  /**
   * The last tick for which the server had stepped the player. Every event of the steps up to there is in this entry or
   * an earlier one.
   */
  readonly stepped: number;
  /** The server has given up on repairing the snapshots before this one. */
  readonly fullSync: boolean;
  readonly events: readonly GameEvent[];
}

/** Says that events may have been lost before the entry that follows. */
export interface Missed {
  readonly type: "missed";
}

/** Gives out each snapshot's events once and in order. Unlike the poses, it waits at a gap until that is repaired. */
export class EventLog {
  #stage: Stage<LogEntry>;
  /** Entries were dropped for lack of room, and the game has not been told. */
  #overflowed = false;

  constructor(applied: SnapshotId) {
    this.#stage = new Stage(applied);
  }

  /** Every snapshot up to this one has been given out, or given up. */
  get applied(): SnapshotId {
    return this.#stage.floor;
  }

  get isEmpty(): boolean {
    return this.#stage.len === 0;
  }

  /** Keeps an entry until its time comes. It returns false for one that was seen before. */
  add(serverNow: NetworkTime, entry: LogEntry): boolean {
    const { id, time } = entry.info;
    if (entry.fullSync) this.#stage.forgo(id);
    const [isNew, overflowed] = this.#stage.put(id, time, serverNow, entry);
    if (overflowed) this.#overflowed = true;
    return isNew;
  }

  /** The snapshots that have been missing for the grace period, and when the next gap will have been. */
  missing(serverNow: NetworkTime, grace: number): [ids: SnapshotId[], expires: NetworkTime] {
    return this.#stage.missing(serverNow, grace);
  }

  /** Takes the entries up to a time, as far as there is no gap. */
  take(until: number): (LogEntry | Missed)[] {
    const taken: (LogEntry | Missed)[] = [];
    if (this.#overflowed) taken.push({ type: "missed" });
    this.#overflowed = false;
    for (;;) {
      const entry = this.#stage.next(until);
      if (!entry) return taken;
      if (entry.fullSync) taken.push({ type: "missed" });
      taken.push(entry);
    }
  }
}
