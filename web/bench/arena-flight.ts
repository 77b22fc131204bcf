// Flies a ship and a bolt among 15 walls with each set of steps, and prints the microseconds of a tick.
import type { Step } from "tactus-netcode";
import { type Arena, type Bolt, type Ship, steps } from "../../examples/arena/web/game.ts";
import * as written from "./arena-by-hand.ts";

const ticks = 50_000;
const pilot = { name: "ada", hue: 1, bot: false };
const fence = [
  { x: -40, y: -40, w: 1680, h: 40 },
  { x: -40, y: 1000, w: 1680, h: 40 },
  { x: -40, y: 0, w: 40, h: 1000 },
  { x: 1600, y: 0, w: 40, h: 1000 },
];
const blocks = Array.from({ length: 11 }, (_, i) => ({ x: 200 + 110 * i, y: 200 + 200 * (i % 3), w: 40, h: 120 }));
const shared = {
  level: { width: 1600, height: 1000, walls: [...fence, ...blocks] },
  round: { start: { sequenceId: 1, startedAt: 3000 }, endsAt: 1e9, winner: pilot },
};

function time(move: typeof written.move, fly: typeof written.fly): number {
  const times = { safeUntil: 1, beamAt: 1, boltAt: 1, dashAt: 1 };
  const ship: Ship = { x: 100, y: 100, vx: 0, vy: 0, aim: 0, hp: 100, score: 0, pilot, away: false, ...times };
  const bolt: Bolt = { x: 100, y: 100, vx: 500, vy: 410, ship: 1, hue: 1, endsAt: 1e9 };
  const read = ((name: keyof typeof shared) => shared[name]) as Step<Arena>["shared"];
  const own = { dt: 1 / 30, now: 0, tick: 0, entity: 1, shared: read, emit() {}, spawn: () => 0, teleport() {} };
  // The arena has no world step, so the rest of a step is never called.
  const step = own as typeof own & Omit<Step<Arena>, keyof typeof own>;
  const start = process.cpuUsage();
  for (; step.tick < ticks; step.tick++) {
    step.now += 33;
    const turn = step.tick >> 5;
    move(step, ship, { dx: (turn % 3) - 1, dy: (turn % 5) / 2 - 1, aim: turn % 6, beam: true, bolt: true, dash: true });
    fly(step, bolt);
  }
  return process.cpuUsage(start).user / ticks;
}

let generated = Infinity;
let byHand = Infinity;
for (let round = 0; round < 20; round++) {
  generated = Math.min(generated, time(steps.inputs.stick, steps.motions.bolt));
  byHand = Math.min(byHand, time(written.move, written.fly));
}
console.log(JSON.stringify({ generated, byHand }));
