// A step that is written by hand may write a field that its entity lacks.

import { expect, test, vi } from "vitest";
import type { ConnectOptions } from "../src/index.ts";
import type { Loose } from "../src/loose.ts";
import { Writer } from "../src/state/bits.ts";
import { checkFields } from "../src/state/fields.ts";
import { MARK_CONTROL } from "../src/state/layout.ts";
import { writeDelta } from "../src/state/record.ts";
import type { Type } from "../src/state/type.ts";
import { snapshotAt } from "./fake.ts";
import { entities, game, join, last, pass } from "./page.ts";

vi.mock("../src/transport/dial.ts");

/** The owned part of a snapshot in which the player steers duck 1. */
function ownedDuck(): Uint8Array {
  const { exact } = game.kind("duck");
  const record = exact.newRecord();
  exact.setMark(record, MARK_CONTROL, 1);
  const w = new Writer();
  // The table is whole, and removes nothing.
  w.bool(true);
  w.bool(false);
  w.uint(0);
  w.bits(0b010, 3);
  w.uint(1);
  w.bool(false);
  writeDelta(exact, w, record, exact.zero);
  w.bits(0b010, 3);
  w.uint(0);
  w.bool(false);
  return w.bytes();
}

/** Plays for a moment, and returns the errors. */
async function play(options: ConnectOptions, byHand?: Loose): Promise<string[]> {
  const errors: string[] = [];
  const client = await join({ ...options, onError: (error) => errors.push((error as Error).message) });
  client.input("stick", byHand);
  await pass(50);
  const { ping } = last().sent.find((envelope) => envelope.ping)!;
  last().deliver({
    pongs: [{ pingId: ping!.pingId }],
    stateSnapshot: snapshotAt(1, { entities: entities(0), owned: ownedDuck() }),
  });
  await pass(500);
  expect(client.viewOf("duck", 1).x).toBeGreaterThan(1);
  client.close();
  return errors;
}

const swim = (_: unknown, duck: Loose) => {
  duck.x += 1;
};
const misspelt = (_: unknown, duck: Loose) => {
  duck.x += 1;
  duck.vx = 1;
};
const generated = (stick: Loose) => ({ steps: { inputs: { stick }, motions: {} } });
const error = 'a step wrote the field "vx", which the kind "duck" lacks';

test("a step by hand is predicted, and an unknown field is reported once", async () => {
  expect(await play({}, swim)).toEqual([]);
  expect(await play({}, misspelt)).toEqual([error]);
});

test("a generated step is not checked, but one by hand that replaces it is", async () => {
  expect(await play(generated(misspelt))).toEqual([]);
  expect(await play(generated(swim), misspelt)).toEqual([error]);
});

const point: Type = { kind: "struct", fields: [{ name: "x", kind: "float" }] };
const type: Type = {
  kind: "struct",
  fields: [
    { ...point, name: "pos" },
    { name: "path", kind: "slice", elem: point },
    { name: "marks", kind: "map", key: { kind: "string" }, elem: { kind: "array", elem: point } },
  ],
};

test.each([
  ["pos.z", { pos: { x: 1, z: 1 } }],
  ["path[1].z", { path: [{ x: 1 }, { z: 1 }] }],
  ["marks[a][0].z", { marks: new Map([["a", [{ z: 1 }]]]) }],
])("the unknown field %s is found", (path, entity) => {
  expect(() => checkFields({ name: "ship", type }, entity)).toThrow(`"${path}", which the kind "ship" lacks`);
});
