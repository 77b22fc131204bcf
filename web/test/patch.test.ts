import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import type { Loose } from "../src/loose.ts";
import { Reader, Writer } from "../src/state/bits.ts";
import { EXACT, Layout, type Row, VIEWED } from "../src/state/layout.ts";
import { capture, copyOf, equal, load, readDelta, reload, writeDelta } from "../src/state/record.ts";
import { MalformedError } from "../src/wire/wire.ts";

const lines = readFileSync(new URL("../../testdata/patches.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line, (_, v) => (v?.$map ? new Map(v.$map) : v)));
const vectors = (what: string): Loose[] => lines.filter((line) => what in line).map((line) => line[what]);
const [type] = vectors("type");
const levels = new Layout(type, "level", VIEWED);

function patched(l: Layout, base: Row, bytes: Uint8Array): Row {
  const record = copyOf(l, base);
  const r = new Reader(bytes);
  readDelta(l, r, record);
  r.finish();
  return record;
}

function recordOf(l: Layout, value: unknown, last = l.zero): Row {
  const record = l.newRecord();
  capture(l, record, value, last);
  return record;
}

function replay(l: Layout, form: number, each: (vector: Loose, base: Row, record: Row) => void) {
  const records = [l.zero];
  for (const v of vectors("patch").filter((v) => v.form === form)) {
    const record = patched(l, records[v.base], Buffer.from(v.hex, "hex"));
    each(v, records[v.base], record);
    records.push(record);
  }
}

test.each([VIEWED, EXACT] as const)("patches of form %i give what they give in Go", (form) => {
  const l = new Layout(type, "level", form);
  let compared = 0;
  replay(l, form, (v, base, record) => {
    // Equal values have equal blobs, however they were made.
    expect(equal(l, recordOf(l, load(l, record)), record)).toBe(true);
    expect(equal(l, recordOf(l, load(l, record), base), record)).toBe(true);
    if (!v.value) return;
    expect(load(l, record)).toEqual(v.value);
    const w = new Writer();
    writeDelta(l, w, record, l.zero);
    expect(Buffer.from(w.bytes()).toString("hex")).toBe(v.whole);
    compared += 1;
  });
  expect(compared).toBe(2);
});

test("a spoilt patch is refused, or gives a sound record", () => {
  let refused = 0;
  replay(levels, VIEWED, (v, base) => {
    for (let bit = 0; bit < Math.min(v.hex.length * 4, 200); bit += 3) {
      const bytes = Buffer.from(v.hex, "hex");
      bytes[bit >> 3] ^= 1 << (bit & 7);
      try {
        const record = patched(levels, base, bytes);
        expect(recordOf(levels, load(levels, record), record).blobs).toEqual(record.blobs);
      } catch (error) {
        if (!(error instanceof MalformedError)) throw error;
        refused += 1;
      }
    }
  });
  expect(refused).toBeGreaterThan(100);
});

test("hostile patches are refused as in Go", () => {
  const base = recordOf(levels, {
    ground: new Uint8Array(65536),
    queue: [1, 2, 3],
    scores: new Map([1, 5].map((n) => [n, n])),
    chests: new Map([["a", {}]]),
  });
  expect(vectors("hostile")).not.toEqual([]);
  for (const v of vectors("hostile")) expect(() => patched(levels, base, Buffer.from(v.hex, "hex"))).toThrow(v.error);
});

test("a write in place is captured, and a bad one keeps the last value", () => {
  const level = {
    ground: Array(1000).fill(1),
    rows: [[1], [2, 3]],
    path: [{ x: 1, y: 2 }],
    tiles: [{ kind: 1, hp: 2, wet: false }],
  };
  const first = recordOf(levels, level);
  level.ground[500] = 2;
  level.rows[1][1] = 4;
  level.tiles[0].wet = true;
  const second = recordOf(levels, level, first);
  expect(load(levels, second)).toMatchObject(level);
  level.path[0].y = Number.NaN;
  const third = levels.newRecord();
  expect(() => capture(levels, third, level, second)).toThrow("level.path.y is NaN");
  expect(equal(levels, third, second)).toBe(true);
});

test("reloading keeps the slices that have not changed", () => {
  const held = recordOf(levels, { ground: [1], queue: [1] });
  const first = load(levels, held);
  const second = reload(levels, recordOf(levels, { ground: [1], queue: [2] }), held, first);
  expect(second.ground).toBe(first.ground);
  expect([first.queue, second.queue]).toEqual([[1], [2]]);
});
