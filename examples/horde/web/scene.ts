import type { Client } from "tactus-netcode";
import { bandOf, bands, setUpLegend } from "./ages.ts";
import { type Horde, halfSide, type Person } from "./game.ts";

/** How many metres the canvas shows along its longer side. */
const metresInView = 110;
const walkerSize = 0.6;
const visitorRadius = 0.8;
const colours = { outside: "#0a0d13", ground: "#141a25", walker: "#98a4b8", own: "#ffd84a", other: "#ff8a3d" };

/** Draws every frame, with the player in the middle. */
export function drawCrowd(client: Client<Horde>): void {
  const pen = document.querySelector("canvas")!.getContext("2d", { alpha: false })!;
  const byAge = setUpLegend();
  client.onFrame(() => {
    const own = client.viewOf("visitor", client.entity);
    if (!own) return;
    drawGround(pen, own);
    if (byAge.checked) drawWalkersByAge(pen, client);
    else drawWalkers(pen, client.view("walker").values(), colours.walker);
    for (const [id, { x, y }] of client.view("visitor")) {
      pen.fillStyle = id === client.entity ? colours.own : colours.other;
      pen.beginPath();
      pen.arc(x, y, visitorRadius, 0, 2 * Math.PI);
      pen.fill();
    }
  });
}

/** Starts a frame, and leaves the pen in metres. */
function drawGround(pen: CanvasRenderingContext2D, centre: Person): void {
  const { canvas } = pen;
  // More pixels than this would not show on such small squares, and a phone would have to fill them.
  const density = Math.min(devicePixelRatio, 2);
  const width = Math.round(canvas.clientWidth * density);
  const height = Math.round(canvas.clientHeight * density);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });

  pen.resetTransform();
  pen.fillStyle = colours.outside;
  pen.fillRect(0, 0, width, height);
  const scale = Math.max(width, height) / metresInView;
  pen.setTransform(scale, 0, 0, scale, width / 2 - centre.x * scale, height / 2 - centre.y * scale);
  pen.fillStyle = colours.ground;
  pen.fillRect(-halfSide, -halfSide, 2 * halfSide, 2 * halfSide);
}

/** Changing the pen's colour costs more than a square does, so each band is drawn in one go. */
function drawWalkersByAge(pen: CanvasRenderingContext2D, client: Client<Horde>): void {
  const inBand = bands.map((): Person[] => []);
  for (const [id, walker] of client.view("walker")) {
    inBand[bandOf(client.age("walker", id) ?? 0)].push(walker);
  }
  for (const [i, { colour }] of bands.entries()) drawWalkers(pen, inBand[i], colour);
}

function drawWalkers(pen: CanvasRenderingContext2D, walkers: Iterable<Person>, colour: string): void {
  pen.fillStyle = colour;
  for (const { x, y } of walkers) pen.fillRect(x - walkerSize / 2, y - walkerSize / 2, walkerSize, walkerSize);
}
