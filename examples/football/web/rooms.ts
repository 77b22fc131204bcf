import type { Room } from "tactus-netcode";
import type { Place } from "./address.ts";
import { byId } from "./dom.ts";
import type { Football } from "./game.ts";

const rows = new Map<string, HTMLElement>();

/** These are in the order of the phases. */
const phases = ["kick-off", "playing", "goal!", "full time"];

/** Draws the list. A room keeps its row, so that a change takes neither the focus nor a button from under a finger. */
export function showRooms(rooms: readonly Room<Football>[], go: (place: Place) => void): void {
  for (const [name, row] of rows) {
    if (rooms.some((room) => room.name === name)) continue;
    row.remove();
    rows.delete(name);
  }
  for (const room of rooms) fill(rows.get(room.name) ?? addRow(room.name, go), room);
}

function addRow(room: string, go: (place: Place) => void): HTMLElement {
  const row = byId<HTMLTemplateElement>("room").content.firstElementChild!.cloneNode(true) as HTMLElement;
  const [join, watch] = row.querySelectorAll("button");
  row.querySelector(".title")!.textContent = room;
  join.ariaLabel = `Join ${room}`;
  join.onclick = () => go({ room });
  watch.ariaLabel = `Watch ${room}`;
  watch.onclick = () => go({ room, watch: true });
  rows.set(room, row);
  return byId("rooms").appendChild(row);
}

/** A listing holds players' text, so all of it goes into text nodes. */
function fill(row: HTMLElement, { players, seats, spectators, listing }: Room<Football>): void {
  const facts = [`${players}/${seats}`, phases[listing.phase]];
  if (spectators) facts.push(`${spectators} watching`);
  const texts = {
    ".facts": facts.join(" · "),
    ".goals .blue": `${listing.score[0]}`,
    ".goals .orange": `${listing.score[1]}`,
    ".who .blue": listing.blue || "Blue",
    ".who .orange": listing.orange || "Orange",
  };
  for (const [selector, text] of Object.entries(texts)) row.querySelector(selector)!.textContent = text;
  row.querySelector("button")!.disabled = players >= seats;
}
