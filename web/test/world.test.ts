// What a world step that is written by hand may do wrong, and what the client makes of it.

import { expect, test } from "vitest";
import type { Step } from "../src/game/types.ts";
import { WorldRig } from "./world-rig.ts";

const point = {
  kind: "struct",
  fields: [
    { name: "x", kind: "float" },
    { name: "y", kind: "float" },
  ],
};
const fields = [
  { ...point, name: "pos" },
  { name: "n", kind: "int" },
  { name: "heat", kind: "float", single: true },
  { name: "waits", kind: "slice", len: 1, elem: { kind: "int", unit: "duration", step: 0.001 } },
];
const flatFields = fields.slice(1, 3);

/** Runs a world step for some ticks, from one body of zeros and with no further snapshot. */
function play(world: (step: Step) => void, bodyFields: object[] = fields): WorldRig {
  const rig = new WorldRig(bodyFields, world);
  rig.receive([{}]);
  for (let i = 0; i < 5; i++) rig.frame();
  return rig;
}

test.each([[fields], [flatFields]])("an integer and a float32 start the next tick as Go's would", (bodyFields) => {
  const seen: number[][] = [];
  play((step) => {
    const body = step.get("body", 1);
    seen.push([body.n, body.heat]);
    body.n += 0.75;
    body.heat = 0.1;
  }, bodyFields);
  expect(seen.slice(0, 3)).toEqual([
    [0, 0],
    [1, Math.fround(0.1)],
    [2, Math.fround(0.1)],
  ]);
});

test("a time in a slice is rounded to the nanosecond", () => {
  let seen: unknown;
  play((step) => {
    const body = step.get("body", 1);
    seen = body.waits[0];
    body.waits = [1 / 3];
  });
  expect(seen).toBe(0.333333);
});

test("an object that a step puts in an entity is copied, as a struct is, and its missing fields are zero", () => {
  const start = { x: 5 };
  let seen: unknown;
  play((step) => {
    const body = step.get("body", 1);
    if (body.n === 0) body.pos = start;
    else body.pos.x += 1;
    if (body.n === 2) seen = { ...body.pos };
    body.n += 1;
  });
  expect([start, seen]).toEqual([{ x: 5 }, { x: 7, y: 0 }]);
});

test("iterating leaves out what is spawned or despawned meanwhile", () => {
  const visited: number[] = [];
  const counts: number[] = [];
  play((step) => {
    if (counts.length) return;
    const doomed = step.spawn("body", { n: 1 });
    for (const [, body] of step.all("body")) {
      visited.push(body.n);
      step.despawn("body", doomed);
      step.spawn("body", { n: 2 });
    }
    counts.push(step.count("body"));
  });
  expect([visited, counts]).toEqual([[0], [2]]);
});

test.each([
  [(step: Step) => step.all("flag"), 'reaches "flag", which is not one of its members'],
  [(step: Step) => step.sharedMember("level"), 'reaches "level", which is not one of its members'],
  [(step: Step) => step.count("ball"), 'has no kind "ball"'],
  [(step: Step) => step.teleport(), "call step.teleportEntity"],
  [(step: Step) => Object.assign(step.get("body", 1), { heat: Number.NaN }), "field body.heat is NaN"],
  [(step: Step) => Object.assign(step.get("body", 1), { z: 1 }), 'the field "z"'],
  [(step: Step) => step.spawn("body", { n: "one" }), "field body.n is not a number"],
])("a mistake is reported once, by name: %#", (mistake, message) => {
  for (const bodyFields of [fields, flatFields]) {
    expect(play(mistake, bodyFields).errors).toEqual([expect.stringContaining(message)]);
  }
});

test.each([
  ["has left the view stands", [1], 0],
  ["was despawned is withdrawn", [], 1],
])("an event about a member that %s", (_, left, withdrawals) => {
  const rig = play((step) => {
    for (const [id, body] of step.all("body")) {
      body.n += 1;
      if (body.n === 8) step.emitAbout(id, "bump", {});
    }
  });
  rig.receive([], left);
  rig.frame();
  rig.settle();
  expect([rig.errors, rig.withdrawals]).toEqual([[], withdrawals]);
});
