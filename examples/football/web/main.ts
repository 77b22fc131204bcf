import type { CloseError } from "tactus-netcode";
import { showPanel } from "tactus-netcode/panel";
import { currentPlace, keepSetting, type Place, pushPlace, setting } from "./address.ts";
import { byId } from "./dom.ts";
import { pickedTeam, showFront } from "./front.ts";
import { connect } from "./game.ts";
import { playerName, setUpName } from "./name.ts";
import { notify, showEnding } from "./notice.ts";
import { bindOptions, setUpOptions } from "./options.ts";
import { play } from "./play.ts";

/** Aborts when the player goes elsewhere, which closes the client or the list of rooms. */
let visit = new AbortController();

function go(place: Place): void {
  pushPlace(place);
  open();
}

/** Leaves the last place, and opens the one in the page's address. */
function open(): void {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const place = currentPlace();
  document.body.className = place.watch ? "watching" : "";
  byId("game").hidden = !!place.menu;
  byId("front").hidden = !place.menu;
  if (place.menu) {
    showFront(go, signal);
    return;
  }
  setUpOptions();
  notify("Connecting…");
  enter(place, signal).catch((error: CloseError) => signal.aborted || showEnding(error));
}

async function enter({ room, watch }: Place, signal: AbortSignal): Promise<void> {
  const createRoom = room === "new";
  const client = await connect(`./?${new URLSearchParams({ link: setting("link") })}`, {
    quickMatch: !room,
    createRoom,
    room: createRoom ? "" : room,
    spectate: watch,
    joinData: { name: playerName(), ...pickedTeam() },
    signal,
  });
  if (room) keepSetting("room", client.zone);
  notify("");
  client.onStatus((status) => {
    if (signal.aborted) return;
    if (client.error) showEnding(client.error, true);
    else notify(status === "playing" ? "" : "Connection lost. Reconnecting…");
  });
  play(client, signal);
  bindOptions(client);
  const hidePanel = showPanel(client);
  signal.addEventListener("abort", hidePanel);
  // For the browser's console: try client.stats().
  Object.assign(globalThis, { client });
}

setUpName();
byId("menu").onclick = byId("to-menu").onclick = () => go({ menu: true });
byId("again").onclick = () => open();
byId("elsewhere").onclick = () => go({});
byId("watch").onclick = () => go({ ...currentPlace(), watch: true });
addEventListener("popstate", () => open());
open();
