import { readFileSync } from "node:fs";
import { replaySteps } from "tactus-netcode/testing";
import { expect, test } from "vitest";
import type { AnyGame, Motion, Move, Step } from "../src/game/types.ts";
import type { Loose } from "../src/loose.ts";

// The game is that of internal/tests/steptest.
const recording = readFileSync(new URL("../../testdata/steps.json", import.meta.url), "utf8");

const move: Move<AnyGame, Loose, Loose> = (step, ship, stick) => {
  ship.x += stick.dx * 7 * step.dt;
  if (ship.x > step.shared("level").walls[0]) {
    ship.x = 0;
    step.teleport();
  }
  if (stick.fire && step.now >= ship.readyAt) {
    ship.readyAt = step.now + 100;
    ship.fired.set("bolts", (ship.fired.get("bolts") ?? 0) + 1);
    step.emit("shot", { x: ship.x });
    ship.bolt = step.spawn("bolt", { x: ship.x, left: 3, by: step.entity });
  }
};

const fly: Motion<AnyGame, Loose> = (step, bolt) => {
  bolt.x += 9 * step.dt;
  return --bolt.left > 0;
};

test("faithful copies of the functions pass", () => {
  expect(replaySteps(recording, { inputs: { stick: move }, motions: { bolt: fly } })).toBe(60);
  expect(replaySteps(JSON.parse(recording), { motions: { bolt: fly } })).toBe(30);
  expect(replaySteps(`\ufeff${recording}`, { inputs: { stick: move } })).toBe(30);
});

/** The step function, with a fault in what it is given or in what it leaves. */
const faulty = (change: (step: Step) => Partial<Step>, after = (_ship: Loose): unknown => 0) => ({
  inputs: {
    stick(step: Step, ship: Loose, stick: Loose) {
      move({ ...step, ...change(step) }, ship, stick);
      after(ship);
    },
  },
});
const leaving = (after: (ship: Loose) => unknown) => faulty(() => ({}), after);

test.each([
  [/^step vector \d+, input "stick", entity 2, tick \d+: ship.x is .* in Go\ngiven {"now"/, leaving((s) => s.x++)],
  [/ship.x is NaN/, leaving((s) => Object.assign(s, { x: Number.NaN }))],
  [/ship.readyAt is/, leaving((s) => s.readyAt++)],
  [/keys of ship.fired/, leaving((s) => s.fired.set("other", 1))],
  [/ship.fired\["bolts"\] is 0/, leaving((s) => s.fired.size && s.fired.set("bolts", 0))],
  [/teleported is false/, faulty(() => ({ teleport() {} }))],
  [/list of events is "" in TypeScript and "shot" in Go/, faulty(() => ({ emit() {} }))],
  [/events\[0\]: shot.x/, faulty((step) => ({ emit: (name, v) => step.emit(name, { x: v.x + 0.6 }) }))],
  [/spawns\[0\]: bolt.by is 0/, faulty((step) => ({ spawn: (name, v) => step.spawn(name, { x: v.x, left: 3 }) }))],
  [/ship.bolt is 0/, faulty((step) => ({ spawn: (name, v) => 0 * step.spawn(name, v) }))],
  [/tick \d+: the game does not declare "lvl"/, faulty((step) => ({ shared: () => step.shared("lvl") }))],
  [/motion "bolt".*the result is true/, { motions: { bolt: (step: Step, bolt: Loose) => fly(step, bolt) || true } }],
  [/no call of input "stik" was recorded; the recording has .*input "stick"/, { inputs: { stik: move } }],
  [/nothing to check/, {}],
])("a fault is named: %s", (message, options) => {
  expect(() => replaySteps(recording, options)).toThrow(message);
});

test("the tolerance decides how far a float may be off", () => {
  const drifting = leaving((ship) => Object.assign(ship, { x: ship.x + 1e-4 }));
  expect(() => replaySteps(recording, drifting)).toThrow("ship.x");
  expect(replaySteps(recording, { ...drifting, tolerance: 1e-3 })).toBe(30);
});
