import { expect, test } from "vitest";
import { figures, kinds } from "../src/panel/text.ts";
import type { Readings } from "../src/probe/readings.ts";
import type { ClientStats } from "../src/stats.ts";

const link = {
  rtt: 0,
  jitter: 0,
  lossDown: 0,
  lossUp: 0,
  tickInterval: 0,
  serverLag: 0,
  frame: 0,
  slowFrame: 0,
} as Readings;

function figuresOf(stats: Partial<ClientStats>, loaded = 1) {
  const rows = figures(link, { deferredAge: 0, largestCorrection: 0, ...stats } as ClientStats, [0, 0], loaded);
  return new Map(rows.map(([label, value]) => [label, value]));
}

test.each([
  [{ corrections: 4, correctionSum: 10, largestCorrection: 7, replays: 2, replayedTicks: 19 }, ["2.50", "7.00", "9.5"]],
  [{ corrections: 0, correctionSum: 0, largestCorrection: 0, replays: 0, replayedTicks: 0 }, ["0.00", "0.00", "0.0"]],
])("the panel gives the size of corrections and the length of replays: %#", (stats, want) => {
  const rows = figuresOf(stats);
  expect(["Mean correction", "Largest correction", "Ticks a replay"].map((label) => rows.get(label))).toEqual(want);
});

test("the panel says what waits, what has loaded, and which kinds take the bytes", () => {
  const rows = figuresOf({ deferred: 2700, deferredAge: 180.4 }, 0.25);
  expect(["Deferred", "Deferred age", "Loaded"].map((label) => rows.get(label))).toEqual([2700, "180 ms", "25.0%"]);
  const stats: Partial<ClientStats> = { bytesByKind: { ship: 1200, walker: 64_000 } };
  expect(kinds(stats as ClientStats)).toEqual([
    ["walker", "64.0 kB"],
    ["ship", "1.2 kB"],
  ]);
});
