// The predictor alone, with no replica, connection or view.

import { expect, test } from "vitest";
import type { InputSequence, Instant, NetworkTime, Tick } from "../src/clock/domains.ts";
import type { AnyGame, Move } from "../src/game/types.ts";
import type { Loose } from "../src/loose.ts";
import { presentView } from "../src/protocol/batch.ts";
import { Controls, Predictor } from "../src/replica/predict/predictor.ts";
import { emptyMessage } from "../src/wire/codec.ts";
import { InputReport } from "../src/wire/messages.ts";
import { type Entity, game, mine, schedule, ship, snapshotOf } from "./parts.ts";

const move: Move<AnyGame, Loose, Loose> = (step, entity, { dx, fire }) => {
  entity.x += dx;
  if (!fire) return;
  step.emit("shot", entity);
  step.spawn("mine", entity);
};

/** A predictor whose first input is for tick 13, and whose ship starts at 0. */
class Rig {
  readonly counters = { inputs: 0, lateInputs: 0, corrections: 0, withdrawn: 0 };
  readonly controls = new Controls(game);
  readonly predictor: Predictor;
  #now = 500;

  constructor(step = move) {
    const steps = { moves: new Map([["stick", step]]), motions: new Map(), generated: new Set() };
    this.predictor = new Predictor(0 as Instant, game, schedule, {
      steps,
      counters: this.counters,
      lead: { fixed: 100 },
    });
    this.receive(10, 0, 0);
    this.#frame();
  }

  set(input: object): void {
    this.controls.set(game.input("stick"), input, presentView);
  }

  /** Runs one frame for each of some ticks. */
  run(ticks: number): void {
    for (let i = 0; i < ticks; i++) {
      this.#now += 50;
      this.#frame();
    }
  }

  /** Gives the server's state after a tick, by which it had run some inputs. */
  receive(tick: number, acked: number, x: number, ...others: Entity[]): void {
    const report = { ...emptyMessage(InputReport), acknowledgedSequence: acked as InputSequence };
    this.predictor.acknowledge(this.#now as Instant, report);
    this.predictor.rebase(snapshotOf(tick, [{ id: 1, x, steered: true }, ...others]), tick as Tick, report);
  }

  /** Where the ship is drawn, which is one tick behind its newest state. */
  get x(): number {
    return this.predictor.poseOf(ship, 1, {}).x;
  }

  takeReports(): string[] {
    return this.predictor.takeReports().map((report) => {
      if (report.type === "change") return `${report.kind.name} ${report.change.why}`;
      return report.type === "error" ? `${report.error}` : `shot ${report.type}`;
    });
  }

  #frame(): void {
    this.predictor.advance({
      at: this.#now as Instant,
      serverTime: this.#now as NetworkTime,
      link: { synchronised: true, rtt: 0, jitter: 0 },
      controls: this.controls,
      viewClaim: presentView,
      playing: true,
      predicts: true,
    });
    this.predictor.draw(50);
  }
}

/** Taps the trigger between two ticks, and runs the tick that takes the press. */
function fire(rig: Rig): void {
  rig.set({ fire: true });
  rig.set({});
  rig.run(1);
}

test("inputs move the ship at once, and are repeated until acknowledged", () => {
  const rig = new Rig();
  rig.set({ dx: 1 });
  rig.run(5);
  expect(rig.x).toBe(4);
  expect(rig.predictor.batch()).toMatchObject({ firstSequence: 1, firstTick: 13, count: 5 });
  rig.receive(15, 3, 3);
  expect(rig.predictor.batch()).toMatchObject({ firstSequence: 4, firstTick: 16, count: 2 });
  rig.run(1);
  expect([rig.x, rig.counters.corrections]).toEqual([5, 0]);
});

test("a wrong prediction is replayed from the server's state, and the difference fades", () => {
  const rig = new Rig();
  rig.run(5);
  rig.receive(15, 3, 10);
  rig.run(1);
  expect([rig.x, rig.counters.corrections]).toEqual([0, 1]);
  rig.run(1);
  expect(rig.x).toBeGreaterThan(1);
  expect(rig.x).toBeLessThan(9);
  rig.run(30);
  expect(rig.x).toBeCloseTo(10);
});

test("prediction stops three seconds past the server's newest state", () => {
  const rig = new Rig();
  rig.set({ dx: 1 });
  rig.run(100);
  // Ticks 13 to 70 had inputs.
  expect(rig.x).toBe(58);
});

test("a tap's effects show once, whatever is replayed, and the server's copies confirm them", () => {
  const rig = new Rig();
  fire(rig);
  const [shot, spawned] = rig.predictor.takeReports();
  expect([shot, spawned]).toMatchObject([{ type: "event" }, { change: { why: "predicted" } }]);
  rig.receive(11, 0, 0);
  rig.run(2);
  expect(rig.takeReports()).toEqual([]);

  rig.receive(13, 1, 0, { id: 2, x: 0, cause: 1 });
  rig.run(1);
  expect(rig.predictor.takeReports()).toMatchObject([{ change: { id: 2, why: "confirmed", was: 2 ** 52 + 1 } }]);
  const { event } = shot as Loose;
  expect([rig.predictor.confirmEvent(event), rig.predictor.confirmEvent(event)]).toEqual([true, false]);

  expect(rig.predictor.poseOf(mine, 2, undefined)).toEqual({ x: 0 });
  rig.predictor.handOver(snapshotOf(13, [{ id: 2, x: 0, cause: 1 }]));
  expect([rig.predictor.isSpawn(2), rig.takeReports()]).toEqual([false, []]);
});

test("effects that the server did not have are withdrawn", () => {
  const rig = new Rig();
  fire(rig);
  rig.takeReports();
  rig.receive(13, 1, 0);
  rig.run(1);
  rig.predictor.withdrawEvents(1);
  expect([rig.takeReports(), rig.counters.withdrawn]).toEqual([["mine withdrawn", "shot withdrawn"], 2]);
});

test("a new connection withdraws the effects of lost inputs, and uses their sequences again", () => {
  const rig = new Rig();
  rig.run(1);
  fire(rig);
  rig.takeReports();
  rig.predictor.restart(1 as InputSequence);
  expect(rig.takeReports()).toEqual(["shot withdrawn", "mine withdrawn"]);
  rig.run(1);
  expect(rig.predictor.batch()).toMatchObject({ firstSequence: 2, count: 1 });
});

test("an error that a step repeats is reported once", () => {
  const rig = new Rig(() => {
    throw new Error("oops");
  });
  rig.run(5);
  expect(rig.takeReports()).toEqual(["Error: oops"]);
});
