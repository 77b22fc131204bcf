import { showPanel } from "tactus-netcode/panel";
import { steer } from "./controls.ts";
import { byId, setText } from "./dom.ts";
import { connect } from "./game.ts";
import { setUpBudget, setUpLink } from "./options.ts";
import { showProgress, showReadout } from "./readout.ts";
import { drawCrowd } from "./scene.ts";

function stop(reason: string): void {
  setText("reason", reason);
  byId("loading").hidden = true;
  byId("notice").hidden = false;
}

try {
  const link = setUpLink();
  const client = await connect(link ? `./?link=${encodeURIComponent(link)}` : "./");
  client.onStatus((status) => status === "closed" && stop(client.error?.message ?? "the game has ended"));
  setUpBudget(client);
  steer(client);
  drawCrowd(client);
  showProgress(client);
  showReadout(client);
  showPanel(client);
  // For the browser's console: try client.stats().
  Object.assign(globalThis, { client });
} catch (refusal) {
  stop((refusal as Error).message);
}
