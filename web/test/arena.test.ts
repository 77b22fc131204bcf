import { execFileSync } from "node:child_process";
import { replaySteps } from "tactus-netcode/testing";
import { beforeAll, expect, test } from "vitest";
import { type Arena, steps as generated, type Level } from "../../examples/arena/web/game.ts";

const move = generated.inputs.stick;
const fly = generated.motions.bolt;
let steps: object;

beforeAll(() => {
  const cwd = new URL("../../examples/arena", import.meta.url);
  steps = JSON.parse(execFileSync("go", ["run", "steps.go"], { cwd, encoding: "utf8", maxBuffer: 1 << 26 }));
}, 300_000);

test("the arena's page steps ships and bolts as its server does", () => {
  expect(replaySteps<Arena>(steps, { inputs: { stick: move }, motions: { bolt: fly } })).toBeGreaterThan(2000);
});

test.each(["beam", "bolt", "dash"] as const)("the recording would catch a %s that did nothing", (weapon) => {
  const jammed: typeof move = (step, ship, input) => move(step, ship, { ...input, [weapon]: false });
  expect(() => replaySteps<Arena>(steps, { inputs: { stick: jammed } })).toThrow(/in TypeScript and .* in Go/);
});

test("the recording would catch walls that stopped nothing", () => {
  const open: Level = { width: 0, height: 0, walls: [] };
  const shared = (step: Parameters<typeof move>[0]) =>
    ((name: "level") => (name === "level" ? open : step.shared(name))) as typeof step.shared;
  const ghost: typeof move = (step, ship, input) => move({ ...step, shared: shared(step) }, ship, input);
  const ghostBolt: typeof fly = (step, bolt) => fly({ ...step, shared: shared(step) }, bolt);
  expect(() => replaySteps<Arena>(steps, { inputs: { stick: ghost } })).toThrow(/in TypeScript and .* in Go/);
  expect(() => replaySteps<Arena>(steps, { motions: { bolt: ghostBolt } })).toThrow(/in TypeScript and .* in Go/);
});
