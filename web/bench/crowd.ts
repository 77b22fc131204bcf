// Packs a crowd as the server does: each float against its prediction, and under a budget only some of the entities.

import { zigzag } from "../src/bytes.ts";
import { nearest } from "../src/math.ts";
import { bitLength, Writer } from "../src/state/bits.ts";
import { decodeDelta } from "../src/state/decoder.ts";
import { type Held, nothingHeld } from "../src/state/held.ts";
import type { Layout, Row } from "../src/state/layout.ts";
import { capture, writeDelta } from "../src/state/record.ts";
import type { Sample } from "../src/state/sample.ts";
import { predict } from "../src/state/update.ts";

/** Writes the Golomb code of order zero, which is the only one used here. */
function writeCode(w: Writer, v: number): void {
  const zeros = bitLength(v + 1) - 1;
  w.bits(0, zeros);
  w.bool(true);
  w.bits(v + 1, zeros);
}

/** Packs one kind, whose floats all have a step and whose other fields never change. Entity i has the ID i + 1. */
export class CrowdEncoder {
  #layout: Layout;
  #held: Held;

  constructor(layout: Layout) {
    this.#layout = layout;
    this.#held = nothingHeld([layout]);
  }

  /** The first delta has every entity. A later one has each entity once in `every` ticks, which is at most 15. */
  next(tick: number, entities: object[], every: number): Uint8Array {
    const base = this.#held;
    const isFirst = !base.tick;
    const partial = every > 1 && !isFirst;
    const w = new Writer();
    w.bool(true);
    w.bool(partial);
    if (partial) w.bits(0, 4);
    for (const _ of this.#layout.floats) writeCode(w, 0);
    w.uint(0);
    const record = this.#layout.newRecord();
    const sample = base.tables[0].newCursor();
    let next = 0;
    for (const [place, entity] of entities.entries()) {
      if (partial && (place + tick) % every !== 0) continue;
      capture(this.#layout, record, entity, this.#layout.zero);
      if (isFirst) {
        writeCode(w, 1);
        w.uint(1);
        w.bool(false);
        writeDelta(this.#layout, w, record, this.#layout.zero);
        continue;
      }
      writeCode(w, place === next ? 0 : place - next + 1);
      next = place + 1;
      if (partial) w.bool(false);
      base.tables[0].read(place, base.tick, sample);
      this.#writeUpdate(w, record, sample, tick);
    }
    writeCode(w, 1);
    w.uint(0);
    const bytes = w.bytes();
    this.#held = decodeDelta(bytes, { tick, base, carried: base, parcels: { record: () => undefined } }).held;
    return bytes;
  }

  #writeUpdate(w: Writer, record: Row, base: Sample, tick: number): void {
    if (!base.moving) {
      writeDelta(this.#layout, w, record, base.record);
      return;
    }
    for (const { slot, scalar } of this.#layout.floats) {
      const at = base.record.at + slot;
      const predicted = predict(scalar, base.record.nums[at], base.velocity[at], tick - base.tick);
      const { stepsPerUnit } = scalar;
      writeCode(w, zigzag(nearest(record.nums[slot] * stepsPerUnit) - nearest(predicted * stepsPerUnit)));
    }
    w.bool(false);
  }
}
