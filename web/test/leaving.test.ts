// How a client stops: by an abort, by its own choice, or by the server's.

import { getEventListeners } from "node:events";
import { describe, expect, test, vi } from "vitest";
import type { MessageSequence } from "../src/clock/domains.ts";
import { type Client, type ConnectOptions, connect } from "../src/index.ts";
import { dial } from "../src/transport/dial.ts";
import { snapshotAt } from "./fake.ts";
import { admit, conns, currentPage, entities, fire, join, last, loadPage, pass, stored, url } from "./page.ts";

vi.mock("../src/transport/dial.ts");

function mount(options: ConnectOptions = {}) {
  const stop = new AbortController();
  const outcome = connect(url, { ...options, signal: stop.signal }).catch((error) => error);
  return { stop, outcome };
}

async function reload(options: ConnectOptions = {}, zone = "main") {
  const before = await join(options, { zone });
  fire("pagehide", false);
  before.suspend();
  loadPage();
  conns.length = 0;
}

describe("an abort", () => {
  const stages: [string, ConnectOptions, () => unknown][] = [
    ["at once", {}, () => {}],
    ["while the token is fetched", { token: () => new Promise(() => {}) }, () => pass()],
    ["with the hello on its way", {}, () => pass()],
    [
      "between two attempts",
      {},
      async () => {
        await pass();
        last().deliver({ goodbye: { code: "unavailable", retry: true } });
      },
    ],
  ];

  test.each(stages)("%s rejects with its reason, and leaves nothing running", async (_, options, reach) => {
    const { stop, outcome } = mount(options);
    await reach();
    stop.abort("unmounted");
    expect(await outcome).toBe("unmounted");
    await pass();
    expect(conns.filter((conn) => !conn.closed)).toEqual([]);
    expect(vi.getTimerCount()).toBe(0);
    expect([...getEventListeners(stop.signal, "abort"), ...getEventListeners(currentPage(), "pagehide")]).toEqual([]);
  });

  test.each(stages)("%s leaves a stored session for a connect in the same task", async (_, options, reach) => {
    await reload();
    const first = mount(options);
    await reach();
    first.stop.abort();
    await join();
    expect(last().hello.resume).toBeDefined();
    expect(conns.map(({ hello }) => [hello.attempt, hello.leave])).toEqual(conns.map((_, i) => [i + 2, false]));
    expect(stored.size).toBe(0);
  });

  test("that came before connect takes no session", async () => {
    await reload();
    await expect(connect(url, { signal: AbortSignal.abort("early") })).rejects.toBe("early");
    expect([conns.length, stored.size]).toEqual([0, 2]);
  });

  test("stops a dial", async () => {
    vi.mocked(dial)
      .mockClear()
      .mockReturnValue(new Promise(() => {}));
    const { stop } = mount();
    await pass();
    stop.abort();
    expect(vi.mocked(dial).mock.calls[0][1]!.signal!.aborted).toBe(true);
  });

  test("holds the next hello back until the server has seen the last one's connection end", async () => {
    const first = mount();
    await pass();
    last().hangs = true;
    first.stop.abort();
    mount();
    await pass(1000);
    expect(conns).toHaveLength(1);
    last().onClose!("connection closed");
    await pass();
    expect(conns).toHaveLength(2);
    expect(conns[1].hello.clientId).not.toBe(conns[0].hello.clientId);
  });

  test("after the join closes the client", async () => {
    const stop = new AbortController();
    const client = await join({ signal: stop.signal });
    stop.abort();
    expect([client.error?.code, last().sent.at(-1)!.goodbye?.code, vi.getTimerCount()]).toEqual(["left", "left", 0]);
  });
});

describe("closing between two connections", () => {
  test("says so on one more, without a token, and follows a redirect", async () => {
    const token = vi.fn(() => "ada");
    const client = await join({ token });
    last().onClose!("lost");
    client.close();
    expect(client.status).toBe("closed");
    await pass();
    const { clientId } = conns[0].hello;
    const leave = { leave: true, zone: "main", token: "", clientId, resume: { secret: Uint8Array.of(1, 2, 3) } };
    expect([last().hello, last().closed]).toMatchObject([leave, false]);
    last().deliver({ redirect: { url: "http://other.test/pond" } });
    await pass();
    expect([last().hello, last().url]).toMatchObject([leave, "http://other.test/pond"]);
    last().onClose!("connection closed by the peer");
    await pass();
    expect([conns.length, token.mock.calls.length, vi.getTimerCount()]).toEqual([3, 1, 0]);
  });

  test("gives up on a server that does not answer", async () => {
    const client = await join();
    last().onClose!("lost");
    client.close();
    await pass(3000);
    expect([conns.length, last().closed, vi.getTimerCount()]).toEqual([2, true, 0]);
  });
});

test.each<[string, (client: Client) => unknown, string[]]>([
  ["is closed", (client) => client.close(), ["missed", "closed"]],
  [
    "is closed between two connections",
    (client) => {
      last().onClose!("lost");
      client.close();
    },
    ["reconnecting", "missed", "closed"],
  ],
  ["is kicked", () => last().deliver({ goodbye: { code: "kicked" } }), ["missed", "closed"]],
  [
    "is closed after the acknowledgement",
    (client) => {
      last().deliver({ messageAck: { deliveredMessageSequence: 1 as MessageSequence } });
      client.close();
    },
    ["closed"],
  ],
  ["is suspended", (client) => client.suspend(), ["closed"]],
])("a client that sends a message and %s hears whether it may be lost", async (_, end, expected) => {
  const client = await join();
  const heard: string[] = [];
  client.onMissed(() => heard.push("missed"));
  client.onStatus((status) => heard.push(status));
  client.send("chat", { x: 1 });
  end(client);
  await pass(3000);
  expect(heard).toEqual(expected);
});

test("a page gets a last frame with the last state, before it hears that the client has closed", async () => {
  const client = await join({ fps: 0 });
  const heard: unknown[] = [];
  client.onFrame(() => heard.push(client.viewOf("duck", 1)));
  client.onStatus((status) => heard.push(status));
  last().deliver({ stateSnapshot: snapshotAt(1, { entities: entities(42) }) });
  last().deliver({ goodbye: { code: "closed" } });
  client.frame();
  expect(heard).toEqual([{ x: 42 }, "closed"]);
});

describe("a stored session", () => {
  test.each<[string, ConnectOptions, string, number]>([
    ["a zone that it had moved to", {}, "dungeon", 2],
    ["its room", { createRoom: true }, "ABCD", 2],
    ["the default zone", {}, "main", 1],
    ["the zone that the page asks for", { zone: "abcd" }, "ABCD", 1],
  ])("of another account, in %s, leaves the new one where the page asks", async (_, options, zone, hellos) => {
    await reload(options, zone);
    const joining = connect(url, options);
    await pass();
    admit({ zone, resumed: false });
    await pass();
    expect(conns).toHaveLength(hellos);
    if (hellos === 2) {
      expect(conns[0].sent.at(-1)!.goodbye?.code).toBe("left");
      expect(last().hello).toMatchObject({ zone: "", createRoom: !!options.createRoom, resume: undefined });
      admit();
    }
    expect([(await joining).status, stored.size]).toEqual(["playing", 0]);
  });

  test("outlasts a connect that cannot reach the server", async () => {
    await reload();
    const reachable = vi.mocked(dial).getMockImplementation()!;
    vi.mocked(dial).mockRejectedValue(new Error("no answer"));
    const { outcome } = mount();
    await pass(5000);
    expect(await outcome).toMatchObject({ code: "unreachable" });
    vi.mocked(dial).mockImplementation(reachable);
    await join();
    expect(last().hello.resume).toBeDefined();
  });
});
