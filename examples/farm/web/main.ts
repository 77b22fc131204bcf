import { steer } from "./controls.ts";
import { connect } from "./game.ts";
import { showReadings, tell } from "./hud.ts";
import { Scene } from "./scene.ts";

// The token is the account, so this browser comes back to the same bag.
const token = localStorage.getItem("farm.token") ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
localStorage.setItem("farm.token", token);

try {
  const client = await connect("./", { token, zone: localStorage.getItem("farm.zone") ?? "" });
  const canvas = document.querySelector("canvas")!;
  const scene = new Scene(canvas.getContext("2d")!);
  client.onEnter(() => localStorage.setItem("farm.zone", client.zone));
  client.onStatus((status) => status === "closed" && tell(`${client.error?.message}. Reload to come back.`));
  client.onFrame((elapsed) => scene.draw(client, elapsed));
  steer(client, canvas);
  showReadings(client);
  // For the browser's console: try client.stats().
  Object.assign(globalThis, { client });
} catch (refusal) {
  tell((refusal as Error).message);
}
