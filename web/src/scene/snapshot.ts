import type { NetworkTime, SnapshotId, Tick } from "../clock/domains.ts";
import type { Game, Kind } from "../game/game.ts";
import type { EntityId } from "../game/types.ts";
import { type Frame, Table } from "../state/frame.ts";

/** The state that one snapshot describes, with its delta applied. It never changes. */
export interface DecodedSnapshot {
  readonly id: SnapshotId;
  /** Zero in the bootstrap, which is the state that comes with the welcome. */
  readonly tick: Tick;
  readonly time: NetworkTime;
  /** Every entity in the player's area of interest, quantised. */
  readonly viewed: Frame;
  /** The entities that the player owns, exact and with their owner fields. */
  readonly owned: Frame;
  /** Nothing is changing, so no snapshot follows until something does. */
  readonly still: boolean;
  /** The entities that crossed the edge of the area of interest, as opposed to spawning or despawning. */
  readonly entered: ReadonlySet<EntityId>;
  readonly left: ReadonlySet<EntityId>;
}

/** Returns the state before the first snapshot. */
export function emptySnapshot(game: Game): DecodedSnapshot {
  return {
    id: 0 as SnapshotId,
    tick: 0 as Tick,
    time: 0 as NetworkTime,
    viewed: { tables: game.kinds.map((kind) => new Table(kind.viewed)) },
    owned: { tables: game.kinds.map((kind) => new Table(kind.exact)) },
    still: false,
    entered: new Set(),
    left: new Set(),
  };
}

export function hasEntity(snapshot: DecodedSnapshot, kind: Kind, id: EntityId): boolean {
  return snapshot.viewed.tables[kind.index].find(id) !== undefined;
}
