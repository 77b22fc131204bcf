import type { NetworkTime, SnapshotId, Tick } from "../clock/domains.ts";
import type { Game, Input, Kind } from "../game/game.ts";
import type { EntityId } from "../game/types.ts";
import { countRows, type Frame } from "../state/frame.ts";
import { type Held, nothingHeld, shownOf } from "../state/held.ts";
import { MARK_CONTROL, type Row } from "../state/layout.ts";
import type { Pose } from "./scene.ts";

/** The state that one snapshot describes, with its delta applied. It never changes. */
export interface DecodedSnapshot {
  readonly id: SnapshotId;
  /** Zero in the bootstrap, which is the state that comes with the welcome. */
  readonly tick: Tick;
  readonly time: NetworkTime;
  /** Every entity in the player's area of interest, quantised. One that waits is where its last sample has it by now. */
  readonly viewed: Frame;
  /** The entities that the player owns, exact and with their owner fields. */
  readonly owned: Frame;
  /** The samples that those two are drawn from. */
  readonly viewedSamples: Held;
  readonly ownedSamples: Held;
  /** Counts the entities in view that have not come at all. */
  readonly missing: number;
  /** Counts all that wait for a later snapshot. */
  readonly deferred: number;
  /** Nothing is changing, so no snapshot follows until something does. */
  readonly still: boolean;
  /** The entities that crossed the edge of the area of interest, as opposed to spawning or despawning. */
  readonly entered: ReadonlySet<EntityId>;
  readonly left: ReadonlySet<EntityId>;
}

/** Returns the state before the first snapshot. */
export function emptySnapshot(game: Game): DecodedSnapshot {
  const viewedSamples = nothingHeld(game.kinds.map((kind) => kind.viewed));
  const ownedSamples = nothingHeld(game.kinds.map((kind) => kind.exact));
  return {
    id: 0 as SnapshotId,
    tick: 0 as Tick,
    time: 0 as NetworkTime,
    viewed: shownOf(viewedSamples),
    owned: shownOf(ownedSamples),
    viewedSamples,
    ownedSamples,
    missing: 0,
    deferred: 0,
    still: false,
    entered: new Set(),
    left: new Set(),
  };
}

/** The share of the entities in view that have come. */
export function loadedShare({ viewed, missing }: DecodedSnapshot): number {
  if (!missing) return 1;
  const held = countRows(viewed);
  return held / (held + missing);
}

export function hasEntity(snapshot: DecodedSnapshot, kind: Kind, id: EntityId): boolean {
  return snapshot.viewed.tables[kind.index].find(id) !== undefined;
}

/** Finds an entity in a snapshot, or in what was drawn from one. The exact copy is preferred. */
export function bestPose(frames: { viewed: Frame; owned: Frame }, kind: Kind, id: EntityId): Pose | undefined {
  const viewed = frames.viewed.tables[kind.index].find(id);
  if (!viewed) return undefined;
  const owned = frames.owned.tables[kind.index].find(id);
  return owned ? { layout: kind.exact, record: owned } : { layout: kind.viewed, record: viewed };
}

/** The entity that a player steers, with its type of input and its exact state. */
export interface Control {
  readonly id: EntityId;
  readonly input: Input;
  readonly record: Row;
}

/** What a snapshot has its player steer. */
export function controlOf({ owned }: DecodedSnapshot, game: Game): Control | undefined {
  for (const [kindIndex, table] of owned.tables.entries()) {
    for (const [i, id] of table.ids.entries()) {
      const record = table.row(i);
      const input: Input | undefined = game.inputs[table.layout.mark(record, MARK_CONTROL) - 1];
      if (input?.kind.index === kindIndex) return { id, input, record };
    }
  }
  return undefined;
}
