import type { Point } from "./camera.ts";
import { label, type Pen, setFont } from "./paint.ts";

/** Past this many lines from its place a label would not tell what it names, so it is left out. */
const maxShift = 4;

/** Writes the text of one frame, so that no label covers another. */
export class Labels {
  private readonly written: (Point & { width: number })[] = [];

  constructor(
    private readonly pen: Pen,
    private readonly size: number,
  ) {}

  /** Writes at a place or, if that is taken, on the nearest free line above (-1) or below (1). */
  write(text: string, at: Point, style: string, direction: -1 | 1): void {
    setFont(this.pen, this.size);
    const width = this.pen.measureText(text).width + this.size / 2;
    const height = 1.2 * this.size;
    let y = at.y;
    while (Math.abs(y - at.y) <= maxShift * height) {
      const covered = this.written.find(
        (other) => Math.abs(other.x - at.x) < (other.width + width) / 2 && Math.abs(other.y - y) < 0.99 * height,
      );
      if (!covered) {
        this.written.push({ x: at.x, y, width });
        label(this.pen, text, { x: at.x, y }, style, this.size);
        return;
      }
      y = covered.y + direction * height;
    }
  }
}
