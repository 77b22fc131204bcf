// The client under Node, against a real server.

import { type ConnectOptions, connect } from "tactus-netcode";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { decode } from "../src/wire/codec.ts";
import { ClientEnvelope } from "../src/wire/messages.ts";
import { type Program, startGo } from "./browser/harness.ts";

let server: Program;
beforeAll(async () => {
  server = await startGo("./internal/tests/twin/testdata/pond");
}, 300_000);
afterAll(() => server?.stop());

const until = (holds: () => unknown) => vi.waitUntil(holds, { timeout: 30_000, interval: 10 });

async function join(options: ConnectOptions) {
  const client = await connect(server.url, { WebSocket, ...options });
  onTestFinished(() => client.close());
  return client;
}

test("two clients meet in a room, where one's move and event are predicted and reach the other", async () => {
  const ada = await join({ createRoom: true });
  const heard: unknown[] = [];
  ada.onMessage("greet", ({ text }) => heard.push(text));
  ada.on("quack", (_, { predicted }) => heard.push(["ada", predicted]));
  const paddle = ada.input("paddle", (step, duck, { dx, quack }) => {
    duck.x += dx * 10 * step.dt;
    if (quack) step.emit("quack", duck);
  });
  const bob = await join({ zone: ada.zone });
  bob.on("quack", (_, { predicted }) => heard.push(["bob", predicted]));
  const seenAt = () => bob.viewOf("duck", ada.entity)?.x;

  paddle.set({ dx: 1 });
  await until(() => seenAt() > 1);
  paddle.set({ quack: true });
  paddle.set({});
  await until(() => heard.length === 3 && Math.abs(seenAt() - ada.viewOf("duck", ada.entity).x) <= 0.005);
  expect(heard).toEqual([`welcome to ${ada.zone}`, ["ada", true], ["bob", false]]);
  expect(Math.abs(bob.wall()! - Date.now())).toBeLessThan(10_000);
});

test("a session outlives its socket and its client, and a player moves between zones", async () => {
  let socket!: WebSocket;
  class Watched extends WebSocket {
    constructor(url: string) {
      super(url);
      socket = this;
    }
  }
  const first = await join({ zone: "north", WebSocket: Watched });
  const { playerId, entity } = first;
  // The server keeps a session only for a client that it has heard from since the hello.
  await first.waitSynchronised();
  socket.terminate();
  await expect(first.request("travel", { text: "" })).rejects.toMatchObject({ code: "refused", message: "where to?" });
  expect(first.stats()).toMatchObject({ reconnects: 1, fullSyncs: 0 });

  const second = await join({ saved: first.suspend() });
  expect([second.zone, second.playerId, second.entity]).toEqual(["north", playerId, entity]);
  const greetings: string[] = [];
  second.onMessage("greet", ({ text }) => greetings.push(text));
  expect(await second.request("travel", { text: "south" })).toEqual({ text: "goodbye" });
  await until(() => greetings.length && second.status === "playing");
  expect([second.zone, greetings]).toEqual(["south", ["welcome to south"]]);
});

test("a wrong schema is refused with its reason", async () => {
  const refusal = { code: "schema", message: expect.stringContaining("another schema") };
  await expect(join({ schemaHash: "0123456789abcdef" })).rejects.toMatchObject(refusal);
});

test("a predicted event that its zone never ran is withdrawn when the player moves on", async () => {
  let holding = false;
  // Once it holds, the server gets no more inputs from it.
  class Holding extends WebSocket {
    override send(bytes: Uint8Array) {
      if (!holding || !decode(ClientEnvelope, bytes).inputBatch) super.send(bytes);
    }
  }
  const client = await join({ zone: "east", WebSocket: Holding });
  const heard: string[] = [];
  client.on("quack", () => heard.push("shown"));
  client.onWithdrawn("quack", () => heard.push("withdrawn"));
  const paddle = client.input("paddle", (step, duck, { quack }) => void (quack && step.emit("quack", duck)));
  await until(() => client.stats().inputs);
  holding = true;
  paddle.set({ quack: true });
  paddle.set({});
  await until(() => heard.length);
  await client.request("travel", { text: "west" });
  await until(() => client.zone === "west" && client.status === "playing");
  expect(heard).toEqual(["shown", "withdrawn"]);
});
