import type { EntityId } from "../game.ts";
import type { Loose } from "../loose.ts";
import type { Frame } from "../state/frame.ts";
import type { Row } from "../state/layout.ts";
import { equal, load } from "../state/record.ts";
import type { Body } from "./body.ts";
import type { Kind } from "./game.ts";
import type { Mirror, Sample } from "./mirror.ts";
import { pair } from "./track.ts";

/**
 * The cause of a change. "spawned", "despawned", "entered" and "left" take effect on the render clock; the last two are
 * about an entity that lives on outside the area of interest, or in a zone that the client has just joined or moved on
 * from. "predicted" is the client's own spawn, under a provisional ID. It is later "confirmed", and takes the server's
 * ID, or "withdrawn".
 */
export type Why = "spawned" | "despawned" | "entered" | "left" | "predicted" | "confirmed" | "withdrawn";

/** An entity's appearing in a client's view, or disappearing from it. */
export interface Change {
  id: EntityId;
  why: Why;
  /** The provisional ID that a confirmed entity had until now, and otherwise 0. */
  was: EntityId;
}

// Every form of a kind puts a field in the same slot, so the exact layout loads them all.
const entityOf = (kind: Kind, record: Row): Loose => load(kind.exact, record);

export const sees = (sample: Sample, { kind, id }: Body): boolean => !!sample.viewed.tables[kind.index].find(id);

/** The entities of a kind as the last frame drew them. A prediction is preferred to an exact copy, and that to the rest. */
export function poses({ view, effects, predictor: { self } }: Mirror, kind: Kind): Map<EntityId, Loose> {
  const entities = new Map<EntityId, Loose>();
  pair(view.viewed.drawn.tables[kind.index], view.owned.drawn.tables[kind.index], (viewed, exact, id) => {
    entities.set(id, entityOf(kind, self?.id === id ? self.pose : (exact ?? viewed)));
  });
  for (const spawn of effects.spawns) {
    entities.delete(spawn.id);
    if (spawn.kind === kind && !spawn.gone) entities.set(spawn.id, entityOf(kind, spawn.pose));
  }
  return entities;
}

/** One of `poses`. */
export function poseOf({ view, effects, predictor: { self } }: Mirror, kind: Kind, id: EntityId): Loose | undefined {
  const spawn = effects.spawnOf(id);
  if (spawn) return spawn.kind === kind && !spawn.gone ? entityOf(kind, spawn.pose) : undefined;
  const viewed = view.viewed.drawn.tables[kind.index].find(id);
  return (
    viewed && entityOf(kind, self?.id === id ? self.pose : (view.owned.drawn.tables[kind.index].find(id) ?? viewed))
  );
}

/** The entity that the player controls, by the newest snapshot, or zero. */
export const controlled = (w: Mirror): EntityId => w.predictor.findControlled()[0] ?? 0;

/** A shared state as the last frame drew it or, before the first, as it is about to. */
export function shared({ view, none, newest }: Mirror, kind: Kind): Loose {
  return loadShared(view.shared, kind, view.at === none ? newest.viewed : view.viewed.drawn);
}

export interface Loaded {
  record: Row;
  value: Loose;
}

/** Unpacks a shared state again only when it changes, since it may hold a whole level. */
export function loadShared(byKind: Loaded[], kind: Kind, frame: Frame): Loose {
  const { index, viewed } = kind;
  const table = frame.tables[index];
  const record = table.ids.length ? table.row(0) : viewed.zero;
  const last = byKind[index];
  // Keeping the newest record keeps its blobs comparable by reference.
  byKind[index] = { record, value: last && equal(viewed, last.record, record) ? last.value : entityOf(kind, record) };
  return byKind[index].value;
}

/** Tells the game of the entities that one sample has and the one before it lacks. */
export function appear(w: Mirror, from: Sample, to: Sample): void {
  compare(w, to, from, (id) => (from === w.none || to.entered?.has(id) ? "entered" : "spawned"));
}

export function disappear(w: Mirror, from: Sample, to: Sample): void {
  compare(w, from, to, (id) => (to.left?.has(id) ? "left" : "despawned"));
}

/** The player's predicted spawns are left out: they have been reported on their own timeline. */
function compare({ game, r, effects }: Mirror, has: Sample, lacks: Sample, why: (id: EntityId) => Why): void {
  for (const kind of game.kinds) {
    const { index, name } = kind;
    if (!r.onChange.has(name)) continue;
    pair(has.viewed.tables[index], lacks.viewed.tables[index], (viewed, both, id) => {
      if (both || effects.spawnOf(id)) return;
      r.onChange.call(name, { id, why: why(id), was: 0 }, entityOf(kind, has.owned.tables[index].find(id) ?? viewed));
    });
  }
}
