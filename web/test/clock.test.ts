import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import type { Instant, NetworkTime, Tick } from "../src/clock/domains.ts";
import { Estimator } from "../src/clock/estimator.ts";
import { Lead } from "../src/clock/lead.ts";
import { Pacer } from "../src/clock/pacer.ts";
import { newSchedule, type Pace, Schedule } from "../src/clock/schedule.ts";
import { guess, type Sampling } from "../src/clock/steering.ts";

/** Plays a transcript that Go wrote. Each line names a step, which takes its inputs and then what Go made of them. */
function replay(name: string, steps: Record<string, (...args: never[]) => void>): void {
  const text = readFileSync(new URL(`../../testdata/${name}`, import.meta.url), "utf8");
  const unused = new Set(Object.keys(steps));
  for (const line of text.trim().split("\n")) {
    const [word, ...args] = line.split(" ");
    steps[word](...(args.map(Number) as never[]));
    unused.delete(word);
  }
  expect([...unused]).toEqual([]);
}

function near(got: number[], want: number[], tolerance = 0.001): void {
  if (!want.every((value, i) => Math.abs(value - got[i]) <= tolerance)) expect(got).toEqual(want);
}

const at = (ms: number) => ms as Instant;
const time = (ms: number) => ms as NetworkTime;

test("ticks fall when they do in Go, after 90 days too", () => {
  let schedule: Schedule;
  const pace = ([tick, ms, ns, rate]: number[]): Pace => ({ tick: tick as Tick, ms, ns, rate });
  replay("clock-schedule.txt", {
    schedule(...paces: number[]) {
      schedule = new Schedule(pace(paces), paces[7] ? pace(paces.slice(4)) : undefined);
    },
    tick(tick: Tick, exact: number, whole: number, interval: number) {
      expect([schedule.millisOf(tick), schedule.intervalAt(tick)]).toEqual([whole, interval]);
      near([schedule.timeOf(tick)], [exact], 2e-5);
      expect(schedule.tickAt(schedule.timeOf(tick))).toBe(tick);
      expect(schedule.tickAt(time(exact - 0.001))).toBe(tick - 1);
    },
  });
});

test("the estimator, the pacer and the lead follow Go frame by frame", () => {
  let estimator: Estimator;
  let pacer: Pacer;
  let lead: Lead;
  let samplings: Sampling[];
  replay("clock-session.txt", {
    session(rate: number, price: number) {
      estimator = new Estimator();
      pacer = new Pacer(newSchedule(rate), at(0));
      lead = new Lead({ price });
      samplings = [];
    },
    anchor: (sent: NetworkTime, arrived: Instant) => estimator.anchor(sent, arrived),
    exchange(sent: Instant, arrived: Instant, received: NetworkTime, held: number) {
      estimator.exchange({ sent, arrived, received, held });
    },
    observe: (now: Instant, input: number, earliness: number) => lead.observe(now, samplings[input], earliness),
    pinged(now: Instant, next: number) {
      expect(estimator.nextPing()).toBeLessThan(now + 0.001);
      estimator.pinged(now);
      near([estimator.nextPing()], [next]);
    },
    frame(now: Instant, ...want: number[]) {
      const { time: server, within } = estimator.now(now)!;
      const link = estimator.stats();
      pacer.steer(now, { server, rtt: link.rtt, jitter: link.jitter, bias: lead.bias(guess(link, pacer.interval())) });
      const { first, n } = pacer.advance(now);
      for (let i = 0; i < n; i++) samplings.push(pacer.sampling((first + i) as Tick));
      near([server, Math.min(within, 1e6), pacer.position(), first, n], want);
    },
    link(...want: number[]) {
      const { offset, bound, rtt, jitter, skewPpm, resyncs } = estimator.stats();
      near([offset, bound, rtt, jitter, skewPpm, resyncs], want);
    },
    pacer(...want: number[]) {
      const s = pacer.stats();
      const ticks = [s.targetTick, s.serverTick, s.interpolationTick];
      near([...ticks, s.tickError, s.driftScale, s.alpha, s.lead, s.bias, s.totalTicks, s.droppedTicks, s.snaps], want);
    },
  });
});

test("there is no estimate before a sample, and no bound before a round trip", () => {
  const estimator = new Estimator();
  expect(estimator.now(at(0))).toBeUndefined();
  estimator.anchor(time(5030), at(160));
  estimator.anchor(time(5010), at(180));
  expect(estimator.now(at(200))).toEqual({ time: 5070, within: Infinity });
  expect(estimator.stats().synchronised).toBe(false);
});

test("a server whose clock stood still is noticed", () => {
  const estimator = new Estimator();
  estimator.exchange({ sent: at(0), received: time(9040), held: 0, arrived: at(80) });
  estimator.exchange({ sent: at(6000), received: time(10040), held: 0, arrived: at(6080) });
  expect(estimator.stats()).toMatchObject({ synchronised: true, offset: 4000, resyncs: 1 });
});

test("a tick is due at its deadline, after 90 days too", () => {
  const pacer = new Pacer(newSchedule(60), at(1234.567));
  for (const from of [0, 60 * 86400 * 90]) {
    pacer.reset(from as Tick, at(1234.567));
    for (let first = from + 1; first < from + 200; first++) {
      expect(pacer.advance(at(pacer.deadline() - 0.001))).toEqual({ first, n: 0 });
      expect(pacer.advance(pacer.deadline())).toEqual({ first, n: 1 });
    }
  }
});

test("a snap backward holds, and only a reset repeats a tick", () => {
  const pacer = new Pacer(newSchedule(50), at(0), { maxTicks: 2, snapThreshold: 100 });
  const steer = (server: number) => pacer.steer(at(0), { server: time(server), rtt: 0, jitter: 0, bias: -22 });
  steer(5000);
  steer(4800);
  expect(pacer.advance(at(100))).toEqual({ first: 251, n: 0 });
  expect(pacer.position()).toBe(5000);
  expect(pacer.advance(at(260))).toEqual({ first: 252, n: 2 });
  expect(pacer.stats()).toMatchObject({ snaps: 1, droppedTicks: 1 });
  pacer.reset(7 as Tick, at(260));
  expect(pacer.advance(at(280))).toEqual({ first: 8, n: 1 });
});

test("a fixed lead cancels the guess", () => {
  expect(new Lead({ fixed: 30 }).bias(50)).toBe(-20);
});

test("one domain is not taken for another", () => {
  // @ts-expect-error An instant is no tick.
  expect(newSchedule(50).timeOf(at(1))).toBe(20);
});
