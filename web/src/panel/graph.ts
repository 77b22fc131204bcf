import { slowFrame } from "../probe/diagnose.ts";
import type { Meter } from "../probe/meter.ts";
import { liveWindow } from "../probe/readings.ts";
import { settled } from "../probe/trace.ts";
import { colours } from "./style.ts";
import type { Watcher } from "./watcher.ts";

const scales = [50, 100, 200, 400, 800, 1600, 3200, 6400];
// In CSS pixels: the room for labels on the left, the row of losses on top, and the strip of frames below.
const left = 42;
const top = 12;
const strip = 20;

/** Plots how long after its tick each recent snapshot arrived, against when the render clock needed it. */
export function drawGraph(
  canvas: HTMLCanvasElement,
  { meter, deadlines }: { meter: Meter; deadlines: Watcher["deadlines"] },
  now: number,
): void {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const g = canvas.getContext("2d")!;
  g.scale(devicePixelRatio, devicePixelRatio);

  const since = now - liveWindow;
  const [, downs] = settled(meter, since);
  const line = deadlines.filter(({ at }) => at >= since);
  const most = Math.max(0, ...downs.map((s) => s.lag + s.delay), ...line.map((d) => d.within));
  const scale = scales.find((s) => s >= most) ?? scales[scales.length - 1];
  const floor = height - strip - 8;
  const x = (at: number) => width - ((now - at) / liveWindow) * (width - left);
  const y = (ms: number) => floor - Math.max(0, Math.min(ms / scale, 1)) * (floor - top);
  const box = (colour: string, ...rectangle: [number, number, number, number]) => {
    g.fillStyle = colour;
    g.fillRect(...rectangle);
  };
  const label = (text: string, at: number) => {
    g.fillStyle = colours.dim;
    g.fillText(text, left - 5, at + 3);
  };

  g.font = "9px system-ui, sans-serif";
  g.textAlign = "right";
  for (const ms of [0, scale / 2, scale]) {
    box(colours.line, left, y(ms), width, 1);
    label(`${ms} ms`, y(ms));
  }
  for (const { at, arrived, lag, delay } of downs) {
    if (!arrived) box(colours.bad, x(at), 1, 1.5, top - 5);
    else {
      box(colours.server, x(at), y(lag), 1, floor - y(lag));
      box(colours.arrival, x(at) - 0.5, y(lag + delay) - 1, 2, 2);
    }
  }
  g.strokeStyle = colours.ink;
  g.lineWidth = 1.25;
  for (const { at, within } of line) g.lineTo(x(at), y(within));
  g.stroke();

  label("frames", height - 4);
  for (const { at, length } of meter.frames) {
    if (at < since) continue;
    const tall = Math.min(length / (2 * slowFrame), 1) * strip;
    const from = Math.max(left, x(at - length));
    box(length < slowFrame ? colours.frame : colours.bad, from, height - tall, x(at) - from, tall);
  }
}
