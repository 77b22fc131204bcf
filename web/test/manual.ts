// The code that README.md shows. It is here so that the type checker sees it.

import { connect, type EntityId, listRooms, type Move, type Room } from "tactus-netcode";
import { WebSocket } from "ws";

interface Ship {
  x: number;
}
interface Stick {
  dx: number;
  fire: boolean;
}
interface Arena {
  kinds: { ship: Ship };
  shared: { level: { speed: number } };
  inputs: { stick: { entity: Ship; input: Stick } };
  events: { shot: { x: number } };
  messages: { wave: { to: EntityId } };
  requests: { say: { request: { text: string }; reply: { line: number } } };
  joinData: { nick: string };
  listing: { mode: string };
}
declare function readKeys(): Stick;
declare function draw(id: EntityId, ship: Ship): void;
declare function showRooms(rooms: readonly Room<Arena>[]): void;
declare function flash(x: number): void;

const move: Move<Arena, Ship, Stick> = (step, ship, stick) => {
  ship.x += stick.dx * step.shared("level").speed * step.dt;
  if (stick.fire) step.emit("shot", { x: ship.x });
};

const client = await connect<Arena>("/", { zone: "lobby" });
const stick = client.input("stick", move);
client.on("shot", (shot) => flash(shot.x));
client.onInput(() => stick.set(readKeys()));
client.onFrame(() => {
  for (const [id, ship] of client.view("ship")) draw(id, ship);
});
await client.request("say", { text: "gl hf" });

const list = await listRooms<Arena>("/", { filter: { mode: "duel" } });
list.onChange(() => showRooms(list.rooms));
await connect<Arena>("/", { quickMatch: true, filter: { mode: "duel" }, joinData: { nick: "Ada" } });
list.close();

const bot = await connect<Arena>("http://localhost:8080", { WebSocket, fps: 30 });
const saved = bot.suspend();
await connect<Arena>("http://localhost:8080", { WebSocket, saved });

// @ts-expect-error The game has no such kind.
client.view("level");
// @ts-expect-error A field is missing.
stick.set({ dx: 1 });
// @ts-expect-error A request is no message.
client.send("say", { text: "" });
