import type { StepFunctions } from "../../game/functions.ts";
import type { Kind } from "../../game/game.ts";
import type { Step } from "../../game/types.ts";
import type { Loose } from "../../loose.ts";
import { checkFields } from "../../state/fields.ts";
import type { Layout, Row } from "../../state/layout.ts";
import { capture, load } from "../../state/record.ts";
import type { Body } from "./body.ts";
import type { Reports } from "./report.ts";

export type StepFunction = (step: Step, entity: Loose, input: Loose) => unknown;

/**
 * Calls the game's functions, and makes up for what Go's types and its copying of structs would do. Whatever goes wrong
 * is reported, and the tick goes on.
 */
export class Calls {
  #functions: StepFunctions;
  #reports: Reports;
  /** A function that was written by hand has run since the last `beginTick`. */
  #ranByHand = false;
  /** By kind. */
  #scratch: Row[] = [];

  constructor(functions: StepFunctions, reports: Reports) {
    this.#functions = functions;
    this.#reports = reports;
  }

  beginTick(): void {
    this.#ranByHand = false;
  }

  /** Returns the function's result, or true if it threw. */
  call(f: StepFunction, step: Step, entity?: Loose, input?: Loose): unknown {
    if (!this.#functions.isGenerated(f)) this.#ranByHand = true;
    try {
      return f(step, entity, input);
    } catch (error) {
      this.#reports.failed(error);
      return true;
    }
  }

  /** Leaves a body's object as Go's struct would start the next tick. */
  endTick(body: Body): void {
    const { kind } = body;
    // Code by hand may have put in an object that lacks fields, or that something else holds too.
    if (this.#ranByHand && !kind.whole.isFlat) {
      this.#checkFields(body);
      body.value = this.copy(kind, body.value, body.current);
    }
    if (kind.member) kind.snap(body.value);
    else kind.settle(body.value);
  }

  /** Records a body's object after a tick. */
  capture(body: Body, tick: number): void {
    if (this.#ranByHand) this.#checkFields(body);
    try {
      body.capture(tick);
    } catch (error) {
      this.#reports.failed(error);
    }
  }

  /** Copies an entity whole. A field that cannot travel takes its value from `last`. */
  copy({ whole, index }: Kind, value: unknown, last: Row): Loose {
    this.#scratch[index] ??= whole.newRecord();
    return load(whole, this.record(whole, this.#scratch[index], value, last));
  }

  /** Captures a value in `dst`, and returns that. */
  record(layout: Layout, dst: Row, value: unknown, last: Row): Row {
    try {
      capture(layout, dst, value, last);
    } catch (error) {
      this.#reports.failed(error);
    }
    return dst;
  }

  #checkFields({ kind, value }: Body): void {
    try {
      checkFields(kind, value);
    } catch (error) {
      this.#reports.failed(error);
    }
  }
}
