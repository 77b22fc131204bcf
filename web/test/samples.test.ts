import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Game } from "../src/game/game.ts";
import type { Loose } from "../src/loose.ts";
import { Parcels } from "../src/protocol/parcel.ts";
import { decodeDelta } from "../src/state/decoder.ts";
import { ageOf, type Held, meanAge, nothingHeld, shownOf } from "../src/state/held.ts";
import { EXACT, Layout, VIEWED } from "../src/state/layout.ts";
import { parseSchema } from "../src/state/schema.ts";
import { MalformedError } from "../src/wire/wire.ts";

const linesOf = (file: string): Loose[] =>
  readFileSync(new URL(`../../testdata/${file}`, import.meta.url), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** Each entity as its ID, its sample's tick, the ticks of its fade, its age, its velocity, and the record that is drawn. */
function rowsOf(held: Held) {
  const drawn = shownOf(held);
  return held.tables.flatMap((table, kind) => {
    const { ids, layout } = table.records;
    const s = table.newCursor();
    return ids.map((id, row) => {
      table.read(row, held.tick, s);
      const { at } = s.record;
      const velocity = s.moving ? layout.floats.map(({ slot }) => s.velocity[at + slot]) : null;
      const nums = [...drawn.tables[kind].nums.subarray(at, at + layout.nums)];
      return [id, s.tick, s.fadeTicks, ageOf(held, kind, id), velocity, nums];
    });
  });
}

test.each([VIEWED, EXACT] as const)("tables of form %i give Go's samples and fades, bit for bit", (form) => {
  const lines = linesOf("samples.jsonl");
  const layouts = parseSchema(lines[0].schema).kinds.map((kind) => new Layout(kind.type, kind.name, form));
  const { nums } = lines.find((line) => line.parcels?.form === form).parcels;
  const parcels = {
    record: (number: number, layout: Layout) =>
      layouts[number - 1] === layout ? { ...layout.zero, nums: Float64Array.from(nums[number - 1]) } : undefined,
  };
  const kept = [nothingHeld(layouts)];
  for (const { delta: v } of lines.filter((line) => line.delta?.form === form)) {
    const context = { tick: v.tick, base: kept[v.base], carried: kept[v.carried], parcels };
    const decode = () => decodeDelta(Buffer.from(v.hex, "hex"), context);
    if (!v.read) {
      expect(decode, v.hex).toThrow(MalformedError);
      continue;
    }
    const { held, entered, kindBits } = decode();
    expect({ rows: rowsOf(held), meanAge: meanAge(held), entered, kindBits }, v.hex).toEqual(v.read);
    if (v.keep) kept.push(held);
  }
  expect(kept.length).toBeGreaterThan(30);
});

test("parcels are joined, kept, dropped and refused as in Go", () => {
  const [schema, ...connections] = linesOf("parcels.jsonl");
  const game = new Game(schema);
  const layouts = [...game.kinds.map((kind) => kind.viewed), ...game.kinds.map((kind) => kind.exact)];
  const keptIn = (parcels: Parcels) =>
    Array.from({ length: 66 }).flatMap((_, number) =>
      layouts.flatMap((layout, place) => {
        const record = parcels.record(number, layout);
        return record ? [[number, place, [...record.nums], record.blobs]] : [];
      }),
    );
  for (const parts of connections) {
    const parcels = new Parcels(game, [0, 0]);
    for (const { hex, done, kept } of parts) {
      const bytes = Buffer.from(hex, "hex");
      parcels.drop(done);
      if (!kept) {
        expect(() => parcels.add(bytes), hex).toThrow(MalformedError);
        continue;
      }
      parcels.add(bytes);
      // A transport may reuse its buffer.
      bytes.fill(0xff);
      expect(keptIn(parcels), hex).toEqual(kept);
    }
  }
  expect(connections.length).toBeGreaterThan(30);
});
