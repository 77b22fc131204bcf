import { connect, type Step } from "tactus-netcode";
import { type Ship, type Shooter, type Shot, type Stick, schemaHash } from "./types.ts";

// The same step as move in game.go.
function move(step: Step<Shooter>, ship: Ship, input: Stick) {
  ship.x = Math.max(0, Math.min(ship.x + input.dx * 240 * step.dt, 800));
  ship.y = Math.max(0, Math.min(ship.y + input.dy * 240 * step.dt, 500));
  if (input.fire && step.now >= ship.readyAt) {
    ship.readyAt = step.now + 400;
    step.emit("shot", { x: ship.x, y: ship.y, aim: input.aim });
  }
}

const canvas = document.querySelector("canvas")!;
const pen = canvas.getContext("2d")!;
const held = new Set<string>();
const axis = (less: string, more: string) => Number(held.has(more)) - Number(held.has(less));
let mouse = { offsetX: 0, offsetY: 0 };
let clicked = false;
addEventListener("keydown", (event) => held.add(event.code));
addEventListener("keyup", (event) => held.delete(event.code));
canvas.addEventListener("pointerdown", (event) => {
  mouse = { offsetX: event.offsetX, offsetY: event.offsetY };
  clicked = true;
});

const client = await connect<Shooter>("/", { schemaHash });
const stick = client.input("stick", move);

let beams: (Shot & { until: number })[] = [];
client.on("shot", (shot) => beams.push({ ...shot, until: performance.now() + 120 }));

client.onInput(() => {
  const me = client.viewOf("ship", client.entity);
  const aim = me ? Math.atan2(mouse.offsetY - me.y, mouse.offsetX - me.x) : 0;
  stick.set({ dx: axis("KeyA", "KeyD"), dy: axis("KeyW", "KeyS"), aim, fire: clicked });
  clicked = false;
});

client.onFrame(() => {
  pen.clearRect(0, 0, canvas.width, canvas.height);
  pen.strokeStyle = "white";
  beams = beams.filter((beam) => beam.until > performance.now());
  for (const { x, y, aim } of beams) {
    pen.stroke(new Path2D(`M ${x} ${y} l ${1000 * Math.cos(aim)} ${1000 * Math.sin(aim)}`));
  }
  for (const [id, ship] of client.view("ship")) {
    pen.fillStyle = id === client.entity ? "cyan" : "orange";
    pen.beginPath();
    pen.arc(ship.x, ship.y, 14, 0, 2 * Math.PI);
    pen.fill();
    pen.fillText(`${ship.score}`, ship.x - 3, ship.y - 20);
  }
});
