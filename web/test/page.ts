// A page in virtual time, whose server is played by hand. A test file that imports this mocks src/transport/dial.ts.

import { afterEach, beforeEach, vi } from "vitest";
import { Game } from "../src/game/game.ts";
import { type Client, type ConnectOptions, connect } from "../src/index.ts";
import type { Loose } from "../src/loose.ts";
import { closeTimeout } from "../src/transport/conn.ts";
import { dial } from "../src/transport/dial.ts";
import { delta, FakeConnection, snapshotAt, welcomeTo } from "./fake.ts";

const type = { kind: "struct", fields: [{ name: "x", kind: "float", step: 0.01, blend: "lerp" }] };
export const game = new Game(
  JSON.stringify({
    game: "pond",
    kinds: [
      { name: "duck", type },
      { name: "level", mode: "shared", type },
    ],
    inputs: [{ name: "stick", kind: "duck", type }],
    events: [{ name: "over", type }],
    data: [{ name: "listing", type }],
    messages: [
      { name: "ask", mode: "request", type, reply: type },
      { name: "chat", mode: "reliable", type },
      { name: "starts", mode: "reliable", stamped: true, type },
      { name: "wave", mode: "unreliable", stamped: true, type },
    ],
  }),
);
export const url = "http://game.test/pond";
export const entities = (x: number) => delta(game, { duck: [[1, { x }]], level: [[2, { x: 9 }]] });
export const message = (name: string, messageSequence: number, x: number, rest = {}): Loose => {
  const { index, codec } = game.messages.find((m) => m.name === name)!;
  return { type: index, payload: codec.marshal({ x }), messageSequence, ...rest };
};

export let conns: FakeConnection[];
let page: EventTarget;
export let stored: Map<string, string>;
export const last = () => conns.at(-1)!;
export const pass = (ms = 0) => vi.advanceTimersByTimeAsync(ms);
export const fire = (name: string, persisted: boolean) =>
  page.dispatchEvent(Object.assign(new Event(name), { persisted }));

export const currentPage = () => page;

/** Stands in for a page that is newly loaded or shown again, in a tab whose storage lives on. */
export function loadPage(href = url, shown = new EventTarget()) {
  page = shown;
  vi.stubGlobal("addEventListener", page.addEventListener.bind(page));
  vi.stubGlobal("removeEventListener", page.removeEventListener.bind(page));
  vi.stubGlobal("location", { href });
}

export function admit(welcome: Loose = {}, rest: Loose = {}) {
  const stateSnapshot = welcome.resumed ? snapshotAt(100, { entities: entities(5) }) : { entities: entities(5) };
  last().deliver({ welcome: welcomeTo(game, welcome), stateSnapshot, ...rest });
}

export async function join(options: ConnectOptions = {}, welcome: Loose = {}, at = url): Promise<Client> {
  const joining = connect(at, options);
  await pass();
  admit({ resumed: !!last().hello.resume, ...welcome });
  const client = await joining;
  await pass();
  return client;
}

beforeEach(() => {
  vi.useFakeTimers();
  conns = [];
  stored = new Map();
  vi.mocked(dial).mockImplementation(async (to) => conns[conns.push(new FakeConnection(`${to}`)) - 1]);
  vi.stubGlobal("sessionStorage", {
    getItem: (key: string) => stored.get(key) ?? null,
    setItem: (key: string, value: string) => stored.set(key, value),
    removeItem: (key: string) => stored.delete(key),
  });
  loadPage();
});

afterEach(async () => {
  // A later test's client would wait for one that is still leaving.
  await pass(closeTimeout);
  vi.useRealTimers();
  vi.unstubAllGlobals();
});
