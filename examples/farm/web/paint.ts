// The farm's things, each drawn with its foot at the origin.
import type { Farmer, Plot } from "./game.ts";

export type Pen = CanvasRenderingContext2D;
export type Point = { x: number; y: number };
export const width = 960;
export const height = 600;
export const ripe = 4;

export function oval(pen: Pen, colour: string, x: number, y: number, rx: number, ry = rx, tilt = 0): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.ellipse(x, y, rx, ry, tilt, 0, 2 * Math.PI);
  pen.fill();
}

export function box(pen: Pen, colour: string, x: number, y: number, w: number, h: number, round = 0): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(x, y, w, h, round);
  pen.fill();
}

function roof(pen: Pen, colour: string, y: number, half: number, rise: number): void {
  pen.fillStyle = colour;
  pen.fill(new Path2D(`M${-half} ${y}L0 ${y - rise}L${half} ${y}Z`));
}

const shadow = (pen: Pen, r: number) => oval(pen, "#0003", 0, 0, r, r / 3);

export function soil(pen: Pen): void {
  box(pen, "#5e3f28", -34, -26, 68, 58, 12);
  box(pen, "#7d5636", -34, -29, 68, 56, 12);
  for (const y of [-16, -2, 12]) box(pen, "#6b482d", -25, y, 50, 4, 2);
}

export function crop(pen: Pen, { stage }: Plot): void {
  if (!stage) return;
  const leaf = 3 + 3.5 * stage;
  oval(pen, "#6fbf4a", -leaf * 0.9, -leaf / 2, leaf, leaf / 2, 0.5);
  oval(pen, "#8ad65c", leaf * 0.9, -leaf / 2, leaf, leaf / 2, -0.5);
  if (stage === ripe - 1) oval(pen, "#c9d35a", 0, 2, 10, 8);
  if (stage < ripe) return;
  box(pen, "#3f6b2a", -2.5, -21, 5, 10, 2);
  oval(pen, "#d9701a", 0, 2, 21, 16);
  oval(pen, "#f08a24", 0, 2, 14, 16);
  oval(pen, "#ffa53d", 0, 2, 6, 16);
}

export function farmer(pen: Pen, { x, y, hue }: Farmer): void {
  const gait = 2 * Math.sin(x / 7 + y / 11);
  shadow(pen, 15);
  box(pen, "#3b3049", -8, -12 + gait, 7, 12, 3);
  box(pen, "#3b3049", 1, -12 - gait, 7, 12, 3);
  box(pen, `hsl(${hue} 60% 55%)`, -12, -32, 24, 24, 9);
  oval(pen, "#f3c9a0", 0, -39, 11);
  for (const eye of [-4, 4]) oval(pen, "#3b3049", eye, -37, 1.4);
  oval(pen, "#e2b84f", 0, -46, 19, 5);
  box(pen, "#f0cd6a", -9, -57, 18, 12, 6);
}

export function tree(pen: Pen, leaves: string): void {
  shadow(pen, 34);
  box(pen, "#6b482d", -6, -40, 12, 41, 3);
  for (const x of [-22, 22]) oval(pen, leaves, x, -52, 26);
  oval(pen, leaves, 0, -76, 31);
  oval(pen, "#fff2", -9, -85, 15, 11);
}

export function barn(pen: Pen): void {
  shadow(pen, 92);
  box(pen, "#b8483a", -68, -84, 136, 88, 3);
  roof(pen, "#5b3a33", -78, 86, 64);
  box(pen, "#f4ecd8", -25, -56, 50, 60, 2);
  box(pen, "#8c3229", -20, -51, 40, 55);
  oval(pen, "#ffd98a", 0, -102, 10);
}

export function well(pen: Pen): void {
  oval(pen, "#0003", 0, 14, 44, 14);
  box(pen, "#8d949c", -32, -16, 64, 36, 12);
  oval(pen, "#b4bac0", 0, -14, 32, 13);
  oval(pen, "#3a86b8", 0, -14, 24, 8);
  for (const x of [-31, 25]) box(pen, "#6b482d", x, -62, 6, 50, 2);
  roof(pen, "#4c5f96", -58, 46, 30);
}

export function portal(pen: Pen, now: number): void {
  pen.translate(0, 18);
  shadow(pen, 44);
  box(pen, "#8d949c", -37, -96, 74, 98, 37);
  box(pen, "#8d949c", -37, -40, 74, 42, 4);
  oval(pen, "#5b3fb5", 0, -45, 27, 42);
  oval(pen, "#8f72f0", 0, -45, 18, 30);
  for (let i = 0; i < 7; i++) {
    const turn = now / 700 + i * 0.9;
    oval(pen, "#efe6ff", Math.cos(turn) * (6 + 2.5 * i), -45 + Math.sin(turn) * (9 + 4 * i), 2);
  }
}
