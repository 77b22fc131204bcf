import type { EntityChange, GameEvent } from "../../scene/scene.ts";

/** One thing that prediction has to tell the game. */
export type PredictorReport =
  | EntityChange
  | { readonly type: "event"; readonly event: GameEvent }
  /** A predicted event that did not happen on the server. */
  | { readonly type: "withdrawn"; readonly event: GameEvent }
  /** What a step function threw, or the error for a value of its that cannot travel. */
  | { readonly type: "error"; readonly error: unknown };
