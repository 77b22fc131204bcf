// The arena's steps as a person would write them, to measure the generated ones against.
import type { Step } from "tactus-netcode";
import type { Arena, Bolt, Level, Ship, Stick } from "../../examples/arena/web/game.ts";

const shipRadius = 20;
const shipSpeed = 320;
const thrust = 2600;
const dashSpeed = 1100;
const boltSpeed = 720;
const substeps = 4;

const cooldown = { beam: 400, bolt: 1200, dash: 1800 };
const boltLife = 1800;

export function move(step: Step<Arena>, s: Ship, input: Stick): void {
  const { now, dt } = step;
  s.aim = input.aim;
  const tilt = Math.hypot(input.dx, input.dy);
  const dvx = (input.dx / Math.max(1, tilt)) * shipSpeed - s.vx;
  const dvy = (input.dy / Math.max(1, tilt)) * shipSpeed - s.vy;
  const share = (thrust * dt) / Math.max(thrust * dt, Math.hypot(dvx, dvy));
  s.vx += dvx * share;
  s.vy += dvy * share;

  if (input.dash && s.hp > 0 && now >= s.dashAt) {
    const heading = tilt > 0 ? Math.atan2(input.dy, input.dx) : input.aim;
    s.vx = Math.cos(heading) * dashSpeed;
    s.vy = Math.sin(heading) * dashSpeed;
    s.dashAt = now + cooldown.dash;
  }
  for (let i = 0; i < substeps; i++) {
    s.x += (s.vx * dt) / substeps;
    s.y += (s.vy * dt) / substeps;
    slide(s, step.shared("level"));
  }

  if (s.hp === 0 || now < step.shared("round").start.startedAt) return;
  if (input.beam && now >= s.beamAt) {
    s.beamAt = now + cooldown.beam;
    s.safeUntil = 0;
    step.emit("shot", { ship: step.entity, x: s.x, y: s.y, aim: input.aim, at: now });
  }
  if (input.bolt && now >= s.boltAt) {
    s.boltAt = now + cooldown.bolt;
    s.safeUntil = 0;
    const [vx, vy] = [Math.cos(input.aim) * boltSpeed, Math.sin(input.aim) * boltSpeed];
    step.spawn("bolt", { x: s.x, y: s.y, vx, vy, ship: step.entity, hue: s.pilot.hue, endsAt: now + boltLife });
  }
}

function slide(s: Ship, level: Level): void {
  for (const w of level.walls) {
    const dx = s.x - Math.max(w.x, Math.min(s.x, w.x + w.w));
    const dy = s.y - Math.max(w.y, Math.min(s.y, w.y + w.h));
    const d = Math.sqrt(dx * dx + dy * dy);
    if (d > 0 && d < shipRadius) {
      const [nx, ny] = [dx / d, dy / d];
      const into = Math.min(0, s.vx * nx + s.vy * ny);
      s.x += nx * (shipRadius - d);
      s.y += ny * (shipRadius - d);
      s.vx -= nx * into;
      s.vy -= ny * into;
    }
  }
}

export function fly(step: Step<Arena>, b: Bolt): boolean {
  const { walls } = step.shared("level");
  const blocked = (x: number, y: number) => walls.some((w) => x > w.x && x < w.x + w.w && y > w.y && y < w.y + w.h);
  const x = b.x + b.vx * step.dt;
  if (blocked(x, b.y)) b.vx = -b.vx;
  else b.x = x;
  const y = b.y + b.vy * step.dt;
  if (blocked(b.x, y)) b.vy = -b.vy;
  else b.y = y;
  return step.now < b.endsAt;
}
