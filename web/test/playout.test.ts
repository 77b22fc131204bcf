import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import type { Instant, NetworkTime } from "../src/clock/domains.ts";
import { Clock } from "../src/playout/clock.ts";
import { playhead } from "../src/playout/cutscene.ts";
import { lerp, lerpAngle, slerp } from "../src/playout/interpolate.ts";

type Call = [name: string, ...values: number[]];

const runs: { name: string; options: number[]; calls: Call[] }[] = [];
for (const line of readFileSync(new URL("../../testdata/playout.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")) {
  const call = JSON.parse(line);
  if (call[0] === "new") runs.push({ name: call[1], options: call.slice(2), calls: [] });
  else runs[runs.length - 1].calls.push(call);
}

const bits = (...flags: boolean[]) => flags.reduce((n, set, i) => n | (+set << i), 0);

/** Makes a recorded call, and returns its results in the order that they were recorded. */
function replay(clock: Clock, [name, ...v]: Call, error: number): number[] {
  const time = (i: number) => (v[i] && v[i] + error) as NetworkTime;
  const instant = (i: number) => (v[i] - error) as Instant;
  if (name === "f") {
    const f = clock.advance(instant(0));
    return f ? [f.time, f.elapsed, f.waited, bits(true, f.jumped, f.resumed, f.quiet, f.bad)] : [0, 0, 0, 0];
  }
  if (name === "stats") {
    const s = clock.stats();
    return [
      [s.renderTime, s.localRenderTime, s.adjustment, s.delay, +s.interpolating, s.waits, s.longestWait, s.totalWait],
      [s.resets, s.outOfSync, s.frames, s.badFrames, s.frameTime, s.fps, +s.fpsReady, s.stutters],
    ].flat();
  }
  if (name === "a") {
    const [, , interval, skipped, still] = v;
    clock.arrive({ time: time(0), at: instant(1), interval, skipped, still: !!still, unchangedUntil: time(5) });
  } else if (name === "heartbeat") clock.heartbeat(time(0), instant(1));
  else if (name === "announce") clock.announce(time(0), v[1]);
  else clock.reset();
  return [];
}

describe.each([0, 2e-7])("the clock matches Go's, with inputs off by %f ms", (error) => {
  test.each(runs)("$name", ({ options: [price, fixed, delay], calls }) => {
    const clock = new Clock({ price, fixed: !!fixed, delay });
    expect(calls.length).toBeGreaterThan(50);
    calls.forEach((call, line) => {
      const got = replay(clock, call, error);
      const want = call.slice(call.length - got.length) as number[];
      if (!got.every((x, i) => Math.abs(x - want[i]) < 0.001)) expect(got, `call ${line}`).toEqual(want);
    });
  });
});

test("a waiting clock stands at the snapshot's own time, to the last bit", () => {
  for (const time of [100 / 3, 200 / 3] as NetworkTime[]) {
    const clock = new Clock();
    clock.arrive({ time, at: 0 as Instant, interval: 100 / 3 });
    const frames = [0, 20, 40, 60, 80, 100].map((now) => clock.advance(now as Instant));
    expect(frames[5]?.time).toBe(time);
    expect(frames[5]?.waited).toBeGreaterThan(20);
  }
});

const degree = Math.PI / 180;

test("lerp extrapolates", () => {
  expect([0, 0.25, 1.5].map((f) => lerp(2, 6, f))).toEqual([2, 3, 8]);
});

test.each([
  [359, 1, 0.5, 360],
  [1, 359, 0.5, 0],
  [359, 1, 2, 363],
  [10, 750, 0.5, 20],
])("an angle from %d° to %d° at %d is %d°", (a, b, f, want) => {
  expect(lerpAngle(a * degree, b * degree, f) / degree).toBeCloseTo(want, 9);
});

test.each([
  [0, 120, 0.25, 30],
  [0, 60, 1.5, 90],
  [10, 350, 0.5, 0],
  [40, 40, 0.3, 40],
])("a rotation from %d° to %d° at %d is %d°", (a, b, f, want) => {
  const about = (degrees: number) => {
    const half = (degrees * degree) / 2;
    return [0.6 * Math.sin(half), 0, 0.8 * Math.sin(half), Math.cos(half)];
  };
  expect(slerp(about(a), about(b), f)).toEqual(about(want).map((x) => expect.closeTo(x, 9)));
});

test("a playhead counts down, runs, and is absent without a cutscene", () => {
  const at = (sequenceId: number, now: number) =>
    playhead({ sequenceId, startedAt: 10_000 as NetworkTime }, now as NetworkTime);
  expect([at(1, 7000), at(1, 12_000), at(0, 12_000)]).toEqual([-3000, 2000, undefined]);
});
