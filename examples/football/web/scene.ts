import type { Camera } from "./camera.ts";
import type { Body, Disc, Vec } from "./game.ts";
import {
  ballRadius,
  cornerRadius,
  discRadius,
  goalDepth,
  halfGoal,
  halfLength,
  halfWidth,
  kickReach,
  postRadius,
} from "./game.ts";
import { ahead, dot, label, line, ownColour, type Pen, ring, stroke, teamColours } from "./paint.ts";

const chalk = "#ffffffa0";
const shadow = "#00000038";
const centre = { x: 0, y: 0 };
/** Names are at least this size in CSS pixels, whatever the camera's scale. */
const nameSize = 10;

export function drawPitch(pen: Pen): void {
  pen.beginPath();
  pen.roundRect(-halfLength, -halfWidth, 2 * halfLength, 2 * halfWidth, cornerRadius);
  pen.fillStyle = "#26804a";
  pen.fill();
  stroke(pen, "#e9f7ee", 4);
  const stripe = (halfLength - cornerRadius) / 4.5;
  pen.fillStyle = "#ffffff0d";
  for (let n = -4.5; n < 4; n += 2) pen.fillRect(n * stripe, -halfWidth, stripe, 2 * halfWidth);
  line(pen, { x: 0, y: -halfWidth }, { x: 0, y: halfWidth }, chalk, 2);
  ring(pen, centre, 70, chalk, 2);
  dot(pen, centre, 4, chalk);
  drawGoal(pen, -1, teamColours[0]);
  drawGoal(pen, 1, teamColours[1]);
}

function drawGoal(pen: Pen, side: number, colour: string): void {
  const x = side * halfLength;
  pen.beginPath();
  pen.rect(x, -halfGoal - 45, -side * 110, 2 * halfGoal + 90);
  stroke(pen, chalk, 2);
  pen.fillStyle = `${colour}50`;
  pen.fillRect(x, -halfGoal, side * goalDepth, 2 * halfGoal);
  pen.beginPath();
  for (let y = -halfGoal; y < halfGoal; y += halfGoal / 4) {
    pen.rect(x, y, (side * goalDepth) / 2, halfGoal / 4);
    pen.rect(x, y, side * goalDepth, halfGoal / 4);
  }
  stroke(pen, "#ffffff40", 1);
  pen.beginPath();
  pen.rect(x, -halfGoal, side * goalDepth, 2 * halfGoal);
  stroke(pen, colour, 4);
  line(pen, { x, y: -halfGoal }, { x, y: halfGoal }, "#26804a", 4);
  line(pen, { x, y: -halfGoal }, { x, y: halfGoal }, chalk, 2);
  for (const y of [-halfGoal, halfGoal]) dot(pen, { x, y }, postRadius, "#fff");
}

export function drawDisc(pen: Pen, { body: { pos }, team, armed }: Disc, isOwn: boolean): void {
  dot(pen, { x: pos.x + 2, y: pos.y + 3 }, discRadius, shadow);
  dot(pen, pos, discRadius, teamColours[team]);
  ring(pen, pos, discRadius - 1.5, armed ? "#fff" : "#00000059", 3);
  if (!isOwn) return;
  ring(pen, pos, discRadius + 6, ownColour, 3);
  dot(pen, pos, 6, ownColour);
}

export function drawName(camera: Camera, disc: Disc, isOwn: boolean): void {
  const { pen } = camera;
  const size = Math.max(11, nameSize / camera.scale);
  const name = disc.bot ? `${disc.name} · ${disc.player ? "away" : "bot"}` : disc.name;
  camera.upright(disc.body.pos, () => {
    if (!isOwn) return label(pen, name, discRadius + size, disc.bot ? "#ffffffb0" : "#fff", size);
    label(pen, "▼", -discRadius - 8 - size / 2, ownColour, size * 1.3);
    label(pen, "You", discRadius + 6 + size, ownColour, size * 1.2);
  });
}

/** Near the ball, shows which way a kick would send it. */
export function drawAim(pen: Pen, from: Vec, ball: Vec): void {
  const distance = Math.hypot(ball.x - from.x, ball.y - from.y);
  if (distance > 3 * kickReach) return;
  const angle = Math.atan2(ball.y - from.y, ball.x - from.x);
  const style = distance <= kickReach ? ownColour : "#ffffff70";
  for (let n = 0; n < 5; n++) dot(pen, ahead(ball, angle, 24 + 15 * n), 3.2 - 0.4 * n, style);
}

export function drawBall(pen: Pen, { pos, vel }: Body): void {
  const speed = Math.hypot(vel.x, vel.y);
  const trail = ahead(pos, Math.atan2(vel.y, vel.x), -Math.max(0, speed - 250) / 8);
  line(pen, pos, trail, "#ffffff38", 1.6 * ballRadius);
  dot(pen, { x: pos.x + 2, y: pos.y + 3 }, ballRadius, shadow);
  dot(pen, pos, ballRadius, "#fff");
  // The patches turn as the ball moves, so that it seems to roll.
  const spin = (pos.x + pos.y) / (2 * ballRadius);
  dot(pen, pos, 3.2, "#1b2733");
  for (let n = 0; n < 5; n++) dot(pen, ahead(pos, spin + (n * 2 * Math.PI) / 5, 8.2), 2.2, "#1b2733");
}
