import type { Point } from "./camera.ts";
import type { Bolt, Level, Ship } from "./game.ts";
import { shipRadius, shipSpeed } from "./game.ts";
import type { Labels } from "./labels.ts";
import { ahead, colour, glow, line, type Pen, ring, stroke } from "./paint.ts";

const hull = new Path2D("M26 0 L-17 19 L-9 0 L-17 -19 Z");
const gridStep = 100;

export function drawLevel(pen: Pen, { width, height, walls }: Level): void {
  pen.beginPath();
  pen.roundRect(0, 0, width, height, 10);
  pen.fillStyle = "#0e1528";
  pen.fill();
  stroke(pen, "#34477c", 3);

  pen.fillStyle = "#16203b";
  for (let x = gridStep; x < width; x += gridStep) pen.fillRect(x - 1, 2, 2, height - 4);
  for (let y = gridStep; y < height; y += gridStep) pen.fillRect(2, y - 1, width - 4, 2);
  ring(pen, { x: width / 2, y: height / 2 }, 230, "#1a2647", 3);

  // Filling over the outlines joins walls that touch into one shape.
  pen.beginPath();
  for (const w of walls) if (w.x >= 0 && w.y >= 0 && w.x < width && w.y < height) pen.rect(w.x, w.y, w.w, w.h);
  stroke(pen, "#5b7bd61c", 18);
  stroke(pen, "#5b7bd6", 5);
  pen.fillStyle = "#1b274b";
  pen.fill();
}

export function drawShip(pen: Pen, ship: Ship, own: boolean, shielded: boolean, labels: Labels): void {
  const { hue, name } = ship.pilot;
  const whole = ship.hp > 0 && !ship.away;
  pen.globalAlpha = whole ? 1 : 0.35;
  if (whole) {
    glow(pen, ship, 58, hue, 0.26);
    drawWake(pen, ship);
  }
  pen.save();
  pen.translate(ship.x, ship.y);
  pen.rotate(ship.aim);
  pen.fillStyle = colour(hue, own ? 58 : 24);
  if (whole) pen.fill(hull);
  pen.strokeStyle = own ? "#fff" : colour(hue, 68);
  pen.lineWidth = 3;
  pen.stroke(hull);
  pen.restore();

  if (whole) {
    if (own) line(pen, ahead(ship, ship.aim, 44), ahead(ship, ship.aim, 110), colour(hue, 75, 0.3), 2);
    if (shielded) ring(pen, ship, shipRadius + 14, colour(hue, 85, 0.7), 2.5);
    const [left, y] = [ship.x - 22, ship.y + 42];
    line(pen, { x: left, y }, { x: left + 44, y }, "#ffffff22", 5);
    line(pen, { x: left, y }, { x: left + 0.44 * ship.hp, y }, ship.hp > 25 ? colour(hue) : "#ff5a5a", 5);
  }
  const above = { x: ship.x, y: ship.y - 42 };
  labels.write(ship.away ? `${name} (away)` : name, above, own ? "#fff" : colour(hue, 76), -1);
  pen.globalAlpha = 1;
}

/** The wake grows with speed, so a dash needs no effect of its own. */
function drawWake(pen: Pen, ship: Ship): void {
  const speed = Math.hypot(ship.vx, ship.vy) / shipSpeed;
  if (speed > 0.05) tail(pen, ship, Math.atan2(ship.vy, ship.vx), 75 * speed, 11, ship.pilot.hue);
}

export function drawBolt(pen: Pen, bolt: Bolt): void {
  glow(pen, bolt, 36, bolt.hue, 0.55);
  tail(pen, bolt, Math.atan2(bolt.vy, bolt.vx), 56, 8, bolt.hue);
  ring(pen, bolt, 3.5, colour(bolt.hue, 90), 7);
}

function tail(pen: Pen, head: Point, heading: number, length: number, width: number, hue: number): void {
  const tip = ahead(head, heading, -length);
  const fade = pen.createLinearGradient(head.x, head.y, tip.x, tip.y);
  fade.addColorStop(0, colour(hue, 65, 0.75));
  fade.addColorStop(1, colour(hue, 65, 0.05));
  pen.beginPath();
  for (const { x, y } of [ahead(head, heading + Math.PI / 2, width), tip, ahead(head, heading - Math.PI / 2, width)]) {
    pen.lineTo(x, y);
  }
  pen.fillStyle = fade;
  pen.fill();
}
