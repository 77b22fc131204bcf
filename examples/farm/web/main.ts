import type { CloseError } from "tactus-netcode";
import { steer } from "./controls.ts";
import { connect } from "./game.ts";
import { showReadings } from "./hud.ts";
import { recall, remember } from "./memory.ts";
import { showEnding, showStatus } from "./notice.ts";
import { Scene } from "./scene.ts";

// The token is the account, so this browser comes back to the same bag.
const token = recall("farm.token") ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
remember("farm.token", token);

try {
  const client = await connect("./", { token, zone: recall("farm.zone") ?? "" });
  const canvas = document.querySelector("canvas")!;
  const scene = new Scene(canvas.getContext("2d")!);
  client.onEnter(() => remember("farm.zone", client.zone));
  client.onFrame((elapsed) => scene.draw(client, elapsed));
  steer(client, canvas);
  showReadings(client);
  showStatus(client);
  // For the browser's console: try client.stats().
  Object.assign(globalThis, { client });
} catch (refusal) {
  showEnding(refusal as CloseError);
}
