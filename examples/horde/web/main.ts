import type { CloseError } from "tactus-netcode";
import { showPanel } from "tactus-netcode/panel";
import { steer } from "./controls.ts";
import { connect } from "./game.ts";
import { showEnding, showStatus } from "./notice.ts";
import { setUpBudget, setUpLink, setUpSwitches } from "./options.ts";
import { showProgress, showReadout } from "./readout.ts";
import { drawCrowd } from "./scene.ts";

try {
  setUpSwitches();
  const link = setUpLink();
  const client = await connect(link ? `./?link=${encodeURIComponent(link)}` : "./");
  showStatus(client);
  setUpBudget(client);
  steer(client);
  drawCrowd(client);
  showProgress(client);
  showReadout(client);
  showPanel(client);
  // For the browser's console: try client.stats().
  Object.assign(globalThis, { client });
} catch (refusal) {
  showEnding(refusal as CloseError);
}
