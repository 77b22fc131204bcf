import type { Tick } from "../clock/domains.ts";
import { Writer } from "../state/bits.ts";
import type { Layout, Row } from "../state/layout.ts";
import { writeDelta } from "../state/record.ts";

/** Bounds the inputs in one batch. */
export const maxBatch = 512;
/** A server reports how early inputs came in these parts of a millisecond. */
export const earlinessUnitsPerMs = 10;

const fractionBits = 16;
/** How finely a view claim places a frame between two snapshots. */
export const fractionSteps = 1 << fractionBits;

/** What a player was looking at: the snapshots of two ticks, and how far between them. The server rewinds to it. */
export interface ViewClaim {
  readonly from: number;
  readonly to: number;
  /** Under `fractionSteps`. */
  readonly fraction: number;
}

/** The claim of a player who sees the present. */
export const presentView: ViewClaim = { from: 0, to: 0, fraction: 0 };

/** One input of a batch. */
export interface InputEntry {
  readonly tick: Tick;
  readonly view: ViewClaim;
  readonly record: Row;
}

/** Packs inputs, each as a delta from the one before. The first follows a zero record, one tick earlier. */
export function packInputs(layout: Layout, entries: readonly InputEntry[]): Uint8Array {
  const w = new Writer();
  let before = { tick: entries[0].tick - 1, record: layout.zero };
  for (const entry of entries) {
    const { tick, view, record } = entry;
    const skippedTicks = tick - before.tick - 1;
    w.bool(skippedTicks > 0);
    if (skippedTicks > 0) w.uint(skippedTicks);
    const hasView = view.from > 0;
    w.bool(hasView);
    if (hasView) {
      w.int(tick - view.from);
      w.uint(view.to - view.from);
      w.bits(view.fraction, fractionBits);
    }
    writeDelta(layout, w, record, before.record);
    before = entry;
  }
  return w.bytes();
}
