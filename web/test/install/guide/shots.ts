import type { Shot } from "./game.gen.ts";

const canvas = document.querySelector("canvas")!;
const pen = canvas.getContext("2d")!;

let trigger = { aimX: 0, aimY: 0, fire: false };
canvas.addEventListener("pointerdown", (event) => {
  const scale = canvas.width / canvas.clientWidth;
  trigger = { aimX: event.offsetX * scale, aimY: event.offsetY * scale, fire: true };
});

/** Returns the mouse's part of the stick. Each click fires once. */
export function readTrigger() {
  const read = trigger;
  trigger = { ...trigger, fire: false };
  return read;
}

let beams: (Shot & { until: number })[] = [];

export function addBeam(shot: Shot) {
  beams.push({ ...shot, until: performance.now() + 120 });
}

export function drawBeams() {
  beams = beams.filter((beam) => beam.until > performance.now());
  pen.strokeStyle = "white";
  pen.lineWidth = 2;
  for (const { x, y, angle } of beams) {
    pen.stroke(new Path2D(`M ${x} ${y} l ${1000 * Math.cos(angle)} ${1000 * Math.sin(angle)}`));
  }
}
