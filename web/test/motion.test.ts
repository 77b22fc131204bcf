// How steadily a page draws what moves, in virtual time, where no machine can spoil the measurement.

import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import type { Tick } from "../src/clock/domains.ts";
import { Game } from "../src/game/game.ts";
import { connect } from "../src/index.ts";
import { dial } from "../src/transport/dial.ts";
import { delta, FakeConnection, schedule, snapshotAt, welcomeTo } from "./fake.ts";

vi.mock("../src/transport/dial.ts");
afterEach(() => vi.useRealTimers());

const type = { kind: "struct", fields: [{ name: "x", kind: "float", step: 0.05, blend: "lerp" }] };
const game = new Game(JSON.stringify({ game: "race", kinds: [{ name: "ship", type }] }));
const speed = 320;
const worldAt = (tick: number) => delta(game, { ship: [[1, { x: (speed * schedule.timeOf(tick as Tick)) / 1000 }]] });

/** Watches a ship fly for four seconds, and returns the speed at which each frame of the last two drew it. */
async function watch(fps: number, interpolation: boolean): Promise<number[]> {
  vi.useFakeTimers();
  const conn = new FakeConnection();
  vi.mocked(dial).mockResolvedValue(conn);
  const joining = connect("http://game.test", { fps, storage: false });
  await vi.advanceTimersByTimeAsync(0);
  conn.deliver({ welcome: welcomeTo(game), stateSnapshot: { entities: worldAt(0) } });
  const client = await joining;
  onTestFinished(() => client.close());
  client.setInterpolation(interpolation);

  for (let tick = 1; tick <= 120; tick++) {
    const stateSnapshot = snapshotAt(tick, { entities: worldAt(tick) });
    setTimeout(() => conn.deliver({ stateSnapshot }), schedule.timeOf(tick as Tick) + 75);
  }
  await vi.advanceTimersByTimeAsync(2000);
  const speeds: number[] = [];
  let last = client.viewOf("ship", 1).x;
  client.onFrame((elapsed) => {
    const { x } = client.viewOf("ship", 1);
    speeds.push((1000 * (x - last)) / elapsed);
    last = x;
  });
  await vi.advanceTimersByTimeAsync(2000);
  expect(speeds).toHaveLength(2 * fps);
  return speeds;
}

const isSteady = (drawn: number) => Math.abs(drawn / speed - 1) < 0.05;

test.each([20, 50, 125])("at %i frames a second, each frame draws a ship at its speed", async (fps) => {
  expect((await watch(fps, true)).filter((drawn) => !isSteady(drawn))).toEqual([]);
});

test("without interpolation, no frame does", async () => {
  expect((await watch(50, false)).filter(isSteady)).toEqual([]);
});
