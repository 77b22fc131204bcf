import type { Instant } from "../clock/domains.ts";
import type { Game } from "../game/game.ts";
import { defaultBaselineWindow, toMillis } from "../protocol/hello.ts";
import { Parcels } from "../protocol/parcel.ts";
import { skippedBits } from "../protocol/receipt.ts";
import { type DecodedSnapshot, emptySnapshot } from "../scene/snapshot.ts";
import { decodeDelta } from "../state/decoder.ts";
import { countRows } from "../state/frame.ts";
import { shownOf } from "../state/held.ts";
import type { Part, Receipt, Resume, Snapshot } from "../wire/messages.ts";
import type { Whole } from "./receive.ts";
import { timeOf } from "./serverclock.ts";

/** Bounds the memory that a server can make the client hold. */
const maxBaselineWindow = 16 * defaultBaselineWindow;

export type HeldState = Pick<Resume, "newestSnapshotId" | "partBytes">;

/**
 * Applies each snapshot's delta to its baseline. It holds the results that the server may use as a baseline, from one
 * connection to the next too.
 */
export class Decoder {
  #game: Game;
  #empty: DecodedSnapshot;
  #parcels: Parcels;
  /** Oldest first. */
  #baselines: DecodedSnapshot[] = [];
  #window = defaultBaselineWindow;
  /** The last of those, and when it came. */
  #newest: DecodedSnapshot;
  #arrivedAt = 0;
  #isCurrent = false;
  /** What has come of each kind. */
  #kindBits: number[];

  constructor(game: Game) {
    this.#game = game;
    this.#empty = emptySnapshot(game);
    this.#newest = this.#empty;
    this.#kindBits = game.kinds.map(() => 0);
    this.#parcels = new Parcels(game, this.#kindBits);
  }

  /** An empty snapshot until one has been kept. */
  get newest(): DecodedSnapshot {
    return this.#newest;
  }

  /** The session has brought some state. */
  get hasState(): boolean {
    return this.#newest !== this.#empty;
  }

  /** What a hello says of the state that is held, if there is any. */
  get held(): HeldState | undefined {
    return this.hasState ? { newestSnapshotId: this.#newest.id, partBytes: this.#parcels.received } : undefined;
  }

  /** The newest snapshot came on this connection. */
  get isCurrent(): boolean {
    return this.#isCurrent;
  }

  /** Is false while one of them is still on its way in a parcel. */
  get hasSharedStates(): boolean {
    const { missing, viewed } = this.#newest;
    return (
      !missing || this.#game.kinds.every(({ mode, index }) => mode !== "shared" || viewed.tables[index].ids.length)
    );
  }

  /** How much of each kind's entities has come, by name. */
  bytesByKind(): Record<string, number> {
    return Object.fromEntries(this.#game.kinds.map(({ name, index }) => [name, Math.floor(this.#kindBits[index] / 8)]));
  }

  /** Begins a new connection. */
  connect(window: number): void {
    this.#window = Math.min(window || defaultBaselineWindow, maxBaselineWindow);
    this.#isCurrent = false;
  }

  receivePart({ data, parcelsDone }: Part): void {
    this.#parcels.drop(parcelsDone);
    this.#parcels.add(data);
  }

  isNewer({ snapshotId, anchor }: Whole<Snapshot>): boolean {
    return snapshotId > this.#newest.id && anchor.serverTickId > this.#newest.tick;
  }

  /** Returns a snapshot's state, for `keep`, or undefined if the baseline is not held. The snapshot then counts as lost. */
  decode(snapshot: Whole<Snapshot>): DecodedSnapshot | undefined {
    const base = this.#useBaseline(snapshot);
    if (!base) return undefined;
    const startsOver = snapshot.restart || !snapshot.baselineAge;
    const carried = startsOver ? base : this.#newest;
    const tick = snapshot.anchor.serverTickId;
    const decode = (bytes: Uint8Array, part: "viewedSamples" | "ownedSamples") =>
      decodeDelta(bytes, { tick, base: base[part], carried: carried[part], parcels: this.#parcels });
    const viewedDelta = decode(snapshot.entities, "viewedSamples");
    const ownedDelta = decode(snapshot.owned, "ownedSamples");
    for (const { index } of this.#game.kinds) {
      this.#kindBits[index] += viewedDelta.kindBits[index] + ownedDelta.kindBits[index];
    }

    const viewed = shownOf(viewedDelta.held);
    const owned = shownOf(ownedDelta.held);
    const missing = Math.max(0, snapshot.inView - countRows(viewed) - countRows(owned));
    const entered = new Set(snapshot.entered.concat(viewedDelta.entered));
    const left = new Set(snapshot.left);
    // The rest of the view is still to come, so what the client loses by going back has not despawned.
    if (startsOver && missing) for (const id of this.#gainedSince(base)) left.add(id);
    if (!this.hasSharedStates) {
      // The view has not been given the snapshot before, so this one tells of its crossings too.
      for (const id of this.#newest.entered) entered.add(id);
      for (const id of this.#newest.left) left.add(id);
    }
    if (!snapshot.baselineAge) {
      this.#baselines = [];
      this.#parcels = new Parcels(this.#game, this.#kindBits);
    }
    return {
      id: snapshot.snapshotId,
      tick,
      time: timeOf(snapshot.anchor),
      viewed,
      owned,
      viewedSamples: viewedDelta.held,
      ownedSamples: ownedDelta.held,
      missing,
      deferred: snapshot.deferred,
      still: snapshot.still,
      entered,
      left,
    };
  }

  /** Makes a decoded snapshot the newest, and a possible baseline. */
  keep(now: Instant, snapshot: DecodedSnapshot): void {
    this.#newest = snapshot;
    this.#arrivedAt = now;
    this.#isCurrent = true;
    this.#baselines.push(snapshot);
    // The oldest is the baseline in use, so the one after it goes.
    if (this.#baselines.length > this.#window + 2) this.#baselines.splice(1, 1);
  }

  /** The part of a receipt that says what has been decoded, and what has not. */
  receipt(now: Instant): Pick<Receipt, "newestSnapshotId" | "heldMs" | "partBytes" | "skipped"> {
    return {
      newestSnapshotId: this.#newest.id,
      heldMs: toMillis(now - this.#arrivedAt),
      // Only the first snapshot says whether the parcels of the last connection still count.
      partBytes: this.#isCurrent ? this.#parcels.received : 0,
      skipped: skippedBits(this.#baselines.map((held) => held.id)),
    };
  }

  /** The entities that the newest snapshot has and a baseline lacks. */
  #gainedSince(base: DecodedSnapshot): number[] {
    return this.#newest.viewed.tables.flatMap(({ ids }, kind) =>
      ids.filter((id) => !base.viewed.tables[kind].find(id)),
    );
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
