import { goalDepth, halfLength, halfWidth, runOff, type Vec } from "./game.ts";

const length = 2 * (halfLength + goalDepth + 8);
const width = 2 * (halfWidth + runOff + 8);

/** Maps the pitch to the canvas. On an upright screen it turns the pitch, so that the player attacks upwards. */
export class Camera {
  readonly canvas = document.querySelector("canvas")!;
  readonly pen = this.canvas.getContext("2d")!;
  /** CSS pixels for each unit of the pitch. */
  scale = 1;
  private turn = new DOMMatrix();
  private toCanvas = new DOMMatrix();

  /** Starts a frame: clears the canvas, and leaves the pen in the pitch's units. `forward` is 1 or -1, along x. */
  begin(forward: number): void {
    const { canvas, pen } = this;
    const [across, down] = [canvas.clientWidth, canvas.clientHeight];
    const pixels = { width: Math.round(across * devicePixelRatio), height: Math.round(down * devicePixelRatio) };
    if (canvas.width !== pixels.width || canvas.height !== pixels.height) Object.assign(canvas, pixels);

    this.scale = Math.min(Math.max(across, down) / length, Math.min(across, down) / width);
    this.turn = new DOMMatrix().rotate(down > across ? -90 * forward : 0);
    this.toCanvas = new DOMMatrix()
      .scale(devicePixelRatio)
      .translate(across / 2, down / 2)
      .scale(this.scale)
      .multiply(this.turn);
    this.clear();
    pen.setTransform(this.toCanvas);
  }

  clear(): void {
    this.pen.resetTransform();
    this.pen.clearRect(0, 0, this.canvas.width, this.canvas.height);
  }

  /** Draws the right way up around a place, however the pitch is turned. */
  upright(at: Vec, draw: () => void): void {
    this.pen.setTransform(this.toCanvas.translate(at.x, at.y).multiply(this.turn.inverse()));
    draw();
    this.pen.setTransform(this.toCanvas);
  }

  /** Turns a direction on the screen into one on the pitch. */
  toPitch(direction: Vec): Vec {
    return this.turn.inverse().transformPoint(direction);
  }
}
