import type { Room } from "tactus-netcode";
import type { Place } from "./address.ts";
import { byId, nameOf } from "./dom.ts";
import { type Arena, roomSeats } from "./game.ts";

const rows = new Map<string, HTMLElement>();

/** The zone that a client gets if it names none is where the demo's bots wait. */
export const titleOf = (room: string) => (room === "main" ? "Lobby" : room);

/** Draws the list. A room keeps its row, so that a change takes neither the focus nor a button from under a finger. */
export function showRooms(rooms: readonly Room<Arena>[], go: (place: Place) => void): void {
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
  row.querySelector(".title")!.textContent = titleOf(room);
  join.ariaLabel = `Join ${titleOf(room)}`;
  join.onclick = () => go({ room });
  watch.ariaLabel = `Watch ${titleOf(room)}`;
  watch.onclick = () => go({ room, watch: true });
  rows.set(room, row);
  return byId("rooms").appendChild(row);
}

/** A listing holds players' text, so all of it goes into text nodes. */
function fill(row: HTMLElement, { players, seats, spectators, listing }: Room<Arena>): void {
  const facts = [seats > roomSeats ? `${players} flying` : `${players}/${seats}`];
  facts.push(listing.fighting ? `top score ${listing.topScore}` : "starting");
  if (spectators) facts.push(`${spectators} watching`);
  row.querySelector(".facts")!.textContent = facts.join(" · ");

  const who: (Node | string)[] = listing.people.map(nameOf);
  const others = players - listing.people.length - listing.bots;
  if (others > 0) who.push(`${others} more`);
  if (listing.bots) who.push(listing.bots === 1 ? "1 bot" : `${listing.bots} bots`);
  if (!who.length) who.push("Nobody yet");
  row.querySelector(".who")!.replaceChildren(...who.flatMap((name) => [", ", name]).slice(1));
  row.querySelector("button")!.disabled = players >= seats;
}
