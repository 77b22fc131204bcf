import type { Instant } from "../src/clock/domains.ts";
import { Game } from "../src/game/game.ts";
import { Replica } from "../src/replica/replica.ts";
import { readWish } from "../src/replica/wish.ts";
import { FakeConnection, packet, snapshotAt, welcomeTo } from "../test/fake.ts";
import { CrowdEncoder } from "./crowd.ts";

const ticks = 300;
const position = (name: string) => ({ name, kind: "float", step: 0.01, blend: "lerp" });
const angle = { name: "aim", kind: "float", step: 0.001, blend: "angle" };
const type = { kind: "struct", fields: [position("x"), position("y"), angle, { name: "hp", kind: "int" }] };
const game = new Game(JSON.stringify({ game: "crowd", kinds: [{ name: "ship", type }] }));

function shipsAt(tick: number, entities: number): object[] {
  const ship = (i: number, aim: number) => ({ x: i + 99 * Math.cos(aim), y: 99 * Math.sin(aim), aim, hp: 100 });
  return Array.from({ length: entities }, (_, i) => ship(i, i + tick / 30));
}

/**
 * Plays 30 snapshots and 60 frames a second in virtual time, with every entity moving, and returns each run's mean real
 * milliseconds a frame: to decode, to interpolate, and to make the objects of the view. Each entity is sent once in
 * `every` ticks.
 */
export function run(runs: number, entities: number, every: number): number[] {
  const encoder = new CrowdEncoder(game.kind("ship").viewed);
  const packets = Array.from({ length: ticks }, (_, i) => {
    const changes = encoder.next(i + 1, shipsAt(i + 1, entities), every);
    return packet({ stateSnapshot: snapshotAt(i + 1, { entities: changes, baselineAge: Math.min(i, 1) }) });
  });
  return Array.from({ length: runs }, () => {
    const r = new Replica(
      0 as Instant,
      readWish({}),
      {},
      { url: "", clientId: 1, random: Math.random, onError: reportError, warn: console.warn },
    );
    const conn = new FakeConnection();
    r.connected(0 as Instant, conn, "");
    r.receive(0 as Instant, conn, packet({ welcome: welcomeTo(game) }));
    let drawn = 0;
    const start = performance.now();
    for (let frame = 0; frame < 2 * ticks; frame++) {
      const now = ((frame * 1000) / 60) as Instant;
      if (frame % 2 === 0) r.receive(now, conn, packets[frame / 2]);
      r.frame(now);
      drawn += r.session!.drawn.all(r.session!.game.kind("ship")).size;
    }
    const mean = (performance.now() - start) / (2 * ticks);
    if (drawn !== 2 * ticks * entities) throw new Error(`drew ${drawn} entities: ${r.ended}`);
    return mean;
  });
}
