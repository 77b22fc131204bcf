// Finding a game under Node, against a real server.

import { type Client, type ConnectOptions, connect, listRooms, type QueueStatus } from "tactus-netcode";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { type Program, startGo } from "./browser/harness.ts";

let server: Program;
beforeAll(async () => {
  server = await startGo("./internal/tests/twin/testdata/lobby");
}, 300_000);
afterAll(() => server?.stop());

const patience = { timeout: 30_000, interval: 10 };
const until = (holds: () => unknown) => vi.waitUntil(holds, patience);
const nicks = (client: Client) => [...client.view("guest").values()].map(({ nick }) => nick).sort();

async function join(options: ConnectOptions) {
  const client = await connect(server.url, { WebSocket, ...options });
  onTestFinished(() => client.close());
  return client;
}

test("two players meet by quick match, and a third finds them in the list and watches", async () => {
  let socket!: WebSocket;
  class Watched extends WebSocket {
    constructor(url: string) {
      super(url);
      socket = this;
    }
  }
  const list = await listRooms(server.url, { WebSocket: Watched, filter: { mode: "tag" } });
  onTestFinished(() => list.close());
  const seen: unknown[] = [];
  const statuses: string[] = [];
  list.onChange(() => seen.push(list.rooms));
  list.onStatus((status) => statuses.push(status));

  const other = await join({ quickMatch: true, params: { mode: "race" } });
  const ada = await join({ quickMatch: true, params: { mode: "tag" }, joinData: { nick: "Adä" } });
  const bob = await join({ quickMatch: true, filter: { mode: "tag" }, joinData: { nick: "Bob" } });
  expect([bob.zone === ada.zone, other.zone === ada.zone]).toEqual([true, false]);
  const room = { name: ada.zone, players: 2, seats: 1000, spectators: 0, listing: { mode: "tag" } };
  await expect.poll(() => seen.at(-1), patience).toEqual([room]);
  expect([seen[0], list.more]).toEqual([[], false]);

  socket.terminate();
  const cyd = await join({ room: list.rooms[0].name.toLowerCase(), spectate: true });
  await expect.poll(() => nicks(cyd), patience).toEqual(["Adä", "Bob"]);
  await expect.poll(() => list.rooms, patience).toEqual([{ ...room, spectators: 1 }]);
  list.close();
  expect([statuses, list.error?.code]).toEqual([["browsing", "reconnecting", "browsing", "closed"], "left"]);
});

test("join data arrives as it was given, with a Map and a typed array too", async () => {
  const scores = new Map([-3, 10].map((level) => [level, level > 0]));
  const client = await join({ createRoom: true, joinData: { nick: '"🚀\n', colour: Uint8Array.of(1, 2), scores } });
  await until(() => client.view("guest").size);
  expect([...client.view("guest").values()]).toEqual([{ nick: '"🚀\n', colour: [1, 2, 0], scores }]);
});

test.each<[ConnectOptions, string, string]>([
  [{ joinData: { nick: "x".repeat(17) } }, "invalid", "nick"],
  [{ joinData: { nik: "Ada" } }, "invalid", "nik"],
  [{ createRoom: true, params: { mode: 7 } }, "invalid", "mode"],
  [{ queue: "dual" }, "invalid", "dual"],
  [{ room: "attic" }, "no_zone", "attic"],
  [{ room: "tactus/rooms" }, "no_zone", "list of rooms"],
])("%j is refused", async (options, code, named) => {
  await expect(join(options)).rejects.toMatchObject({ code, message: expect.stringContaining(named) });
});

test("connect waits in a queue, an abort leaves it, and a game can move a player there", async () => {
  const cancel = new AbortController();
  const cancelled = join({ queue: "duel", signal: cancel.signal, onQueue: () => cancel.abort("bored") });
  await expect(cancelled).rejects.toBe("bored");

  const ada = await join({ createRoom: true, joinData: { nick: "Ada" } });
  const heard: QueueStatus[] = [];
  ada.onQueue((status) => heard.push(status));
  ada.send("rematch", {});
  await until(() => heard.length);
  expect([ada.status, heard[0], nicks(ada)]).toEqual(["queued", { waiting: 1, missing: 0, found: false }, []]);

  const onQueue = vi.fn();
  const bob = await join({ queue: "duel", joinData: { nick: "Bob" }, onQueue });
  expect([bob.status, onQueue.mock.lastCall]).toEqual(["playing", [{ waiting: 2, missing: 0, found: true }]]);
  await expect.poll(() => nicks(ada), patience).toEqual(["Ada", "Bob"]);
  expect(ada.zone).toBe(bob.zone);
});

test("a party waits for all its players", async () => {
  const options = { queue: "pair", party: { code: "us", size: 2 } };
  const onQueue = vi.fn();
  const first = join({ ...options, onQueue });
  await until(() => onQueue.mock.lastCall);
  expect(onQueue.mock.lastCall![0].missing).toBe(1);
  expect((await join(options)).zone).toBe((await first).zone);
});
