import { Writer } from "../state/bits.ts";
import { writeDelta } from "../state/record.ts";
import type { InputBatch } from "../wire/messages.ts";
import type { Sampler } from "./sampler.ts";

/** How finely a claim places a frame between two snapshots. */
export const fractionSteps = 1 << 16;
// These bound one batch. A client sends the newest inputs that fit.
const maxBatch = 512;
const maxBatchBytes = 700;

/** What a player was looking at: the snapshots of two ticks, and how far between them. From tick 0 is the present. */
export interface Claim {
  readonly from: number;
  readonly to: number;
  /** Under `fractionSteps`. */
  readonly fraction: number;
}

export const present: Claim = { from: 0, to: 0, fraction: 0 };

/** Packs the inputs that are not yet acknowledged, or as many of the newest as fit, if there are any. */
export function batch({ pending, acked, input }: Sampler): InputBatch | undefined {
  let inputs = pending.filter((p) => p.sequence > acked).slice(-maxBatch);
  for (; inputs.length; inputs = inputs.slice(Math.max(1, inputs.length >> 2))) {
    const { layout, index: type } = input!;
    const [first] = inputs;
    const w = new Writer();
    // The first follows a zero record, one tick earlier.
    let before = { tick: first.tick - 1, record: layout.zero };
    for (const next of inputs) {
      const { tick, view } = next;
      const skipped = tick - before.tick - 1;
      w.bool(skipped > 0);
      if (skipped) w.uint(skipped);
      w.bool(view.from > 0);
      if (view.from) {
        w.int(tick - view.from);
        w.uint(view.to - view.from);
        w.bits(view.fraction, 16);
      }
      writeDelta(layout, w, next.record, before.record);
      before = next;
    }
    if (w.len <= 8 * maxBatchBytes || inputs.length === 1) {
      return { firstSequence: first.sequence, firstTick: first.tick, count: inputs.length, type, inputs: w.bytes() };
    }
  }
}
