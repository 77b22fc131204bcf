import { messageOf } from "../../errors.ts";
import type { Kind } from "../../game/game.ts";
import type { EntityId } from "../../game/types.ts";
import type { Change, EntityChange, GameEvent } from "../../scene/scene.ts";
import type { Row } from "../../state/layout.ts";
import { load } from "../../state/record.ts";
import type { Counters } from "../../stats.ts";

/** One thing that prediction has to tell the game. */
export type PredictorReport =
  | EntityChange
  /** The server's state has visibly changed the prediction of an entity, and moved it this far. */
  | { readonly type: "correction"; readonly kind: Kind; readonly id: EntityId; readonly size: number }
  | { readonly type: "event"; readonly event: GameEvent }
  /** A predicted event that did not happen on the server. */
  | { readonly type: "withdrawn"; readonly event: GameEvent }
  /** What a step function threw, or the error for a value of its that cannot travel. */
  | { readonly type: "error"; readonly error: unknown };

/** Bounds the errors that wait for the end of a frame. */
const maxErrors = 8;

/** Queues what the game should be told, and counts it. */
export class Reports {
  #changes: PredictorReport[] = [];
  #events: PredictorReport[] = [];
  #errors: PredictorReport[] = [];
  /** The messages of the newest errors. */
  #recentErrors: string[] = [];
  #counters: Counters;

  constructor(counters: Counters) {
    this.#counters = counters;
  }

  /** Takes the oldest report. Those about entities come before events, so that an event can name one that is new. */
  next(): PredictorReport | undefined {
    return this.#errors.shift() ?? this.#changes.shift() ?? this.#events.shift();
  }

  /** The pose is read when the report is delivered. */
  changed(kind: Kind, change: Change, pose: Row): void {
    this.#changes.push({ type: "change", kind, change, entity: () => load(kind.exact, pose) });
  }

  corrected(kind: Kind, id: EntityId, size: number): void {
    this.#counters.corrections += 1;
    this.#counters.correctionSum += size;
    this.#counters.largestCorrection = Math.max(this.#counters.largestCorrection, size);
    this.#changes.push({ type: "correction", kind, id, size });
  }

  predicted(event: GameEvent): void {
    this.#events.push({ type: "event", event });
  }

  withdrawn(event: GameEvent): void {
    this.#counters.withdrawn += 1;
    this.#events.push({ type: "withdrawn", event });
  }

  /** Steps run many times a frame, so an error that they repeat is reported once. */
  failed(error: unknown): void {
    const message = messageOf(error);
    if (this.#recentErrors.includes(message) || this.#errors.length === maxErrors) return;
    this.#recentErrors = [message, ...this.#recentErrors].slice(0, maxErrors);
    this.#errors.push({ type: "error", error });
  }
}
