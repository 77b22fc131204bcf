import { type Coin, CoinRadius, Height, type Pickup, type Player, PlayerRadius, Width } from "./game.gen.ts";

const canvas = document.querySelector("canvas")!;
canvas.width = Width;
canvas.height = Height;
const pen = canvas.getContext("2d")!;
pen.font = "bold 15px system-ui, sans-serif";
pen.textAlign = "center";
pen.textBaseline = "middle";

const rippleMs = 400;
let ripples: (Pickup & { start: number })[] = [];

/** Starts a ripple that spreads from where a coin was taken. */
export function addRipple(pickup: Pickup) {
  ripples.push({ ...pickup, start: performance.now() });
}

export function draw(players: Map<number, Player>, coins: Map<number, Coin>, ownId: number) {
  pen.clearRect(0, 0, Width, Height);

  pen.fillStyle = "gold";
  for (const coin of coins.values()) pen.fill(circle(coin, CoinRadius));

  const now = performance.now();
  ripples = ripples.filter((ripple) => now - ripple.start < rippleMs);
  pen.strokeStyle = "gold";
  for (const ripple of ripples) {
    const age = (now - ripple.start) / rippleMs;
    pen.lineWidth = 3 * (1 - age);
    pen.stroke(circle(ripple, CoinRadius + 30 * age));
  }

  for (const [id, player] of players) {
    pen.fillStyle = id === ownId ? "cyan" : "tomato";
    pen.fill(circle(player, PlayerRadius));
    pen.fillText(player.name, player.x, player.y - 2 * PlayerRadius);
    pen.fillStyle = "black";
    pen.fillText(`${player.score}`, player.x, player.y + 1);
  }
}

function circle(centre: { x: number; y: number }, radius: number): Path2D {
  const path = new Path2D();
  path.arc(centre.x, centre.y, radius, 0, 2 * Math.PI);
  return path;
}
