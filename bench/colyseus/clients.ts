// Colyseus's own clients, steered as package load steers Tactus's. Once all have joined it prints a line, and then a
// reading of each for every line of its input.
import { createInterface } from "node:readline";
import { Client, Room } from "@colyseus/sdk";
import { rate, type State, Stick } from "./game.ts";

const [url, clients, zones] = [process.argv[2], Number(process.argv[3]), Number(process.argv[4])];
const interval = 1000 / rate;
const holdTicks = rate / 2;

const bytesIn = new Map<Room, number>();
// The SDK has no byte counter.
const socket = Room.prototype as unknown as { onMessageCallback(this: Room, event: MessageEvent): void };
const receive = socket.onMessageCallback;
socket.onMessageCallback = function (event) {
  bytesIn.set(this, (bytesIn.get(this) ?? 0) + event.data.byteLength);
  receive.call(this, event);
};

async function join(index: number): Promise<() => object> {
  const room: Room = await new Client(url).joinOrCreate("drift", { zone: `load-${index % zones}` });
  const input = room.input({ type: Stick });
  let snapshots = 0;
  let inputs = 0;
  room.onStateChange(() => snapshots++);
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
  return () => {
    const { ships, rocks } = room.state as Partial<State>;
    const entities = (ships?.size ?? 0) + (rocks?.size ?? 0);
    return { snapshots, inputs, entities, bytesIn: bytesIn.get(room) };
  };
}

const readers: (() => object)[] = [];
// The first client of each zone goes alone, so that the zone is made once.
for (let i = 0; i < zones; i++) readers.push(await join(i));
while (readers.length < clients) {
  const batch = Array.from({ length: Math.min(8, clients - readers.length) }, (_, i) => join(readers.length + i));
  readers.push(...(await Promise.all(batch)));
}
console.log(JSON.stringify("joined"));
for await (const _ of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(readers.map((read) => read())));
}
process.exit();
