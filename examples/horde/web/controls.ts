import type { Client } from "tactus-netcode";
import { byId } from "./dom.ts";
import type { Horde, Stick } from "./game.ts";

// Keys go by position, so these are under the same fingers on any layout.
const bindings = {
  left: ["KeyA", "ArrowLeft"],
  right: ["KeyD", "ArrowRight"],
  up: ["KeyW", "ArrowUp"],
  down: ["KeyS", "ArrowDown"],
};
/** How far from the player a pointer is, in CSS pixels, for full speed. */
const fullTilt = 40;

/** Steers the player by the keys, or towards a pointer that is held down. */
export function steer(client: Client<Horde>): void {
  const keys = watchKeys();
  const pointer = watchPointer(document.querySelector("canvas")!);
  const stick = client.input("stick");
  client.onInput(() => {
    const tilt = pointer() ?? keys();
    stick.set(tilt);
    if (tilt.dx || tilt.dy) byId("hint").hidden = true;
  });
}

function watchKeys(): () => Stick {
  const held = new Set<string>();
  addEventListener("keydown", (e) => {
    // The slider and the menu keep their arrow keys while they have the focus.
    const isForControl = e.code.startsWith("Arrow") && (e.target as Element).matches("#budget, select");
    if (!isForControl && !e.ctrlKey && !e.metaKey && !e.altKey) held.add(e.code);
  });
  addEventListener("keyup", (e) => held.delete(e.code));
  addEventListener("blur", () => held.clear());
  // After a drag of the slider, the arrow keys go back to the game.
  byId("budget").onpointerup = () => byId("budget").blur();
  const on = (codes: string[]) => Number(codes.some((code) => held.has(code)));
  return () => ({ dx: on(bindings.right) - on(bindings.left), dy: on(bindings.down) - on(bindings.up) });
}

/** The player is always in the middle of the canvas. */
function watchPointer(canvas: HTMLCanvasElement): () => Stick | undefined {
  let tilt: Stick | undefined;
  const aim = (e: PointerEvent) => {
    const x = e.offsetX - canvas.clientWidth / 2;
    const y = e.offsetY - canvas.clientHeight / 2;
    const reach = Math.max(fullTilt, Math.hypot(x, y));
    tilt = { dx: x / reach, dy: y / reach };
  };
  canvas.oncontextmenu = (e) => e.preventDefault();
  canvas.onpointerdown = (e) => {
    canvas.setPointerCapture(e.pointerId);
    aim(e);
  };
  canvas.onpointermove = (e) => {
    if (canvas.hasPointerCapture(e.pointerId)) aim(e);
  };
  canvas.onlostpointercapture = () => {
    tilt = undefined;
  };
  return () => tilt;
}
