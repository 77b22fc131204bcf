import type { Game } from "../game/game.ts";
import { defaultBaselineWindow } from "../protocol/hello.ts";
import { type DecodedSnapshot, emptySnapshot } from "../scene/snapshot.ts";
import { readDelta } from "../state/delta.ts";
import type { Snapshot } from "../wire/messages.ts";
import type { Whole } from "./receive.ts";
import { timeOf } from "./serverclock.ts";

/** Bounds the memory that a server can make the client hold. */
const maxBaselineWindow = 16 * defaultBaselineWindow;

/** Applies each snapshot's delta to its baseline, and keeps the results that may become baselines. */
export class Decoder {
  #empty: DecodedSnapshot;
  #newest: DecodedSnapshot;
  /** The snapshots of this connection that the server may use as a baseline, oldest first. */
  #baselines: DecodedSnapshot[] = [];
  #window = defaultBaselineWindow;

  constructor(game: Game) {
    this.#empty = emptySnapshot(game);
    this.#newest = this.#empty;
  }

  /** An empty snapshot until one has been kept. */
  get newest(): DecodedSnapshot {
    return this.#newest;
  }

  /** The session has brought some state. */
  get hasState(): boolean {
    return this.#newest !== this.#empty;
  }

  /** This connection has. */
  get hasBaseline(): boolean {
    return this.#baselines.length > 0;
  }

  /** Begins a new connection, on which the server uses none of the old baselines. */
  restart(window: number): void {
    this.#window = Math.min(window || defaultBaselineWindow, maxBaselineWindow);
    this.#baselines = [];
  }

  isNewer({ snapshotId, anchor }: Whole<Snapshot>): boolean {
    return snapshotId > this.#newest.id && anchor.serverTickId > this.#newest.tick;
  }

  /** Returns undefined if the baseline is not held. The snapshot then counts as lost. */
  decode(snapshot: Whole<Snapshot>): DecodedSnapshot | undefined {
    const baseline = this.#useBaseline(snapshot);
    if (!baseline) return undefined;
    return {
      id: snapshot.snapshotId,
      tick: snapshot.anchor.serverTickId,
      time: timeOf(snapshot.anchor),
      viewed: readDelta(snapshot.entities, baseline.viewed),
      owned: readDelta(snapshot.owned, baseline.owned),
      still: snapshot.still,
      entered: new Set(snapshot.entered),
      left: new Set(snapshot.left),
    };
  }

  keep(snapshot: DecodedSnapshot): void {
    this.#newest = snapshot;
    this.#baselines.push(snapshot);
    // The oldest is the baseline in use, so the one after it goes.
    if (this.#baselines.length > this.#window + 2) this.#baselines.splice(1, 1);
  }

  #useBaseline({ snapshotId, baselineAge }: Snapshot): DecodedSnapshot | undefined {
    if (!baselineAge) return this.#empty;
    const i = this.#baselines.findIndex((held) => held.id === snapshotId - baselineAge);
    if (i < 0) return undefined;
    // The server's baseline never goes back, so the older ones are of no more use.
    this.#baselines.splice(0, i);
    return this.#baselines[0];
  }
}
