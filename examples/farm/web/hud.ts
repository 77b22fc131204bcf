import type { Client } from "tactus-netcode";
import type { Farm } from "./game.ts";

export function setText(id: string, text: string | number): void {
  const element = document.getElementById(id)!;
  if (element.textContent !== `${text}`) element.textContent = `${text}`;
}

export const tell = (line: string) => setText("line", line);

const count = (n: number, noun: string) => `${n} ${noun}${n === 1 ? "" : "s"}`;
const twoDigits = (n: number) => `${n}`.padStart(2, "0");

function span(ms: number): string {
  const units = { day: 86_400_000, hour: 3_600_000, minute: 60_000 };
  const [unit, length] = Object.entries(units).find(([, length]) => ms >= length) ?? ["second", 1000];
  return count(Math.max(1, Math.floor(ms / length)), unit);
}

export function showReadings(client: Client<Farm>): void {
  let snapshots = 0;
  // `client.zone` changes as soon as a move begins, while the old zone is still drawn.
  let zone = client.zone;
  client.onEnter(() => {
    zone = client.zone;
  });
  client.onMessage("welcome", ({ away, ripened }) => {
    const news = ripened ? ` ${count(ripened, "pumpkin")} ripened meanwhile.` : "";
    if (away) tell(`You were away for ${span(away)}.${news}`);
    else tell(`Pumpkins take ${client.zone === "grove" ? "an hour in this shade" : "a minute in this field"}.`);
  });
  client.onArrival(() => snapshots++);
  client.onFrame(() => {
    if (client.status === "closed") return;
    setText("readout", `${client.status}, ${count(snapshots, "snapshot")}`);
    const own = client.viewOf("farmer", client.entity);
    if (!own) return;
    const { day, hour } = client.shared("sky");
    setText("place", zone === "grove" ? "The grove" : "The field");
    setText("time", `Day ${day}, ${twoDigits(hour)}:00`);
    setText("seeds", own.seeds);
    setText("pumpkins", own.pumpkins);
    // The server's calendar, so that setting this machine's clock forward changes nothing.
    const now = client.wall();
    if (now === undefined) return;
    const left = Math.ceil((own.wishAt - now) / 1000);
    setText("wish", left > 0 ? `${Math.floor(left / 60)}:${twoDigits(left % 60)}` : "now");
  });
}
