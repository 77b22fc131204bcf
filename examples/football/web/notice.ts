import type { CloseCode, CloseError } from "tactus-netcode";
import { currentPlace } from "./address.ts";
import { byId, setText } from "./dom.ts";

const unreachable = "The server cannot be reached.";
/** The endings that are no fault of the game's, in a player's words. */
const endings: Partial<Record<CloseCode, string>> = {
  left: "You have left the game.",
  replaced: "You are playing in another tab.",
  full: "This room is full.",
  no_zone: "There is no such room. Its code is mistyped, or it has closed.",
  shutdown: "The server has shut down.",
  timeout: unreachable,
  unreachable,
};

export const inWords = ({ code, message }: CloseError) => endings[code] ?? message;

/** Shows a notice in place of the controls that need a connection. With no text, it brings them back. */
export function notify(text: string): void {
  const stopped = text !== "";
  setText("reason", text);
  document.body.classList.toggle("stopped", stopped);
  byId("notice").hidden = !stopped;
  byId("ways").hidden = true;
  for (const control of document.querySelectorAll<HTMLInputElement>("footer input, #share")) control.disabled = stopped;
  if (stopped) setText("readout", "Not connected");
}

/** Says why the game has ended or did not begin, and offers what may help. Another link may, so that menu still works. */
export function showEnding(error: CloseError, hasPlayed = false): void {
  notify(hasPlayed && error.code === "no_zone" ? "This room has closed." : inWords(error));
  const isTheRoom = error.code === "no_zone" || error.code === "full";
  byId("again").hidden = isTheRoom;
  byId("elsewhere").hidden = !isTheRoom;
  byId("watch").hidden = error.code !== "full" || !!currentPlace().watch;
  byId("ways").hidden = false;
}
