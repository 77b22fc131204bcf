import type { Kind } from "../../game/game.ts";
import type { EntityId } from "../../game/types.ts";
import type { EntityChange, Why } from "../../scene/scene.ts";
import { bestPose, type DecodedSnapshot } from "../../scene/snapshot.ts";
import { load } from "../../state/record.ts";

/** The entities that have appeared between two snapshots, or those that have disappeared. */
export interface Changes {
  readonly type: "changes";
  /** The one of the two snapshots that has them. */
  readonly snapshot: DecodedSnapshot;
  readonly changes: readonly EntityChange[];
}

/** Reports the entities that are in `to` and not in `from`. Those of a session's first snapshot have all "entered". */
export function appearances(
  kinds: readonly Kind[],
  from: DecodedSnapshot,
  to: DecodedSnapshot,
  isFirst: boolean,
): Changes {
  return difference(kinds, to, from, (id) => (isFirst || to.entered.has(id) ? "entered" : "spawned"));
}

/** Reports the entities that are in `from` and not in `to`. */
export function disappearances(kinds: readonly Kind[], from: DecodedSnapshot, to: DecodedSnapshot): Changes {
  return difference(kinds, from, to, (id) => (to.left.has(id) ? "left" : "despawned"));
}

/** Reports the entities that are in `a` and not in `b`, with their state in `a`. */
function difference(
  kinds: readonly Kind[],
  a: DecodedSnapshot,
  b: DecodedSnapshot,
  why: (id: EntityId) => Why,
): Changes {
  const changes: EntityChange[] = [];
  for (const kind of kinds) {
    const table = a.viewed.tables[kind.index];
    const other = b.viewed.tables[kind.index];
    if (kind.mode === "shared" || table === other) continue;
    let cursor = 0;
    for (let i = 0; i < table.ids.length; i++) {
      const id = table.ids[i];
      cursor = other.seek(cursor, id);
      if (other.ids[cursor] !== id) changes.push(changeOf(a, kind, id, why(id)));
    }
  }
  return { type: "changes", snapshot: a, changes };
}

function changeOf(snapshot: DecodedSnapshot, kind: Kind, id: EntityId, why: Why): EntityChange {
  const entity = () => load(kind.exact, bestPose(snapshot, kind, id)!.record);
  return { type: "change", kind, change: { id, why, was: 0 }, entity };
}

/**
 * Returns `next` with the crossings of the snapshot before it, which is being dropped unseen. Only those are kept that
 * the game will still be told of when the view goes from `shown` to `next`.
 */
export function inheritCrossings(
  shown: DecodedSnapshot,
  dropped: DecodedSnapshot,
  next: DecodedSnapshot,
): DecodedSnapshot {
  const has = (snapshot: DecodedSnapshot, id: EntityId) => snapshot.viewed.tables.some((table) => table.find(id));
  const entered = new Set(next.entered);
  const left = new Set(next.left);
  for (const id of dropped.left) {
    if (!next.entered.has(id) && has(shown, id)) left.add(id);
  }
  for (const id of dropped.entered) {
    if (has(next, id)) entered.add(id);
  }
  return { ...next, entered, left };
}
