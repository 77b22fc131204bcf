// The functions of the games in Go's internal/tests/twin, written by hand.

import { expect } from "vitest";
import type { StepFunctions } from "../src/game/functions.ts";
import type { EntityId, Step } from "../src/game/types.ts";
import type { Loose } from "../src/loose.ts";
import type { Session } from "../src/replica/session.ts";

/** What a replay must know of one game. */
export interface Cast {
  install(steps: StepFunctions): void;
  kinds: string[];
  events: string[];
  /** What the recording notes of a frame. */
  view(session: Session): unknown[];
}

const shared = ({ drawn, game }: Session, name: string): Loose => drawn.shared(game.shared(name));

/** For each kind, its IDs and entities in turn. */
function entities({ drawn, game }: Session, kinds: string[]): unknown[] {
  return kinds.map((name) =>
    [...drawn.all(game.kind(name))].flatMap(([id, entity]) => {
      expect(drawn.one(game.kind(name), id)).toEqual(entity);
      return [id, entity];
    }),
  );
}

export const casts: Record<string, Cast> = {
  ships: {
    install(steps) {
      steps.moves.set("stick", move);
      steps.motions.set("bolt", fly);
    },
    kinds: ["ship", "bolt", "mine", "drone"],
    events: ["shot", "bell"],
    view(session) {
      const { speed, tiles } = shared(session, "level");
      return [speed, tiles.length, ...entities(session, this.kinds)];
    },
  },
  pitch: {
    install(steps) {
      steps.moves.set("pad", run);
      steps.moves.set("wheel", drive);
      steps.motions.set("spark", rise);
      steps.world = physics;
    },
    kinds: ["disc", "ball", "spark", "cart"],
    events: ["kick", "bump", "goal"],
    view(session) {
      return [shared(session, "score"), shared(session, "wind"), ...entities(session, this.kinds)];
    },
  },
  lobby: { install() {}, kinds: ["guest"], events: [], view: (session) => entities(session, ["guest"]) },
  crowd: { install() {}, kinds: ["walker"], events: [], view: viewCrowd },
};

/** The recording has sums in place of a crowd's entities. */
function viewCrowd(session: Session): unknown[] {
  const kind = session.game.kind("walker");
  const walkers = [...session.drawn.all(kind)];
  const sum = (of: (walker: Loose, id: EntityId) => number) => walkers.reduce((total, [id, w]) => total + of(w, id), 0);
  return [
    session.loaded,
    shared(session, "atlas").tiles.reduce((total: number, tile: number) => total + tile, 0),
    walkers.length,
    sum((w) => w.x),
    sum((w) => w.y),
    sum((w) => Math.sin(w.aim)),
    sum((w) => w.label.length),
    sum((_, id) => session.age(kind, id)!),
  ];
}

function move(step: Step, ship: Loose, stick: Loose) {
  ship.vx = stick.dx * step.shared("level").speed;
  ship.aim = stick.aim;
  ship.x += ship.vx * step.dt;
  if (stick.dash) {
    step.spawn("mine", { x: ship.x, y: ship.y });
    ship.y = 8 - ship.y;
    step.teleport();
  }
  if (stick.fire && ship.ammo > 0 && step.now >= ship.readyAt) {
    ship.ammo--;
    ship.readyAt = step.now + 400;
    step.emit("shot", { n: ship.ammo, x: ship.x });
    step.spawn("bolt", { x: ship.x, y: ship.y, life: 20 });
  }
}

function fly(step: Step, bolt: Loose) {
  bolt.y += 30 * step.dt;
  return --bolt.life > 0;
}

const halfPitch = 12;
const reach = 3;
const contact = 2;

// This leaves `heat` and `rest` unrounded. The client must bring them to Go's float32 and nanoseconds.
function run(step: Step, d: Loose, pad: Loose) {
  if (step.now < step.shared("score").resumeAt) return;
  d.vx += (pad.dx * 9 - d.vx) * 0.2;
  d.vy += (pad.dy * 9 - d.vy) * 0.2;
  d.x += d.vx * step.dt;
  d.y += d.vy * step.dt;
  d.heat *= 0.9;
  d.rest = Math.max(0, d.rest - 33.333333);
}

function drive(step: Step, cart: Loose, pad: Loose) {
  cart.x += pad.dx * 5 * step.dt;
}

function rise(step: Step, spark: Loose) {
  spark.y += 4 * step.dt;
  spark.life -= 1;
  return spark.life > 0;
}

function physics(step: Step) {
  for (const [a, first] of step.all("disc")) {
    for (const [b, second] of step.all("disc")) {
      if (a < b) separate(step, { by: a, with: b, x: first.x }, first, second);
    }
  }
  for (const [id, ball] of step.all("ball")) {
    for (const [by, disc] of step.all("disc")) kick(step, by, disc, ball);
    roll(step, id, ball);
  }
}

function separate(step: Step, touch: Loose, a: Loose, b: Loose) {
  const dx = b.x - a.x;
  const dy = b.y - a.y;
  const apart = Math.sqrt(dx * dx + dy * dy);
  if (apart >= contact || apart === 0) return;
  a.vx = (-dx / apart) * 12;
  b.vx = (dx / apart) * 12;
  a.x -= (dx / apart) * (contact - apart);
  b.y += (dy / apart) * (contact - apart);
  step.emitAbout(touch.with, "bump", touch);
}

function kick(step: Step, by: EntityId, disc: Loose, ball: Loose) {
  const pad = step.input("pad", by);
  const dx = ball.x - disc.x;
  const dy = ball.y - disc.y;
  const apart = Math.sqrt(dx * dx + dy * dy);
  if (!pad.kick || disc.rest > 0 || apart >= reach || apart === 0) return;
  ball.vx = (dx / apart) * (8 + pad.power);
  ball.vy = (dy / apart) * 4;
  disc.rest = 10 * 33.333333;
  disc.heat = 1;
  disc.kicks += 1;
  if (step.get("spark", ball.spark)?.life > 3) step.despawn("spark", ball.spark);
  ball.spark = step.spawn("spark", { x: ball.x, y: ball.y, life: 20 + step.count("spark") });
  step.emit("kick", { by, with: ball.spark, x: ball.x });
}

function roll(step: Step, id: EntityId, ball: Loose) {
  ball.vx = ball.vx * 0.95 + step.shared("wind").x * step.dt;
  ball.vy *= 0.95;
  ball.x += ball.vx * step.dt;
  ball.y += ball.vy * step.dt;
  if (Math.abs(ball.x) < halfPitch && Math.abs(ball.y) < halfPitch) return;
  const score = step.sharedMember("score");
  score.goals += 1;
  score.resumeAt = step.now + 300;
  Object.assign(ball, { x: 0, y: 0, vx: 0, vy: 0, spark: 0 });
  step.teleportEntity("ball", id);
  step.emit("goal", { n: score.goals });
}
