import type { Vec } from "./game.ts";
import { ahead, dot, type Pen, ring } from "./paint.ts";

/** Past this many at once, the oldest goes early. */
const maxEffects = 50;

/** Short animations. They are only for show, so they run on the page's own clock. */
export class Effects {
  private running: { start: number; length: number; draw(pen: Pen, progress: number): void }[] = [];

  draw(pen: Pen): void {
    const now = performance.now();
    this.running = this.running.filter((effect) => now < effect.start + effect.length);
    for (const effect of this.running) {
      const progress = (now - effect.start) / effect.length;
      pen.globalAlpha = 1 - progress * progress;
      effect.draw(pen, progress);
    }
    pen.globalAlpha = 1;
  }

  ripple(at: Vec): void {
    this.add(260, (pen, t) => ring(pen, at, 12 + 26 * Math.sqrt(t), "#fff", 4 * (1 - t)));
  }

  confetti(at: Vec, colour: string): void {
    if (matchMedia("(prefers-reduced-motion)").matches) return;
    const pieces = Array.from({ length: 90 }, (_, n) => ({
      angle: Math.random() * 2 * Math.PI,
      reach: 40 + 380 * Math.random(),
      style: n % 3 ? colour : "#fff",
    }));
    this.add(1600, (pen, t) => {
      for (const { angle, reach, style } of pieces) dot(pen, ahead(at, angle, reach * (1 - (1 - t) ** 3)), 4, style);
    });
  }

  private add(length: number, draw: (pen: Pen, progress: number) => void): void {
    this.running.push({ start: performance.now(), length, draw });
    if (this.running.length > maxEffects) this.running.shift();
  }
}
