import type { Point } from "./camera.ts";
import type { Level, Ship, Shot } from "./game.ts";
import { shipRadius } from "./game.ts";
import { ahead, colour, glow, label, line, type Pen, ring } from "./paint.ts";

/** Past this many at once, the oldest goes early. */
const maxEffects = 200;

/** Short animations. They are only for show, so they run on the page's own clock. */
export class Effects {
  private running: { start: number; length: number; draw(pen: Pen, progress: number): void }[] = [];

  add(length: number, draw: (pen: Pen, progress: number) => void): void {
    if (this.running.push({ start: performance.now(), length, draw }) > maxEffects) this.running.shift();
  }

  draw(pen: Pen): void {
    const now = performance.now();
    this.running = this.running.filter((effect) => now < effect.start + effect.length);
    for (const effect of this.running) effect.draw(pen, (now - effect.start) / effect.length);
  }

  beam(shot: Shot, length: number, hue: number): void {
    const [from, to] = [ahead(shot, shot.aim, Math.min(length, shipRadius)), ahead(shot, shot.aim, length)];
    this.add(260, (pen, t) => {
      line(pen, from, to, colour(hue, 60, 0.45 * (1 - t)), 12 * (1 - t) + 2);
      line(pen, from, to, colour(hue, 90, 1 - t), 3);
    });
    this.sparks(to, hue, 7, 44, 320);
  }

  damage(at: Point, amount: number, style: string): void {
    this.add(650, (pen, t) => {
      pen.globalAlpha = 1 - t * t;
      label(pen, `${amount}`, { x: at.x + 48, y: at.y + 30 - 45 * t }, style, 26);
      pen.globalAlpha = 1;
    });
  }

  explosion(at: Point, hue: number): void {
    this.add(600, (pen, t) => {
      glow(pen, at, 150, hue, 0.8 * (1 - t));
      ring(pen, at, 20 + 110 * Math.sqrt(t), colour(hue, 80, 1 - t), 7 * (1 - t));
    });
    this.sparks(at, hue, 26, 190, 800);
  }

  sparks(at: Point, hue: number, count: number, reach: number, length: number): void {
    const sparks = Array.from({ length: count }, () => [
      Math.random() * 2 * Math.PI,
      reach * (0.3 + 0.7 * Math.random()),
    ]);
    this.add(length, (pen, t) => {
      for (const [angle, far] of sparks) {
        line(pen, ahead(at, angle, far * t ** 0.8), ahead(at, angle, far * t ** 0.5), colour(hue, 78, 1 - t), 3);
      }
    });
  }
}

/** How long to draw a beam: up to the first wall or ship. What it really hits is for the server to say. */
export function beamLength(shot: Shot, level: Level, ships: Map<number, Ship>): number {
  const [dx, dy] = [Math.cos(shot.aim), Math.sin(shot.aim)];
  let length = level.width + level.height;
  for (const w of level.walls) {
    const xs = [(w.x - shot.x) / dx, (w.x + w.w - shot.x) / dx];
    const ys = [(w.y - shot.y) / dy, (w.y + w.h - shot.y) / dy];
    const enter = Math.max(Math.min(...xs), Math.min(...ys));
    if (enter >= 0 && enter <= Math.min(Math.max(...xs), Math.max(...ys))) length = Math.min(length, enter);
  }
  for (const [id, ship] of ships) {
    const [x, y] = [ship.x - shot.x, ship.y - shot.y];
    const along = x * dx + y * dy;
    const inTheWay = along > 0 && Math.abs(x * dy - y * dx) <= shipRadius;
    if (inTheWay && id !== shot.ship && ship.hp > 0 && !ship.away) length = Math.min(length, along);
  }
  return length;
}
