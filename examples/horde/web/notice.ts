import type { Client, CloseCode, CloseError } from "tactus-netcode";
import { byId, setText } from "./dom.ts";
import type { Horde } from "./game.ts";

const lost = "The connection to the server was lost.";
/** The endings that are no fault of the game's, in a player's words. */
const endings: Partial<Record<CloseCode, string>> = {
  left: "You have left the game.",
  replaced: "You are playing in another tab.",
  timeout: lost,
  unreachable: lost,
};

/** Shows a notice in place of the controls that need a connection. With no text, it brings them back. */
function notify(text: string): void {
  const stopped = text !== "";
  setText("reason", text);
  document.body.classList.toggle("stopped", stopped);
  byId("notice").hidden = !stopped;
  byId<HTMLInputElement>("budget").disabled = stopped;
  byId<HTMLInputElement>("ages").disabled = stopped;
  if (stopped) setText("readout", "Not connected");
}

/** Says why the game has ended or did not begin. The menu of links still works, since another link may mend it. */
export function showEnding({ code, message }: CloseError): void {
  notify(endings[code] ?? message);
  byId("again").hidden = false;
  byId("again").onclick = () => location.reload();
}

export function showStatus(client: Client<Horde>): void {
  client.onStatus((status) => {
    if (client.error) showEnding(client.error);
    else notify(status === "playing" ? "" : "Reconnecting…");
  });
}
