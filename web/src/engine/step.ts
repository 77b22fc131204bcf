import type { InputSequence, Tick } from "../clock/domains.ts";
import { messageOf } from "../errors.ts";
import type { Step } from "../game.ts";
import type { Loose } from "../loose.ts";
import { MARK_JUMPS } from "../state/layout.ts";
import { capture, load } from "../state/record.ts";
import { type Body, copyOf } from "./body.ts";
import type { Mirror } from "./mirror.ts";

/**
 * Moves a body on by one tick with the game's function, and returns what that did. Only the first prediction of an
 * input has effects, and only it is given that input's sequence as `fresh`.
 *
 * The function gets its entity anew from the record, so integers and float32s hold only what they would in Go.
 */
export function runStep(w: Mirror, body: Body, f: (step: Step, entity: Loose) => unknown, fresh?: InputSequence) {
  const { game, schedule, effects, predictor } = w;
  const { exact } = body.kind;
  const tick = (body.tick + 1) as Tick;
  const entity = load(exact, body.now);
  const next = copyOf(exact, body.now);
  const step: Step = {
    dt: 1 / schedule.rateAt(tick),
    now: schedule.millisOf(tick),
    tick,
    entity: body.id,
    shared: (name) => predictor.shared(game.shared(name)),
    emit: (name, value) => fresh && effects.emit(game.event(name), value, tick, fresh),
    spawn: (name, value) => (fresh ? effects.spawn(game.kind(name), value, tick, fresh) : 0),
    teleport: () => next.nums[exact.marks + MARK_JUMPS]++,
  };
  let result: unknown = true;
  try {
    result = f(step, entity);
  } catch (error) {
    fault(w, error);
  }
  try {
    capture(exact, next, entity, body.now);
  } catch (error) {
    fault(w, error);
  }
  body.last = body.now;
  body.now = next;
  body.tick = tick;
  return result;
}

/** A step runs many times a frame, so a fault that it repeats is reported once. */
function fault({ predictor, r }: Mirror, error: unknown): void {
  if (predictor.lastFault !== messageOf(error)) r.host.report(error);
  predictor.lastFault = messageOf(error);
}
