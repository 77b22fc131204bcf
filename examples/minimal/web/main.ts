// `tactus generate` writes this from the Go, with the step that predicts the player's own dot.
import { connect } from "./game.ts";

const held = new Set<string>();
addEventListener("keydown", (event) => held.add(event.key));
addEventListener("keyup", (event) => held.delete(event.key));
addEventListener("blur", () => held.clear());
const axis = (less: string, more: string) => Number(held.has(more)) - Number(held.has(less));

const canvas = document.querySelector("canvas")!;
const pen = canvas.getContext("2d")!;

const client = await connect("/");
const stick = client.input("stick");

client.onInput(() => stick.set({ dx: axis("ArrowLeft", "ArrowRight"), dy: axis("ArrowUp", "ArrowDown") }));
client.onFrame(() => {
  pen.clearRect(0, 0, canvas.width, canvas.height);
  for (const [id, dot] of client.view("dot")) {
    pen.fillStyle = id === client.entity ? "cyan" : "orange";
    pen.beginPath();
    pen.arc(dot.x, dot.y, 12, 0, 2 * Math.PI);
    pen.fill();
  }
});
