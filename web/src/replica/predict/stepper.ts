import type { Tick } from "../../clock/domains.ts";
import type { Schedule } from "../../clock/schedule.ts";
import { messageOf } from "../../errors.ts";
import type { Game, Kind, Payload } from "../../game/game.ts";
import type { EntityId, Step } from "../../game/types.ts";
import type { Loose } from "../../loose.ts";
import { SharedCache } from "../../scene/shared.ts";
import { checkFields } from "../../state/fields.ts";
import type { Frame } from "../../state/frame.ts";
import { MARK_TELEPORTS } from "../../state/layout.ts";
import { capture, copyOf, load } from "../../state/record.ts";
import type { Body } from "./body.ts";
import type { PredictorReport } from "./report.ts";

/** What a step reads besides its own entity. */
export interface StepContext {
  readonly schedule: Schedule;
  /** The newest known state, from which shared state is read. */
  readonly state: Frame;
  /** The step was written by hand, so it may write a field that its entity lacks. */
  readonly checksFields: boolean;
}

/** Takes what a step does beyond its own entity. */
export interface StepEffects {
  emit(payload: Payload, value: unknown): void;
  spawn(kind: Kind, value: unknown): EntityId;
}

/** Calls the game's step functions and motions as the server does. */
export class Stepper {
  #game: Game;
  #reports: PredictorReport[];
  #shared = new SharedCache();
  #lastError: string | undefined;

  constructor(game: Game, reports: PredictorReport[]) {
    this.#game = game;
    this.#reports = reports;
  }

  /**
   * Moves a body on by one tick with `f`, and returns its result, or true if it threw. Without `effects`, as in a
   * replay, events and spawns are ignored.
   */
  step(
    body: Body,
    f: (step: Step, entity: Loose) => unknown,
    { schedule, state, checksFields }: StepContext,
    effects?: StepEffects,
  ): unknown {
    const game = this.#game;
    const { exact } = body.kind;
    const tick = (body.tick + 1) as Tick;
    // The entity is loaded anew for each tick, so that integers and float32s hold only what they would in Go.
    const entity = load(exact, body.state);
    const next = copyOf(exact, body.state);
    const step: Loose = {
      dt: 1 / schedule.rateAt(tick),
      now: schedule.millisOf(tick),
      tick,
      entity: body.id,
      shared: (name: string) => this.#shared.get(game.shared(name), state),
      emit: (name: string, value: unknown) => effects?.emit(game.event(name), value),
      spawn: (name: string, value: unknown) => effects?.spawn(game.kind(name), value) ?? 0,
      teleport: () => exact.setMark(next, MARK_TELEPORTS, exact.mark(next, MARK_TELEPORTS) + 1),
    };
    let result: unknown = true;
    try {
      result = f(step, entity);
      if (checksFields) checkFields(body.kind, entity);
    } catch (error) {
      this.#report(error);
    }
    try {
      capture(exact, next, entity, body.state);
    } catch (error) {
      this.#report(error);
    }
    body.advance(next);
    return result;
  }

  /** A step runs many times a frame, so an error that it repeats is reported once. */
  #report(error: unknown): void {
    const message = messageOf(error);
    if (message !== this.#lastError) this.#reports.push({ type: "error", error });
    this.#lastError = message;
  }
}
