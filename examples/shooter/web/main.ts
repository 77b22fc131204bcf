import { connect, type Shot } from "./game.ts";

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

const client = await connect("/");
const stick = client.input("stick");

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
