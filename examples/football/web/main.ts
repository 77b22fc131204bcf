import { showPanel } from "tactus-netcode/panel";
import { byId, setText } from "./dom.ts";
import { connect } from "./game.ts";
import { addressWith, setUpOptions } from "./options.ts";
import { play } from "./play.ts";

const query = new URLSearchParams(location.search);
const link = query.get("link") ?? "";
const room = query.get("room") ?? "";

function stop(reason: string): void {
  setText("reason", reason);
  setText("readout", "not connected");
  byId("notice").hidden = false;
}

try {
  const createRoom = room === "new";
  const url = link ? `./?link=${encodeURIComponent(link)}` : "./";
  const client = await connect(url, { createRoom, zone: createRoom ? "" : room });
  if (createRoom) history.replaceState(null, "", addressWith("room", client.zone));
  client.onStatus((status) => status === "closed" && stop(client.error?.message ?? "the game has ended"));
  play(client);
  showPanel(client);
  setUpOptions(client, link, room !== "");
  // For the browser's console: try client.stats().
  Object.assign(globalThis, { client });
} catch (refusal) {
  stop((refusal as Error).message);
}
