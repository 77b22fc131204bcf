import { once } from "node:events";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { WebSocket } from "ws";
import type { Conn } from "../src/protocol/conn.ts";
import { parseURL, under } from "../src/transport/address.ts";
import { dial, race } from "../src/transport/dial.ts";
import { frame, splitFrames } from "../src/transport/frames.ts";
import { type Program, startGo } from "./browser/harness.ts";

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

test.each([
  ["localhost:8080", undefined, "http://localhost:8080/tactus/ws"],
  [" :8080 ", undefined, "http://localhost:8080/tactus/ws"],
  ["example.com/game/", undefined, "http://example.com/game/tactus/ws"],
  ["WSS://h/a%2Fb/?link=wifi#me", undefined, "https://h/a%2Fb/tactus/ws?link=wifi"],
  ["/arena", "https://h/play/", "https://h/arena/tactus/ws"],
  ["arena", "https://h/play/", "https://h/play/arena/tactus/ws"],
  ["localhost:8080", "https://h/play/", "http://localhost:8080/tactus/ws"],
])("reads %j in the page %s", (typed, href, want) => {
  vi.stubGlobal("location", { href });
  expect(under(parseURL(typed), "ws")).toBe(want);
});

test.each(["ftp://h", "", "/game", "h:port"])("refuses %j", (typed) => {
  expect(() => parseURL(typed)).toThrow("is not a game's URL");
});

test("frames survive any chunking", () => {
  const sent = [[1, 2, 3], [], [4], [5, 6, 7, 8, 9], []];
  const stream = Uint8Array.from(sent.flatMap((bytes) => [...frame(Uint8Array.from(bytes))]));
  for (let size = 1; size <= stream.length; size++) {
    const got: number[][] = [];
    const take = splitFrames((bytes) => got.push([...bytes]));
    for (let at = 0; at < stream.length; at += size) take(stream.subarray(at, at + size));
    expect(got).toEqual(sent);
  }
});

test("an oversize frame is refused at its prefix", () => {
  expect(() => splitFrames(() => {})(Uint8Array.of(2, 0, 0, 1))).toThrow("too large");
});

// A negative time is a failure after that long.
test.each([
  ["an open path", 240, 80, "webtransport", 240, undefined],
  ["a lost first packet", 540, 80, "webtransport", 540, undefined],
  ["blocked UDP", 1e6, 240, "websocket", 740, "no answer on UDP within 740 ms"],
  ["refused UDP", -80, 80, "websocket", 160, "refused"],
  ["late UDP and no WebSocket", 2000, -80, "webtransport", 2000, undefined],
  ["neither", -80, -80, undefined, 160, undefined],
])("the race with %s", async (_, udp, tcp, kind, after, fellBack) => {
  vi.useFakeTimers({ now: 0 });
  const path = (kind: string, ms: number) => () =>
    new Promise<Conn>((resolve, reject) => {
      setTimeout(() => (ms < 0 ? reject(new Error("refused")) : resolve({ kind } as Conn)), Math.abs(ms));
    });
  const outcome = race(740, path("webtransport", udp), path("websocket", tcp))
    .catch(() => undefined)
    .then((conn) => [conn?.kind, Date.now(), conn?.fellBack]);
  await vi.runAllTimersAsync();
  expect(await outcome).toEqual([kind, after, fellBack]);
});

describe("in Node", () => {
  let server: Program;
  beforeAll(async () => {
    server = await startGo("./internal/host/transport/testdata/echo");
  }, 300_000);
  afterAll(() => server?.stop());

  test("talks over the caller's WebSocket", async () => {
    const conn = await dial(`${server.url}/open`, { WebSocket });
    const heard: number[] = [];
    conn.onReceive = (bytes) => heard.push(bytes.length);
    conn.sendDatagram(Uint8Array.of(1, 2));
    conn.sendReliable(new TextEncoder().encode("leave"));
    const reason = await new Promise((resolve) => {
      conn.onClose = resolve;
    });
    expect([conn.kind, conn.fellBack]).toEqual(["websocket", "WebTransport is not available here"]);
    expect([heard, reason]).toEqual([[2, 2 << 20, "goodbye".length], "connection closed by the peer"]);
  });

  // A spare WebSocket waits like this while WebTransport has its chance.
  test.each([
    ["sends", (conn: Conn) => conn.sendReliable(Uint8Array.of(1)), ["refused", "connection closed by the peer"]],
    ["closes", (conn: Conn) => conn.close(), ["connection closed by the peer"]],
  ])("a connection that ended before it had callbacks tells an owner that %s", async (_, act, want) => {
    let ended: Promise<unknown> | undefined;
    class Watched extends WebSocket {
      constructor(url: string) {
        super(url);
        ended = once(this, "close");
      }
    }
    const conn = await dial(`${server.url}/open?refuse`, { WebSocket: Watched });
    await ended;
    const heard: string[] = [];
    conn.onReceive = (bytes) => heard.push(new TextDecoder().decode(bytes));
    conn.onClose = (reason) => heard.push(reason);
    act(conn);
    expect(heard).toEqual([]);
    await expect.poll(() => heard).toEqual(want);
  });

  test("says what is wrong", async () => {
    vi.stubGlobal("WebSocket", undefined);
    await expect(dial(`${server.url}/open`)).rejects.toThrow('"ws" package');
    await expect(dial(server.url, { WebSocket })).rejects.toThrow("no Tactus server there");
    await expect(dial(`${server.url}/tcp`, { transport: "webtransport" })).rejects.toThrow("offers no WebTransport");
  });
});
