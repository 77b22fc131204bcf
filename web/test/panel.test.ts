import { expect, test } from "vitest";
import { figures } from "../src/panel/text.ts";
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

test.each([
  [{ corrections: 4, correctionSum: 10, largestCorrection: 7, replays: 2, replayedTicks: 19 }, ["2.50", "7.00", "9.5"]],
  [{ corrections: 0, correctionSum: 0, largestCorrection: 0, replays: 0, replayedTicks: 0 }, ["0.00", "0.00", "0.0"]],
])("the panel gives the size of corrections and the length of replays: %#", (stats, want) => {
  const rows = new Map(figures(link, stats as ClientStats, [0, 0]).map(([label, value]) => [label, value]));
  expect(["Mean correction", "Largest correction", "Ticks a replay"].map((label) => rows.get(label))).toEqual(want);
});
