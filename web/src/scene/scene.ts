// This folder holds the plain values that the replica, the view and the predictor hand each other. This file has what
// the game is told of its entities and events.

import type { NetworkTime, Revision, Tick } from "../clock/domains.ts";
import type { Kind, Payload } from "../game/game.ts";
import type { EntityId } from "../game/types.ts";
import type { Loose } from "../loose.ts";
import type { Layout, Row } from "../state/layout.ts";

/** Says when an event happened. One that was lost and repaired fires late, with its own time. */
export interface Occurrence {
  tick: Tick;
  time: NetworkTime;
  /** Rises with each event of the zone. It is zero in a prediction. */
  revision: Revision;
  /** The client's prediction emitted it. The server's copy will not fire again. */
  predicted: boolean;
}

/** One event, from the server or from prediction. */
export interface GameEvent {
  readonly payload: Payload;
  /** Packed, so that no callback can change it. */
  readonly bytes: Uint8Array;
  readonly when: Occurrence;
  /** That of the step which emitted it, if the client predicts that step, or zero. */
  readonly stepTick: number;
}

/** An entity as it is drawn. The exact layout of its kind can load the record, whichever layout that has. */
export interface Pose {
  readonly layout: Layout;
  readonly record: Row;
}

/**
 * The cause of a change.
 *
 * - "spawned", "despawned": the entity's life began or ended. These take effect on the render clock, unless it is predicted.
 * - "entered", "left": it crossed the edge of the area of interest, or the client joined or moved on from its zone.
 * - "predicted": a step has spawned it ahead of the server, under a provisional ID.
 * - "confirmed": the server spawned it too, and it takes the server's ID.
 * - "withdrawn": it never happened.
 */
export type Why = "spawned" | "despawned" | "entered" | "left" | "predicted" | "confirmed" | "withdrawn";

/** An entity's appearing in a client's view, or disappearing from it. */
export interface Change {
  id: EntityId;
  why: Why;
  /** The provisional ID that a confirmed entity had until now, and otherwise 0. */
  was: EntityId;
}

/** A change, with the entity that it is about. */
export interface EntityChange {
  readonly type: "change";
  readonly kind: Kind;
  readonly change: Change;
  /** Builds the entity's first or last state. It is a function because most kinds have no callback to give it to. */
  entity(): Loose;
}
