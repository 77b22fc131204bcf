import type { Client, CloseCode, CloseError } from "tactus-netcode";
import type { Farm } from "./game.ts";
import { setText } from "./hud.ts";

const lost = "The connection to the farm was lost.";
/** The endings that are no fault of the game's, in a player's words. */
const endings: Partial<Record<CloseCode, string>> = {
  replaced: "You are playing in another tab.",
  shutdown: "The farm has closed for now.",
  timeout: lost,
  unreachable: lost,
};

/** Covers the farm, which takes no clicks meanwhile. With no text, it uncovers it. */
function cover(text: string, wayOn = ""): void {
  const button = document.querySelector("button")!;
  document.body.classList.toggle("stopped", text !== "");
  setText("reason", text);
  button.textContent = wayOn;
  button.hidden = !wayOn;
  button.onclick = () => location.reload();
}

/** Says why the game has ended or did not begin, and offers the way on. */
export function showEnding({ code, message }: CloseError): void {
  cover(endings[code] ?? message, code === "replaced" ? "Play here" : "Try again");
  setText("readout", "not connected");
}

export function showStatus(client: Client<Farm>): void {
  // A walk through the portal reconnects too, and is over before the style sheet shows the notice.
  const show = () => {
    if (client.error) showEnding(client.error);
    else cover(client.status === "playing" ? "" : "Reconnecting…");
  };
  client.onStatus(show);
  show();
}
