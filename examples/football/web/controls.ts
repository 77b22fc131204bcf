import { byId } from "./dom.ts";
import type { Vec } from "./game.ts";

// Keys go by position, so these are under the same fingers on any layout.
const bindings = {
  left: ["KeyA", "ArrowLeft"],
  right: ["KeyD", "ArrowRight"],
  up: ["KeyW", "ArrowUp"],
  down: ["KeyS", "ArrowDown"],
  kick: ["Space", "KeyX"],
};
/** How far a thumb moves, in CSS pixels, for the stick's full tilt. */
const thumbReach = 36;

/** Reads the keys, and the stick and the button of a touch screen. */
export class Controls {
  /** Called on each press and release, so that a tap between two frames is not missed. */
  onChange = () => {};
  private readonly held = new Set<string>();
  private thumb: Vec | undefined;

  /** It listens to the keys until the signal aborts. */
  constructor(signal: AbortSignal) {
    addEventListener("keydown", (e) => this.press(e), { signal });
    addEventListener("keyup", (e) => this.hold(e.code, false), { signal });
    addEventListener("blur", () => this.releaseAll(), { signal });
    this.listenToButton();
    this.listenToPad();
  }

  /** The direction to run in, on the screen. */
  get run(): Vec {
    return this.thumb ?? { x: +this.on("right") - +this.on("left"), y: +this.on("down") - +this.on("up") };
  }

  get kick(): boolean {
    return this.on("kick");
  }

  private on(action: keyof typeof bindings): boolean {
    return bindings[action].some((code) => this.held.has(code));
  }

  private press(e: KeyboardEvent): void {
    const isOurs = Object.values(bindings).some((codes) => codes.includes(e.code));
    if (!isOurs || e.target !== document.body || e.ctrlKey || e.metaKey || e.altKey) return;
    e.preventDefault();
    this.hold(e.code, true);
  }

  private releaseAll(): void {
    this.held.clear();
    this.onChange();
  }

  private hold(code: string, down: boolean): void {
    if (down) this.held.add(code);
    else this.held.delete(code);
    byId("kick").classList.toggle("down", this.kick);
    this.onChange();
  }

  private listenToButton(): void {
    const button = byId("kick");
    button.oncontextmenu = (e) => e.preventDefault();
    button.onpointerdown = (e) => {
      button.setPointerCapture(e.pointerId);
      this.hold("Space", true);
    };
    button.onlostpointercapture = () => this.hold("Space", false);
  }

  /** The stick moves to where the thumb lands. */
  private listenToPad(): void {
    const [pad, stick, knob] = [byId("pad"), byId("stick"), byId("knob")];
    let landed: PointerEvent | undefined;
    pad.oncontextmenu = (e) => e.preventDefault();
    pad.onpointerdown = (e) => {
      landed = e;
      pad.setPointerCapture(e.pointerId);
      stick.style.left = `${e.offsetX}px`;
      stick.style.top = `${e.offsetY}px`;
    };
    pad.onpointermove = (e) => {
      if (e.pointerId !== landed?.pointerId) return;
      const [x, y] = [e.clientX - landed.clientX, e.clientY - landed.clientY];
      const reach = Math.max(thumbReach, Math.hypot(x, y));
      this.thumb = { x: x / reach, y: y / reach };
      knob.style.translate = `${this.thumb.x * thumbReach}px ${this.thumb.y * thumbReach}px`;
    };
    pad.onlostpointercapture = (e) => {
      if (e.pointerId !== landed?.pointerId) return;
      landed = undefined;
      this.thumb = undefined;
      stick.removeAttribute("style");
      knob.removeAttribute("style");
    };
  }
}
