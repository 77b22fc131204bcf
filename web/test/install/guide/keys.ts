import type { Stick } from "./game.gen.ts";
import { readTrigger } from "./shots.ts";

const held = new Set<string>();
addEventListener("keydown", (event) => {
  held.add(event.code);
  // An arrow would also scroll the page.
  if (event.code.startsWith("Arrow")) event.preventDefault();
});
addEventListener("keyup", (event) => held.delete(event.code));
// A key that is let go in another window sends no keyup to this one.
addEventListener("blur", () => held.clear());

const pressed = (...codes: string[]) => Number(codes.some((code) => held.has(code)));

/** Returns what the keys ask for now. */
export function readStick(): Stick {
  return {
    dx: pressed("KeyD", "ArrowRight") - pressed("KeyA", "ArrowLeft"),
    dy: pressed("KeyS", "ArrowDown") - pressed("KeyW", "ArrowUp"),
    ...readTrigger(),
  };
}
