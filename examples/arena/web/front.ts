import type { CloseError } from "tactus-netcode";
import type { Place } from "./address.ts";
import { byId, setText } from "./dom.ts";
import { listRooms } from "./game.ts";
import { inWords } from "./notice.ts";
import { showRooms } from "./rooms.ts";

type Go = (place: Place) => void;

/** Runs the front page until the signal aborts. */
export function showFront(go: Go, signal: AbortSignal): void {
  byId("quick").onsubmit = (e) => {
    e.preventDefault();
    go({});
  };
  byId("by-code").onsubmit = (e) => {
    e.preventDefault();
    go({ room: codeIn(byId<HTMLInputElement>("code").value) });
  };
  byId("create").onclick = () => go({ room: "new" });
  byId("refresh").onclick = () => followRooms(go, signal);
  byId("play").focus();
  followRooms(go, signal);
}

/** A friend may have sent the code, or the whole link. */
const codeIn = (typed: string) => /[?&]room=([^&\s]+)/.exec(typed)?.[1] ?? typed.toUpperCase();

async function followRooms(go: Go, signal: AbortSignal): Promise<void> {
  const say = (text: string, canRefresh = false) => {
    setText("rooms-note", text);
    byId("refresh").hidden = !canRefresh;
  };
  showRooms([], go);
  say("Looking for rooms…");
  try {
    const list = await listRooms("./", { signal });
    const draw = () => {
      if (signal.aborted) return;
      const isLive = !list.error && list.status !== "reconnecting";
      showRooms(isLive ? list.rooms : [], go);
      if (list.error) say(inWords(list.error), true);
      else if (!isLive) say("Connection lost. Reconnecting…");
      else if (!list.rooms.length) say("No rooms yet. Press Play to open the first.");
      else say(list.more ? "There are more rooms than these." : "");
    };
    list.onChange(draw);
    list.onStatus(draw);
    draw();
  } catch (error) {
    if (!signal.aborted) say(inWords(error as CloseError), true);
  }
}
