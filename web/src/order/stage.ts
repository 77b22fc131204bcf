import type { NetworkTime, SnapshotId } from "../clock/domains.ts";

/** Bounds the snapshots that wait for the render clock. Past it the oldest is dropped. */
export const MAX_STAGED = 4096;
/** Bounds the IDs that one receipt asks for. The rest follow once those are repaired. */
export const MAX_MISSING = 128;
/** Stands for the time when there is no estimate: every snapshot is due, and every gap has expired. */
export const NO_CLOCK = Infinity as NetworkTime;

interface Staged<T> {
  id: SnapshotId;
  time: number;
  /** When the IDs missing just before this one, if any, were first known to be. */
  gapKnownAt: number;
  value: T;
}

/**
 * The client's reorder buffer for the log of events. It takes snapshots in any order and gives them out by ID, each
 * once. The floor is the ID up to which it has done so.
 */
export class Stage<T> {
  /** Everything up to here has been applied or given up. */
  floor: SnapshotId;
  /** Gaps below this will never be filled. */
  #abandonedBelow = 0;
  /** The IDs rise strictly and are all above the floor. */
  #staged: Staged<T>[] = [];

  constructor(floor = 0) {
    this.floor = floor as SnapshotId;
  }

  /** The number of snapshots that wait. */
  get len(): number {
    return this.#staged.length;
  }

  /**
   * Stages the snapshot of a given time, which arrived at `now`. It is not fresh if it was seen before, and overflowed
   * if the oldest had to be dropped for it.
   */
  put(id: SnapshotId, time: number, now: number, value: T): [fresh: boolean, overflowed: boolean] {
    const staged = this.#staged;
    const i = staged.findLastIndex((s) => s.id < id) + 1;
    if (id <= this.floor || staged[i]?.id === id) return [false, false];
    // A snapshot that lands inside a gap splits it, and both halves keep its age.
    const gapKnownAt = staged[i]?.gapKnownAt ?? (now === NO_CLOCK ? -Infinity : now);
    staged.splice(i, 0, { id, time, gapKnownAt, value });
    const overflowed = staged.length > MAX_STAGED;
    if (overflowed) this.floor = staged.shift()!.id;
    return [true, overflowed];
  }

  /** Gives up on the gaps below a full sync. What is staged there is still applied. */
  forgo(below: SnapshotId) {
    this.#abandonedBelow = Math.max(this.#abandonedBelow, below);
  }

  /** The next snapshot of the log, if it is here and the render clock has reached it. */
  next(render: number): T | undefined {
    const head = this.#staged[0];
    if (!head || head.time > render || head.id > Math.max(this.floor + 1, this.#abandonedBelow)) return undefined;
    this.floor = head.id;
    return this.#staged.shift()!.value;
  }

  /** The IDs that have been missing for the grace period, in rising order; and when the next gap expires, or NO_CLOCK. */
  missing(now: number, grace: number): [ids: SnapshotId[], expires: NetworkTime] {
    const ids: SnapshotId[] = [];
    let last: number = this.floor;
    for (const s of this.#staged) {
      for (let id = Math.max(last + 1, this.#abandonedBelow); id < s.id && ids.length < MAX_MISSING; id++) {
        if (s.gapKnownAt + grace > now) return [ids, (s.gapKnownAt + grace) as NetworkTime];
        ids.push(id as SnapshotId);
      }
      last = s.id;
    }
    return [ids, NO_CLOCK];
  }
}
