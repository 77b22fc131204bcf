import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import type { SnapshotId } from "../src/clock/domains.ts";
import { Assembler, MAX_FRAGMENTS } from "../src/order/fragments.ts";
import { MAX_OUTBOX, MAX_OUTBOX_BYTES, Outbox } from "../src/order/outbox.ts";
import { MAX_STAGED, NO_CLOCK, Stage } from "../src/order/stage.ts";
import { MalformedError } from "../src/wire/wire.ts";

function drain<T>(next: () => T | undefined): T[] {
  const all: T[] = [];
  for (let v = next(); v !== undefined; v = next()) all.push(v);
  return all;
}

test("a stage gives out and asks for what Go's does", () => {
  const stage = new Stage<number>();
  const text = readFileSync(new URL("../../testdata/stage.jsonl", import.meta.url), "utf8");
  for (const line of text.trim().split("\n")) {
    const v = JSON.parse(line);
    const now = v.now ?? NO_CLOCK;
    expect(stage.put(v.id, v.time, now, v.id), line).toEqual([v.fresh, false]);
    if (v.forgo) stage.forgo(v.id);
    expect(stage.missing(now, 30), line).toEqual([v.missing, v.expires ?? NO_CLOCK]);
    const applied = drain(() => stage.next(now));
    expect(applied, line).toEqual(v.applied);
  }
});

test("a full stage drops its oldest", () => {
  const stage = new Stage<number>();
  const puts = Array.from({ length: MAX_STAGED + 1 }, (_, i) => stage.put((i + 2) as SnapshotId, 0, 0, i + 2));
  expect(puts.findIndex(([, overflowed]) => overflowed)).toBe(MAX_STAGED);
  expect([stage.len, stage.next(0), stage.floor]).toEqual([MAX_STAGED, 3, 3]);
});

test("fragments join in any order, and the oldest partial snapshot is given up", () => {
  const assembler = new Assembler();
  const buffer = new Uint8Array(1);
  const add = (id: number, index: number, count: number, byte: number) =>
    assembler.add(id, index, count, buffer.fill(byte))?.join("") ?? "";
  const wholes = [add(1, 2, 3, 3), add(2, 0, 2, 7), add(1, 0, 3, 1), add(1, 0, 3, 9), add(1, 1, 3, 2), add(2, 1, 2, 8)];
  expect(wholes).toEqual(["", "", "", "", "123", "78"]);
  for (let id = 10; id <= 26; id++) add(id, 0, 2, 1);
  expect([add(11, 1, 2, 2), add(10, 1, 2, 2)]).toEqual(["12", ""]);
});

test.each([
  [2, 0, 0, 1],
  [2, 2, 2, 1],
  [2, 0, MAX_FRAGMENTS + 1, 1],
  [2, 0, 2, 0],
  [1, 1, 3, 1],
])("snapshot %i: fragment %i of %i, with %i bytes, is refused", (id, index, count, size) => {
  const assembler = new Assembler();
  assembler.add(1, 0, 2, new Uint8Array(1));
  expect(() => assembler.add(id, index, count, new Uint8Array(size))).toThrow(MalformedError);
});

test("an outbox repeats only what is unacknowledged", () => {
  const outbox = new Outbox();
  const send = () =>
    drain(() => outbox.next())
      .map(({ messageSequence, type }) => [messageSequence, type])
      .join(" ");
  for (const type of [7, 8, 9]) outbox.add({ type, payload: new Uint8Array(1) });
  expect([send(), send()]).toEqual(["1,7 2,8 3,9", ""]);
  outbox.rewind();
  outbox.acknowledge(1);
  outbox.acknowledge(0);
  expect(() => outbox.acknowledge(4)).toThrow(MalformedError);
  expect([send(), outbox.kept.length]).toEqual(["2,8 3,9", 2]);
});

test.each([
  [1, MAX_OUTBOX],
  [MAX_OUTBOX_BYTES / 4, 4],
])("an outbox has room for messages of %i bytes %i times", (size, room) => {
  const outbox = new Outbox();
  const message = { payload: new Uint8Array(size) };
  while (outbox.fits(size)) outbox.add(message);
  outbox.acknowledge(1);
  expect([outbox.newest, outbox.fits(size)]).toEqual([room, true]);
});
