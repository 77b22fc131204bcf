import type { Camera, Point } from "./camera.ts";
import { byId } from "./dom.ts";
import type { Stick } from "./game.ts";
import { ahead } from "./paint.ts";

// Keys go by position, so these are under the same fingers on any layout.
const bindings = {
  left: ["KeyA", "ArrowLeft"],
  right: ["KeyD", "ArrowRight"],
  up: ["KeyW", "ArrowUp"],
  down: ["KeyS", "ArrowDown"],
  beam: ["KeyF"],
  bolt: ["KeyE"],
  dash: ["Space"],
};
/** How far a thumb moves, in CSS pixels, for a stick's full tilt. */
const thumbReach = 36;

interface Thumb {
  id: number;
  from: Point;
  angle: number;
  tilt: number;
}

/** Reads keys, mouse and thumbs. The left thumb steers, and the right one aims and fires. */
export class Controls {
  /** Called on each press and release, so that a tap between two frames is not missed. */
  onChange = () => {};
  private readonly held = new Set<string>();
  private readonly thumbs = new Map<"steer" | "aim", Thumb>();
  private mouse?: Point;
  private buttons = 0;
  private aim = 0;

  /** It listens until the signal aborts. */
  constructor(
    private readonly camera: Camera,
    signal: AbortSignal,
  ) {
    const { canvas } = camera;
    addEventListener("keydown", (e) => this.press(e), { signal });
    addEventListener("keyup", (e) => this.hold(e.code, false), { signal });
    addEventListener("blur", () => this.releaseAll(), { signal });
    for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel"] as const) {
      canvas.addEventListener(type, (e) => this.point(e), { signal });
    }
    this.showSticks();
    canvas.parentElement!.oncontextmenu = (e) => e.preventDefault();
    for (const weapon of ["beam", "bolt", "dash"] as const) {
      const button = byId(weapon);
      button.onpointerdown = () => this.hold(bindings[weapon][0], true);
      button.onpointerup = button.onpointerleave = () => this.hold(bindings[weapon][0], false);
      button.onfocus = () => button.blur();
    }
  }

  /** Returns the input for a ship at a place. */
  read(ship: Point): Stick {
    const on = (action: keyof typeof bindings) => bindings[action].some((code) => this.held.has(code));
    const [steer, aim] = [this.thumbs.get("steer"), this.thumbs.get("aim")];
    const keys = { x: +on("right") - +on("left"), y: +on("down") - +on("up") };
    const { x: dx, y: dy } = steer ? ahead({ x: 0, y: 0 }, steer.angle, steer.tilt) : keys;
    const aiming = aim !== undefined && aim.tilt > 0.3;
    const centre = this.camera.toScreen(ship);
    if (aiming) this.aim = aim.angle;
    else if (this.mouse) this.aim = Math.atan2(this.mouse.y - centre.y, this.mouse.x - centre.x);
    else if (dx || dy) this.aim = Math.atan2(dy, dx);
    const [beam, bolt] = [aiming || on("beam") || !!(this.buttons & 1), on("bolt") || !!(this.buttons & 2)];
    return { dx, dy, aim: this.aim, beam, bolt, dash: on("dash") };
  }

  /** A stick moves to where its thumb has landed, and otherwise rests in its corner. */
  private showSticks(): void {
    for (const side of ["steer", "aim"] as const) {
      const thumb = this.thumbs.get(side);
      const { style } = byId(side);
      style.cssText = "";
      if (!thumb) continue;
      const knob = ahead({ x: 0, y: 0 }, thumb.angle, thumb.tilt * thumbReach);
      style.left = `${thumb.from.x}px`;
      style.top = `${thumb.from.y}px`;
      style.setProperty("--knob", `${knob.x}px ${knob.y}px`);
    }
  }

  private press(e: KeyboardEvent): void {
    const typing = (e.target as Element).matches("input:not([type=checkbox])");
    if (typing || e.ctrlKey || e.metaKey || e.altKey || !Object.values(bindings).flat().includes(e.code)) return;
    // Space belongs to a button that the keyboard has reached.
    if (e.code === "Space" && e.target !== document.body) return;
    e.preventDefault();
    this.hold(e.code, true);
  }

  private releaseAll(): void {
    this.held.clear();
    this.buttons = 0;
    this.onChange();
  }

  private hold(code: string, down: boolean): void {
    if (down) this.held.add(code);
    else this.held.delete(code);
    this.onChange();
  }

  private point(e: PointerEvent): void {
    const at = { x: e.offsetX, y: e.offsetY };
    if (e.type === "pointerdown") this.camera.canvas.setPointerCapture(e.pointerId);
    if (e.pointerType === "mouse") {
      this.mouse = at;
      this.buttons = e.buttons;
    } else if (e.type === "pointerdown") {
      this.mouse = undefined;
      const side = at.x < this.camera.canvas.clientWidth / 2 ? "steer" : "aim";
      this.thumbs.set(side, { id: e.pointerId, from: at, angle: 0, tilt: 0 });
    }
    for (const [side, thumb] of this.thumbs) {
      if (thumb.id !== e.pointerId) continue;
      const [x, y] = [at.x - thumb.from.x, at.y - thumb.from.y];
      Object.assign(thumb, { angle: Math.atan2(y, x), tilt: Math.min(1, Math.hypot(x, y) / thumbReach) });
      if (e.type === "pointerup" || e.type === "pointercancel") this.thumbs.delete(side);
    }
    if (e.pointerType !== "mouse") this.showSticks();
    this.onChange();
  }
}
