import type { Vec } from "./game.ts";

export type Pen = CanvasRenderingContext2D;

/** By team. */
export const teamColours = ["#4db2ff", "#ff8a3d"];
export const ownColour = "#ffe45c";

export function dot(pen: Pen, at: Vec, radius: number, style: string): void {
  pen.beginPath();
  pen.arc(at.x, at.y, radius, 0, 2 * Math.PI);
  pen.fillStyle = style;
  pen.fill();
}

export function ring(pen: Pen, at: Vec, radius: number, style: string, width: number): void {
  pen.beginPath();
  pen.arc(at.x, at.y, radius, 0, 2 * Math.PI);
  stroke(pen, style, width);
}

export function line(pen: Pen, from: Vec, to: Vec, style: string, width: number): void {
  pen.beginPath();
  pen.moveTo(from.x, from.y);
  pen.lineTo(to.x, to.y);
  stroke(pen, style, width);
}

export function stroke(pen: Pen, style: string, width: number): void {
  pen.strokeStyle = style;
  pen.lineWidth = width;
  pen.lineCap = "round";
  pen.stroke();
}

export function label(pen: Pen, text: string, y: number, style: string, size: number): void {
  pen.font = `600 ${size}px system-ui, sans-serif`;
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.fillStyle = style;
  pen.fillText(text, 0, y);
}

export const ahead = (from: Vec, angle: number, distance: number): Vec => ({
  x: from.x + Math.cos(angle) * distance,
  y: from.y + Math.sin(angle) * distance,
});
