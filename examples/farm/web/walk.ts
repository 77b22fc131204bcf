import type { Step } from "tactus-netcode";
import type { Farm, Farmer, Stick } from "./types.ts";

/** The twin of walk in ../game.go. */
export function walk(step: Step<Farm>, f: Farmer, input: Stick): void {
  const speed = 190;
  const stride = (speed * step.dt) / Math.max(1, Math.hypot(input.dx, input.dy));
  f.x = Math.min(Math.max(f.x + input.dx * stride, 30), 930);
  f.y = Math.min(Math.max(f.y + input.dy * stride, 220), 580);
}
