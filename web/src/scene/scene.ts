// This folder holds the plain values that the replica, the view and the predictor hand each other. This file has what
// the game is told of its entities and events.

import type { InputSequence, NetworkTime, Revision, Tick } from "../clock/domains.ts";
import type { Kind, Payload } from "../game/game.ts";
import type { EntityId } from "../game/types.ts";
import type { Loose } from "../loose.ts";

/** Says when an event happened. One that was lost and repaired fires late, with its own time. */
export interface Occurrence {
  tick: Tick;
  time: NetworkTime;
  /** Rises with each event of the zone. It is zero in a prediction. */
  revision: Revision;
  /** The client's own step emitted it. The server's copy will not fire again. */
  predicted: boolean;
}

/** One event, from the server or from prediction. */
export interface GameEvent {
  readonly payload: Payload;
  readonly value: Loose;
  readonly when: Occurrence;
  /** The player's own input whose step emitted it, or zero. */
  readonly cause: InputSequence;
}

/**
 * The cause of a change.
 *
 * - "spawned", "despawned": the entity's life began or ended. These take effect on the render clock.
 * - "entered", "left": it crossed the edge of the area of interest, or the client joined or moved on from its zone.
 * - "predicted": the client's own step spawned it, under a provisional ID.
 * - "confirmed": the server spawned it too, and it takes the server's ID.
 * - "withdrawn": the server did not.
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
