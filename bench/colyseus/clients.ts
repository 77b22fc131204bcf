// Colyseus's own clients, steered as package load steers Tactus's. Once all have joined it prints a line, and then a
// reading of each for the two lines of its input that open and close the window.
import { createInterface } from "node:readline";
import { Client, Room } from "@colyseus/sdk";
import { rate, type State, Stick } from "./game.ts";

const [url, clients, zones] = [process.argv[2], Number(process.argv[3]), Number(process.argv[4])];
const interval = 1000 / rate;
const holdTicks = rate / 2;

// One core cannot decode for a hundred clients of the crowd as fast as it is sent, and clients that fell behind would
// spare the server work. So patches are counted as they come, and decoded once the window has closed.
const inboxes = new Map<Room, MessageEvent[]>();
const socket = Room.prototype as unknown as { onMessageCallback(this: Room, event: MessageEvent): void };
const decode = socket.onMessageCallback;
socket.onMessageCallback = function (event) {
  const inbox = inboxes.get(this);
  if (inbox) inbox.push(event);
  else decode.call(this, event);
};

type Reader = (closing: boolean) => object;

async function join(index: number): Promise<Reader> {
  const room: Room = await new Client(url).joinOrCreate("drift", { zone: `load-${index % zones}` });
  const input = room.input({ type: Stick });
  const inbox: MessageEvent[] = [];
  inboxes.set(room, inbox);
  let inputs = 0;
  let due = performance.now() + Math.random() * interval;
  const tick = (): void => {
    if (inputs++ % holdTicks === 0) {
      input.data.turn = Math.round(Math.random() * 2 - 1);
      input.data.boost = Math.random() < 0.5;
    }
    input.send();
    due += interval;
    setTimeout(tick, Math.max(1, due - performance.now()));
  };
  tick();
  return (closing) => {
    if (closing) for (const event of inbox) decode.call(room, event);
    const { ships, rocks } = (room.state ?? {}) as Partial<State>;
    const entities = (ships?.size ?? 0) + (rocks?.size ?? 0);
    return { snapshots: inbox.length, inputs, entities, bytesIn: inbox.reduce((sum, e) => sum + e.data.byteLength, 0) };
  };
}

const readers: Reader[] = [];
// The first client of each zone goes alone, so that the zone is made once.
for (let i = 0; i < zones; i++) readers.push(await join(i));
while (readers.length < clients) {
  const batch = Array.from({ length: Math.min(8, clients - readers.length) }, (_, i) => join(readers.length + i));
  readers.push(...(await Promise.all(batch)));
}
console.log(JSON.stringify("joined"));
let closing = false;
for await (const _ of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(readers.map((read) => read(closing))));
  closing = true;
}
process.exit();
