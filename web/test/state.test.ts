import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Game } from "../src/game/game.ts";
import type { Loose } from "../src/loose.ts";
import { Reader, Writer } from "../src/state/bits.ts";
import { absorb, blend, displace, extrapolate } from "../src/state/blend.ts";
import { Codec } from "../src/state/codec.ts";
import { alike, differs, distance } from "../src/state/compare.ts";
import { decodeDelta } from "../src/state/decoder.ts";
import { Table } from "../src/state/frame.ts";
import { type Held, nothingHeld, shownOf } from "../src/state/held.ts";
import { enforce, fade, latch, neutralise, rises } from "../src/state/input.ts";
import {
  EXACT,
  type Form,
  INPUT,
  Layout,
  MARK_TELEPORTS,
  MEMBER_EXACT,
  MEMBER_VIEWED,
  type Row,
  VIEWED,
} from "../src/state/layout.ts";
import { Presses } from "../src/state/presses.ts";
import { capture, copyOf, equal, load, readDelta as readRecord, set, writeDelta } from "../src/state/record.ts";
import { parseSchema, type Schema } from "../src/state/schema.ts";
import { MalformedError } from "../src/wire/wire.ts";
import { chance } from "./chance.ts";

const lines = readFileSync(new URL("../../testdata/state.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line, (_, v) => (v?.$map ? new Map(v.$map) : v)));

function vectors(what: string): Loose[] {
  const found = lines.filter((line) => what in line).map((line) => line[what]);
  if (!found.length) throw new Error(`no vectors of ${what}`);
  return found;
}

const [schemaText] = vectors("schema");
const schema = parseSchema(schemaText);
const letters = new Codec(schema.messages[0].type, "letter");
const sticks = new Layout(schema.inputs[0].type, "stick", INPUT);
const ships = new Layout(schema.kinds[1].type, "ship", EXACT);
const bytes = (hex: string) => Uint8Array.from(Buffer.from(hex, "hex"));
const hex = (b: Uint8Array) => Buffer.from(b).toString("hex");

const nothing = ({ kinds }: Schema, form: Form) => nothingHeld(kinds.map((k) => new Layout(k.type, k.name, form)));

function readDelta(b: Uint8Array, tick: number, base: Held): Held {
  return decodeDelta(b, { tick, base, carried: base, parcels: { record: () => undefined } }).held;
}

/** A copy of a record in the second row of a table, where a forgotten offset shows. */
function inTable(l: Layout, r: Row): Row {
  const table = new Table(l);
  table.append(1, l.zero);
  table.append(2, r);
  return table.find(2)!;
}

test("bad schemas are refused", () => {
  for (const text of [...vectors("badSchema"), "null", "7"]) {
    expect(() => parseSchema(text), text).toThrow();
  }
});

test("payloads pack and unpack as in Go", () => {
  for (const v of vectors("payload")) {
    if (v.value) expect(hex(letters.marshal(v.value))).toBe(v.hex);
    if (v.read) expect(letters.unmarshal(bytes(v.hex))).toStrictEqual(v.read);
    else expect(() => letters.unmarshal(bytes(v.hex)), v.hex).toThrow(MalformedError);
  }
});

test("missing fields are zero, even with a name that objects inherit", () => {
  const zero = letters.unmarshal(letters.marshal(undefined));
  expect(zero).toMatchObject({ text: "", wait: 0, route: [], votes: new Map() });
  expect(letters.marshal({ grid: [[false]], text: null })).toEqual(letters.marshal(zero));
  const odd = new Codec({ kind: "struct", fields: [{ name: "constructor", kind: "int" }] }, "odd");
  expect(odd.unmarshal(odd.marshal({}))).toEqual({ constructor: 0 });
});

test.each([
  [{ text: "é".repeat(9) }, "field letter.text has 18 bytes"],
  [{ text: "\ud83d" }, "field letter.text is not valid text"],
  [{ text: 7 }, "field letter.text is not valid text"],
  [{ half: "7" }, "field letter.half is not a number"],
  [{ half: 1e16 }, "field letter.half is 10000000000000000"],
  [{ size: -1 }, "field letter.size is -1, outside its range"],
  [{ route: [{ y: Number.NaN }] }, "field letter.route.y is NaN"],
  [{ route: [{}, {}, {}] }, "field letter.route has 3 elements"],
  [{ route: "ab" }, "field letter.route is not an array"],
  [{ votes: { a: 1 } }, "field letter.votes is not a Map"],
  [{ votes: new Map([["a", 1e39]]) }, "field letter.votes is NaN or infinite"],
])("a value that cannot travel names its field: %o", (value, message) => {
  expect(() => letters.marshal(value)).toThrow(message);
});

/** Runs through the deltas of one form, and returns the frames that they make. */
function frames(form: Form, visit = (_vector: Loose, _base: Held) => {}): Held[] {
  const made = [nothing(schema, form)];
  for (const v of vectors("delta").filter((v) => v.form === form)) {
    visit(v, made[v.base]);
    if (v.keep) made.push(readDelta(bytes(v.hex), v.tick, made[v.base]));
  }
  return made;
}

test.each([VIEWED, EXACT] as const)("deltas of form %i make the frames that Go's do", (form) => {
  frames(form, (v, base) => {
    if (!v.tables) return expect(() => readDelta(bytes(v.hex), v.tick, base), v.hex).toThrow(MalformedError);
    const tables = readDelta(bytes(v.hex), v.tick, base).tables.map((samples) => samples.records);
    expect(tables.map((t) => [t.ids, [...t.nums.subarray(0, t.ids.length * t.layout.nums)]])).toEqual(v.tables);
    if (!v.values) return;
    const values = tables.flatMap((t) =>
      t.ids.map((id) => {
        const value = load(t.layout, t.find(id)!);
        // What was loaded captures back to the same values.
        const again = t.layout.newRecord();
        capture(t.layout, again, value, t.layout.zero);
        if (form === EXACT) expect(load(t.layout, again)).toEqual(value);
        return value;
      }),
    );
    expect(values).toStrictEqual(v.values);
  });
});

test("a table finds only what is there", () => {
  const table = frames(VIEWED).at(-1)!.tables[1].records;
  expect([table.find(0), table.find(2 ** 52), table.seek(0, table.ids[1])]).toEqual([undefined, undefined, 1]);
});

test("inputs are clamped, packed, latched and neutralised as in Go", () => {
  let last = sticks.zero;
  for (const v of vectors("input")) {
    const record = inTable(sticks, sticks.zero);
    capture(sticks, record, v.value, last);
    const given = inTable(sticks, record);
    enforce(sticks, record);
    expect([!equal(sticks, given, record), rises(sticks, record, last)]).toEqual([v.clamped, v.rises]);
    const w = new Writer();
    writeDelta(sticks, w, record, last);
    expect(hex(w.bytes())).toBe(v.hex);
    const read = inTable(sticks, last);
    readRecord(sticks, new Reader(bytes(v.hex)), read);
    expect(equal(sticks, read, record)).toBe(true);
    latch(sticks, read, last);
    expect(load(sticks, read)).toEqual(v.latched);
    neutralise(sticks, read);
    expect(load(sticks, read)).toEqual(v.neutral);
    last = record;
  }
});

test("a field that cannot be captured keeps its last value", () => {
  const [last, now] = [ships.newRecord(), ships.newRecord()];
  capture(ships, last, { pos: { x: 1, y: 2 }, name: "ada" }, ships.zero);
  const ship = { pos: { x: 5, y: Number.NaN }, name: "a".repeat(17) };
  expect(() => capture(ships, now, ship, last)).toThrow("field ship.pos.y");
  expect(load(ships, now)).toMatchObject({ pos: { x: 5, y: 2 }, name: "ada" });
});

test("records blend as in Go", () => {
  for (const v of vectors("blend")) {
    const [a, b] = [v.a, v.b].map((nums) => inTable(ships, { ...ships.zero, nums: Float64Array.from(nums) }));
    const check = (want: number[], change: (r: Row) => void) => {
      const r = inTable(ships, ships.zero);
      set(ships, r, a);
      change(r);
      expect([...r.nums.subarray(r.at, r.at + ships.nums)]).toEqual(want.map((n) => expect.closeTo(n, 5)));
    };
    const offset = new Float64Array(ships.nums);
    absorb(ships, offset, b, a);
    check(v.blended, (r) => blend(ships, r, b, 0.25));
    check(v.extrapolated, (r) => extrapolate(ships, r, b, 0.5, 0.125));
    check(v.displaced, (r) => displace(ships, r, offset));
    expect(differs(ships, a, b)).toBe(v.differs);
  }
});

const pucks = new Game(vectors("puckSchema")[0]);
const puck = pucks.kind("puck");
const pads = pucks.input("pad").layout;

function recordOf(l: Layout, value: unknown): Row {
  const record = inTable(l, l.zero);
  capture(l, record, value, l.zero);
  return record;
}

test("a member goes to its grid as in Go", () => {
  for (const { given, snapped } of vectors("snap")) expect(puck.snap(given)).toEqual(snapped);
});

test.each([MEMBER_VIEWED, MEMBER_EXACT])("a member of form %i packs and unpacks as in Go", (form) => {
  const l = form === MEMBER_VIEWED ? puck.viewed : puck.exact;
  const last = l.newRecord();
  for (const v of vectors("member").filter((v) => v.form === form)) {
    const w = new Writer();
    const record = recordOf(puck.exact, v.value);
    writeDelta(l, w, record, last);
    // Only Go patches a slice against another, so the bytes may differ, but not what they say.
    const ours = copyOf(l, last);
    readRecord(l, new Reader(w.bytes()), ours);
    readRecord(l, new Reader(bytes(v.hex)), last);
    expect(load(l, last)).toEqual(v.read);
    expect(load(l, ours)).toEqual(v.read);
  }
});

test("a time is rounded to the nanosecond as in Go", () => {
  for (const [given, wait] of vectors("nanos")) {
    expect(puck.settle({ wait: given }).wait).toBe(wait);
    expect(load(puck.exact, recordOf(puck.exact, { wait: given })).wait).toBe(wait);
  }
});

test("-0 is not 0", () => {
  const { whole } = puck;
  const record = recordOf(whole, { glow: -0 });
  const w = new Writer();
  writeDelta(whole, w, record, whole.zero);
  expect([hex(w.bytes()), equal(whole, record, whole.zero)]).toEqual([vectors("minusZero")[0], false]);
});

test("records differ, and are as far apart, as in Go", () => {
  const { exact } = puck;
  for (const v of vectors("comparison")) {
    const a = recordOf(exact, v.a);
    const b = recordOf(exact, v.b);
    exact.setMark(b, MARK_TELEPORTS, v.teleports);
    expect([differs(exact, a, b), distance(exact, a, b)], JSON.stringify(v)).toEqual([v.differs, v.distance]);
  }
});

test("events are alike as in Go", () => {
  const { codec } = pucks.event("hit");
  const hits = vectors("likeness").map((v) => codec.unmarshal(bytes(v.hex)));
  const table = hits.map((a) => hits.map((b) => alike(codec.type, a, b)));
  expect(table).toEqual(vectors("likeness").map((v) => v.alike));
});

test("a guessed input fades as in Go", () => {
  for (const v of vectors("fade")) {
    const record = recordOf(pads, v.given);
    fade(pads, record, v.age);
    expect(load(pads, record)).toEqual(v.faded);
  }
});

test("late presses reach the same ticks as in Go", () => {
  const presses = new Presses(pads);
  let newest = pads.zero;
  for (const v of vectors("presses")) {
    for (const nums of v.taken) {
      newest = inTable(pads, { ...pads.zero, nums: Float64Array.from(nums) });
      presses.take(newest);
    }
    const applied = inTable(pads, newest);
    presses.apply(applied);
    expect([...copyOf(pads, applied).nums]).toEqual(v.applied);
    if (v.resets) presses.reset(applied);
  }
});

test("spoilt bytes and schemas give a value or a MalformedError", () => {
  const seed = 1;
  const { dice, pick, spoil } = chance(seed);
  const outcomes = { read: 0, refused: 0 };
  const attempt = (f: () => void) => {
    try {
      f();
      outcomes.read++;
    } catch (error) {
      expect(error, `seed ${seed}`).toBeInstanceOf(MalformedError);
      outcomes.refused++;
    }
  };
  const loadAll = (held: Held) => shownOf(held).tables.map((t) => t.ids.map((_, i) => load(t.layout, t.row(i))));
  const bases = frames(EXACT);
  const [payloads, deltas] = [vectors("payload"), vectors("delta").filter((v) => v.form === EXACT)];
  const junk = [null, 0, -1, 1.5, 4096, "", "x", "map", "array", "struct", "quat", "pos", true, [], {}, [null]];
  for (let i = 0; i < 2000; i++) {
    const delta = pick(deltas);
    attempt(() => letters.unmarshal(spoil(bytes(pick(payloads).hex))));
    attempt(() => loadAll(readDelta(spoil(bytes(delta.hex)), delta.tick, bases[delta.base])));
    let odd: Schema;
    try {
      odd = parseSchema(JSON.stringify(schema, (_, v) => (dice(300) ? v : pick(junk))) ?? "");
    } catch {
      continue;
    }
    attempt(() => {
      loadAll(readDelta(bytes(deltas[0].hex), 1, nothing(odd, EXACT)));
      for (const m of odd.messages) new Codec(m.type, m.name).unmarshal(bytes(payloads[0].hex));
    });
  }
  expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(1000);
});

test("distance leaves out velocities", () => {
  const fields = [
    { name: "x", kind: "float", blend: "lerp", velocity: "vx" },
    { name: "vx", kind: "float", blend: "lerp" },
  ];
  const { exact } = new Game(JSON.stringify({ game: "g", kinds: [{ name: "k", type: { kind: "struct", fields } }] }))
    .kinds[0];
  const moved = exact.newRecord();
  capture(exact, moved, { x: 3, vx: 100 }, exact.zero);
  expect(distance(exact, exact.zero, moved)).toBe(3);
});
