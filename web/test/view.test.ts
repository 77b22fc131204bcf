// The view alone, with no replica, connection or predictor.

import { expect, test } from "vitest";
import type { Instant, NetworkTime, Revision, SnapshotId, Tick } from "../src/clock/domains.ts";
import { fractionSteps } from "../src/protocol/batch.ts";
import { View, type ViewReport } from "../src/replica/view/view.ts";
import type { DecodedSnapshot } from "../src/scene/snapshot.ts";
import { load } from "../src/state/record.ts";
import { type Entity, game, schedule, ship, snapshotOf } from "./parts.ts";

const shot = game.event("shot");

function describe(report: ViewReport): string[] {
  if (report.type === "changes") return report.changes.map((c) => `${c.change.id} ${c.change.why} at ${c.entity().x}`);
  return [report.type === "missed" ? "missed" : `event ${shot.codec.unmarshal(report.events[0].bytes).x}`];
}

function takeReports(view: View): string[] {
  const reports: string[] = [];
  for (let report = view.nextReport(); report; report = view.nextReport()) reports.push(...describe(report));
  return reports;
}

const xOf = (view: View, id: number) => {
  const pose = view.pose(ship, id);
  return pose && load(ship.exact, pose.record).x;
};

/** A view that draws 100 ms behind, on a link with no delay. */
class Rig {
  readonly view = new View(game, 0 as SnapshotId, { delay: 100 });
  readonly reports: string[] = [];
  now = 0 as Instant;

  /** Draws a frame every 10 ms until a time, and returns where each drew ship 1. */
  runTo(time: number): number[] {
    const drawn: number[] = [];
    while (this.now < time) {
      this.now = (this.now + 10) as Instant;
      this.view.draw(this.now, true);
      this.reports.push(...takeReports(this.view));
      drawn.push(xOf(this.view, 1));
    }
    return drawn;
  }

  /** Runs to a tick's time, and gives the view that tick's state. */
  arrive(tick: number, entities: Entity[], rest?: Partial<DecodedSnapshot>): number[] {
    const drawn = this.runTo(50 * tick);
    this.view.add(this.now, snapshotOf(tick, entities, rest), 0 as Tick, schedule);
    return drawn;
  }

  /** Logs a snapshot with one event, whose value is its tick. */
  log(id: number, fullSync = false): boolean {
    const tick = id as Tick;
    const time = schedule.timeOf(tick);
    const info = { id: id as SnapshotId, tick, time, arrivedAt: this.now, bytes: 0, entities: 0, repaired: false };
    const when = { tick, time, revision: id as Revision, predicted: false };
    const events = [{ payload: shot, bytes: shot.codec.marshal({ x: id }), when, stepTick: 0 }];
    return this.view.log.add(this.now as number as NetworkTime, {
      type: "snapshot",
      info,
      stepped: id,
      fullSync,
      events,
    });
  }

  /** Flies ship 1 at one unit a millisecond. */
  fly(from: number, to: number): number[] {
    const drawn: number[] = [];
    for (let tick = from; tick <= to; tick++) drawn.push(...this.arrive(tick, [{ id: 1, x: 50 * tick }]));
    return drawn;
  }
}

test("a frame draws between two snapshots, and claims that place", () => {
  const rig = new Rig();
  rig.fly(1, 10);
  expect(rig.runTo(520)).toEqual([expect.closeTo(410), expect.closeTo(420)]);
  expect(rig.view.claim).toEqual({ from: 8, to: 9, fraction: Math.floor(0.4 * fractionSteps) });
});

test("without snapshots, motion runs on for 250 ms and stops", () => {
  const rig = new Rig();
  rig.fly(1, 10);
  expect(rig.runTo(700).at(-1)).toBeCloseTo(600);
  expect(rig.runTo(2000).at(-1)).toBeCloseTo(750);
});

test("when snapshots return, the view rejoins them without a jump", () => {
  const rig = new Rig();
  rig.fly(1, 10);
  const drawn = rig.runTo(690);
  // The ship had stopped, so the view has overshot by 90.
  for (let tick = 14; tick <= 30; tick++) drawn.push(...rig.arrive(tick, [{ id: 1, x: 500 }]));
  const steps = drawn.slice(1).map((x, i) => Math.abs(x - drawn[i]));
  expect(Math.max(...steps)).toBeLessThan(16);
  expect(drawn.at(-1)).toBe(500);
});

test("an entity appears before its snapshot's events, and disappears after them", () => {
  const rig = new Rig();
  rig.arrive(1, [{ id: 1, x: 1 }]);
  rig.log(1);
  rig.arrive(2, [{ id: 2, x: 2 }]);
  rig.log(2);
  rig.arrive(3, [{ id: 3, x: 3 }], { entered: new Set([3]), left: new Set([2]) });
  rig.runTo(400);
  expect(rig.reports).toEqual([
    "1 entered at 1",
    "event 1",
    "2 spawned at 2",
    "event 2",
    "1 despawned at 1",
    "3 entered at 3",
    "2 left at 2",
  ]);
});

test("the log waits at a gap while the poses go on, and gives each event once", () => {
  const rig = new Rig();
  rig.log(1);
  rig.log(3);
  expect(rig.fly(1, 10).at(-1)).toBeCloseTo(400);
  expect(rig.reports.filter((report) => report.startsWith("event"))).toEqual(["event 1"]);
  expect(rig.view.log.missing(500 as NetworkTime, 30)[0]).toEqual([2]);

  expect([rig.log(2), rig.log(2), rig.log(1)]).toEqual([true, false, false]);
  rig.runTo(510);
  expect(rig.reports.slice(-2)).toEqual(["event 2", "event 3"]);
  expect(rig.view.log.applied).toBe(3);
});

test("a full sync gives up a gap, and says that events were missed", () => {
  const rig = new Rig();
  rig.log(5, true);
  rig.view.flushLog();
  expect(takeReports(rig.view)).toEqual(["missed", "event 5"]);
});

test("the final frame shows the newest state, and reports all that lay between", () => {
  const rig = new Rig();
  rig.fly(1, 10);
  rig.arrive(11, [{ id: 2, x: 7 }]);
  rig.view.drawFinal();
  // An entity that has gone can be found until that has been reported.
  expect(xOf(rig.view, 1)).toBe(500);
  expect(takeReports(rig.view)).toEqual(["2 spawned at 7", "1 despawned at 500"]);
  expect([xOf(rig.view, 1), xOf(rig.view, 2)]).toEqual([undefined, 7]);
});
