// The predictor alone, with no replica, connection or view.

import { expect, test } from "vitest";
import type { InputSequence, Instant, NetworkTime, Revision } from "../src/clock/domains.ts";
import { StepFunctions } from "../src/game/functions.ts";
import type { AnyGame, Move } from "../src/game/types.ts";
import type { Loose } from "../src/loose.ts";
import { presentView } from "../src/protocol/batch.ts";
import { Controls, Fades, Predictor, type PredictorReport } from "../src/replica/predict/predictor.ts";
import { newReadings } from "../src/replica/readings.ts";
import { load } from "../src/state/record.ts";
import { FIRST_PROVISIONAL_ID } from "../src/state/type.ts";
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
  readonly counters = newReadings().counters;
  readonly fades = new Fades();
  /** It has no entity. */
  readonly view = { pose: () => undefined, current: snapshotOf(1, []), hasDrawn: true };
  readonly controls = new Controls(game);
  readonly predictor: Predictor;
  #now = 500;

  constructor(step = move) {
    const steps = new StepFunctions();
    steps.moves.set("stick", step);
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
      // Prediction starts in the frame after the first tick.
      if (this.predictor.time === undefined) this.#frame();
    }
  }

  /** Gives the server's state after a tick, by which it had run some inputs. */
  receive(tick: number, acked: number, x: number, ...others: Entity[]): void {
    const report = { ...emptyMessage(InputReport), acknowledgedSequence: acked as InputSequence };
    this.predictor.acknowledge(this.#now as Instant, report);
    const spawns = others.map(({ id }) => ({ entity: id, kind: mine.index, ageTicks: 0 }));
    const packet = { inputs: report, spawns, relayedInputs: new Uint8Array() };
    this.predictor.rebase(snapshotOf(tick, [{ id: 1, x, steered: true }, ...others]), packet);
  }

  /** Where the ship is drawn, which is one tick behind its newest state. */
  get x(): number {
    return load(ship.exact, this.predictor.poses.of(ship, 1, undefined)!).x;
  }

  /** Leaves out the ship's own appearing. */
  take(): PredictorReport[] {
    const { predictor } = this;
    const reports: PredictorReport[] = [];
    for (let report = predictor.nextReport(); report; report = predictor.nextReport()) reports.push(report);
    return reports.filter((report) => report.type !== "change" || report.kind !== ship);
  }

  takeReports(): string[] {
    return this.take().map((report) => {
      if (report.type === "correction") return `${report.kind.name} corrected by ${report.size}`;
      if (report.type === "change") return `${report.kind.name} ${report.change.why}`;
      return report.type === "error" ? `${report.error}` : `shot ${report.type}`;
    });
  }

  #frame(): void {
    this.predictor.advance(
      {
        at: this.#now as Instant,
        serverTime: this.#now as NetworkTime,
        link: { synchronised: true, rtt: 0, jitter: 0 },
        controls: this.controls,
        viewClaim: presentView,
        playing: true,
        predicts: true,
      },
      this.view,
    );
    this.predictor.draw(50, this.fades, this.view);
    this.predictor.retire(this.view, true);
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
  expect([rig.x, rig.takeReports()]).toEqual([0, ["ship corrected by 10"]]);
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

test("with a fade of zero, a correction shows at once", () => {
  const rig = new Rig();
  rig.fades.set(ship, 0);
  rig.run(5);
  rig.receive(15, 3, 10);
  rig.run(1);
  expect(rig.x).toBe(10);
  expect(() => rig.fades.set(ship, Number.NaN)).toThrow('the fade of "ship"');
});

test("a tap's effects show once, whatever is replayed, and the server's copies confirm them", () => {
  const rig = new Rig();
  fire(rig);
  const [spawned, shot] = rig.take();
  expect([spawned, shot]).toMatchObject([{ change: { why: "predicted" } }, { type: "event" }]);
  rig.receive(11, 0, 0);
  rig.run(2);
  expect(rig.takeReports()).toEqual([]);

  const { event } = shot as Loose;
  const servers = { ...event, when: { ...event.when, revision: 1 as Revision, predicted: false } };
  rig.predictor.expect(servers);
  rig.receive(13, 1, 0, { id: 2, x: 0, isMine: true });
  rig.run(1);
  expect(rig.take()).toMatchObject([{ change: { id: 2, why: "confirmed", was: FIRST_PROVISIONAL_ID + 1 } }]);
  expect([rig.predictor.confirm(servers), rig.predictor.confirm(servers)]).toEqual([true, false]);
  expect(rig.predictor.claims(2)).toBe(true);
});

test("effects that the server did not have are withdrawn, once they can no longer come late", () => {
  const rig = new Rig();
  fire(rig);
  rig.run(5);
  rig.takeReports();
  for (const [tick, reports] of [
    [16, []],
    [17, ["mine withdrawn", "shot withdrawn"]],
  ] as const) {
    rig.receive(tick, tick - 12, 0);
    rig.run(1);
    rig.predictor.withdraw(tick);
    expect(rig.takeReports()).toEqual(reports);
  }
  expect(rig.counters.withdrawn).toBe(2);
});

test("an event whose tick the server ran as predicted is not mistaken for the next one", () => {
  const rig = new Rig();
  fire(rig);
  rig.receive(13, 1, 0);
  rig.run(1);
  rig.takeReports();
  fire(rig);
  expect(rig.takeReports()).toContain("shot event");
});

test("a new connection uses the sequences of lost inputs again", () => {
  const rig = new Rig();
  rig.run(2);
  rig.predictor.connect(1 as InputSequence, 0);
  rig.run(1);
  expect(rig.predictor.batch()).toMatchObject({ firstSequence: 2, count: 1 });
});

test("a step outside the world step cannot reach other entities", () => {
  const rig = new Rig((step) => void step.all("mine"));
  rig.run(1);
  expect(rig.takeReports()).toEqual([expect.stringContaining("reaches only its own entity")]);
});

test("an error that a step repeats is reported once", () => {
  const rig = new Rig(() => {
    throw new Error("oops");
  });
  rig.run(5);
  expect(rig.takeReports()).toEqual(["Error: oops"]);
});

test.each([
  [0, undefined],
  [1, 0],
  [99, undefined],
])("with no entity, a report that awaits the type %i makes inputs of the type %s", (awaitedType, type) => {
  const options = { steps: new StepFunctions(), counters: newReadings().counters, lead: { fixed: 100 } };
  const predictor = new Predictor(0 as Instant, game, schedule, options);
  const inputs = { ...emptyMessage(InputReport), awaitedType };
  predictor.acknowledge(500 as Instant, inputs);
  predictor.rebase(snapshotOf(10, []), { inputs, spawns: [], relayedInputs: new Uint8Array() });
  const view = { pose: () => undefined, current: snapshotOf(1, []), hasDrawn: true };
  for (let now = 500; now < 800; now += 50) {
    const link = { synchronised: true, rtt: 100, jitter: 0 };
    const time = { at: now as Instant, serverTime: now as NetworkTime, link };
    const controls = new Controls(game);
    predictor.advance({ ...time, controls, viewClaim: presentView, playing: true, predicts: true }, view);
  }
  expect(predictor.batch()?.type).toBe(type);
});
