import type { Level } from "./game.ts";

export interface Point {
  x: number;
  y: number;
}

/** CSS pixels kept clear around the floor, for the clock and the weapons. */
const margin = { x: 12, y: 42 };
/** Any smaller and ships are hard to see, so a small window follows the player instead of showing everything. */
const minScale = 0.5;

/** Maps the level to the canvas. */
export class Camera {
  readonly canvas = document.querySelector("canvas")!;
  readonly pen = this.canvas.getContext("2d", { alpha: false })!;
  /** CSS pixels for each unit of the level. */
  scale = 1;
  private left = 0;
  private top = 0;

  /** Starts a frame: clears the canvas, and leaves the pen in the level's units. */
  begin(level: Level, focus: Point, shake: number): void {
    const { canvas, pen } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    const [across, down] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
    if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });

    const fit = Math.min((width - 2 * margin.x) / level.width, (height - 2 * margin.y) / level.height);
    this.scale = Math.max(fit, minScale);
    const place = (room: number, size: number, at: number, edge: number) =>
      size <= room - edge ? (room - size) / 2 : Math.min(edge, Math.max(room - edge - size, room / 2 - at));
    this.left = place(width, level.width * this.scale, focus.x * this.scale, margin.x) + (Math.random() - 0.5) * shake;
    this.top = place(height, level.height * this.scale, focus.y * this.scale, margin.y) + (Math.random() - 0.5) * shake;

    this.clear();
    pen.transform(this.scale, 0, 0, this.scale, this.left, this.top);
  }

  /** Clears the canvas, and leaves the pen in CSS pixels. */
  clear(): void {
    const { canvas, pen } = this;
    pen.resetTransform();
    pen.fillStyle = "#090d18";
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.scale(devicePixelRatio, devicePixelRatio);
  }

  /** Where a point of the level is on the canvas, in CSS pixels. */
  toScreen({ x, y }: Point): Point {
    return { x: this.left + x * this.scale, y: this.top + y * this.scale };
  }
}
