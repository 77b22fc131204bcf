import type { Point } from "./camera.ts";

export type Pen = CanvasRenderingContext2D;

export const colour = (hue: number, light = 62, alpha = 1) => `hsl(${hue} 92% ${light}% / ${alpha})`;

export function ring(pen: Pen, at: Point, radius: number, style: string, width: number): void {
  pen.beginPath();
  pen.arc(at.x, at.y, radius, 0, 2 * Math.PI);
  stroke(pen, style, width);
}

export function line(pen: Pen, from: Point, to: Point, style: string, width: number): void {
  pen.beginPath();
  pen.moveTo(from.x, from.y);
  pen.lineTo(to.x, to.y);
  stroke(pen, style, width);
}

export function stroke(pen: Pen, style: string, width: number): void {
  pen.strokeStyle = style;
  pen.lineWidth = width;
  pen.lineCap = pen.lineJoin = "round";
  pen.stroke();
}

export function setFont(pen: Pen, size: number): void {
  pen.font = `600 ${size}px system-ui, sans-serif`;
}

export function label(pen: Pen, text: string, at: Point, style: string, size: number): void {
  setFont(pen, size);
  pen.textAlign = "center";
  pen.fillStyle = style;
  pen.fillText(text, at.x, at.y);
}

/** A gradient costs far less than the canvas's own blur. */
export function glow(pen: Pen, { x, y }: Point, radius: number, hue: number, alpha: number): void {
  const fade = pen.createRadialGradient(x, y, 0, x, y, radius);
  fade.addColorStop(0, colour(hue, 60, alpha));
  fade.addColorStop(1, colour(hue, 60, 0));
  pen.fillStyle = fade;
  pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
}

export const ahead = (from: Point, angle: number, distance: number): Point => ({
  x: from.x + Math.cos(angle) * distance,
  y: from.y + Math.sin(angle) * distance,
});
