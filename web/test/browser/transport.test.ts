import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import type { Conn } from "../../src/protocol/conn.ts";
import type { DialOptions, dial } from "../../src/transport/dial.ts";
import { bundle, launchChromium, type Program, startGo } from "./harness.ts";

/** A connection with a queue of what it heard, as text: a long message as its length, and lastly why it ended. */
interface Talk {
  conn: Conn;
  say(text: string, reliable?: boolean): void;
  hear(): Promise<string>;
}

declare const dialer: { dial: typeof dial };
declare function talk(url: string, options?: DialOptions): Promise<Talk>;

function defineTalk() {
  const define: typeof talk = async (url, options) => {
    const conn = await dialer.dial(url, options);
    const heard = new ReadableStream<string>({
      start(queue) {
        conn.onReceive = (bytes, reliable) => {
          const text = bytes.length > 99 ? `${bytes.length} bytes` : new TextDecoder().decode(bytes);
          queue.enqueue(reliable ? text : `datagram ${text}`);
        };
        conn.onClose = (reason) => queue.enqueue(reason);
      },
    }).getReader();
    return {
      conn,
      say: (text, reliable = true) => conn[reliable ? "sendReliable" : "sendDatagram"](new TextEncoder().encode(text)),
      hear: async () => (await heard.read()).value!,
    };
  };
  Object.assign(globalThis, { talk: define });
}

let server: Program;
let browser: Browser;
let page: Page;
const uncaught: Error[] = [];

async function open(url: string): Promise<Page> {
  const opened = await browser.newPage();
  opened.on("pageerror", (error) => uncaught.push(error));
  await opened.goto(url);
  await opened.addScriptTag({ content: await bundle("web/src/transport/dial.ts", "dialer") });
  await opened.evaluate(defineTalk);
  return opened;
}

beforeAll(async () => {
  server = await startGo("./internal/host/transport/testdata/echo");
  browser = await launchChromium();
  page = await open(server.url);
});

afterEach(() => expect(uncaught.splice(0)).toEqual([]));

afterAll(async () => {
  await browser?.close();
  await server?.stop();
});

describe.each(["webtransport", "websocket"] as const)("%s", (transport) => {
  test("carries both channels, and the query", async () => {
    const heard = await page.evaluate(async (transport) => {
      const { conn, say, hear } = await talk("/open/?link=wifi#top", { transport });
      for (const text of ["query", "", "x".repeat(65536)]) say(text);
      const frames = [await hear(), await hear(), await hear()];
      say("x".repeat(1150), false);
      return [conn.kind, conn.fellBack, ...frames, await hear(), conn.congested];
    }, transport);
    const datagram = transport === "webtransport" ? "datagram 1150 bytes" : "1150 bytes";
    expect(heard).toEqual([transport, undefined, "link=wifi", "", "65536 bytes", datagram, false]);
  });

  test("gets the server's last frame", async () => {
    const heard = await page.evaluate(async (transport) => {
      const { say, hear } = await talk("/open", { transport });
      say("leave");
      return [await hear(), await hear(), await hear()];
    }, transport);
    expect(heard).toEqual([`${2 << 20} bytes`, "goodbye", "connection closed by the peer"]);
  });

  test("gets a refusal that the server sends unasked, every time", async () => {
    const heard = await page.evaluate(async (transport) => {
      const all: string[][] = [];
      for (let i = 0; i < 20; i++) {
        const { say, hear } = await talk("/open?refuse", { transport });
        say("hello");
        const first = await hear();
        all.push(first === "refused" ? [first, await hear()] : [first]);
      }
      return all;
    }, transport);
    expect(heard).toEqual(Array(20).fill(["refused", "connection closed by the peer"]));
  });

  test("delivers its own last frame, from behind a queue", async () => {
    const heard = await page.evaluate(async (transport) => {
      const leaver = await talk("/open?remember", { transport });
      for (let i = 0; i < 40; i++) leaver.say("x".repeat(20000));
      leaver.say("stale", false);
      const { congested, droppedDatagrams } = leaver.conn;
      leaver.say("farewell");
      leaver.conn.close();
      const asker = await talk("/open", { transport });
      asker.say("recall");
      return [congested, droppedDatagrams, await leaver.hear(), await asker.hear()];
    }, transport);
    expect(heard).toEqual([true, 1, "connection closed", "farewell: connection closed by the peer"]);
  });
});

test.each(["127.0.0.1", "localhost"])("a page at %s reaches WebTransport on another port", async (host) => {
  const other = await open(server.url.replace("127.0.0.1", host));
  const kind = await other.evaluate(async () => (await talk("apart", { transport: "webtransport" })).conn.kind);
  expect(kind).toBe("webtransport");
});

test("prefers WebTransport", async () => {
  // With the page's timers stopped, a busy machine cannot use up the time that WebTransport is given.
  const still = await open(server.url);
  await still.clock.install({ time: 0 });
  await still.clock.pauseAt(3_600_000);
  expect(await still.evaluate(async () => (await talk("/open")).conn.kind)).toBe("webtransport");
  await still.close();
});

test("the datagrams of one frame all leave in that frame, however slow the frames are", async () => {
  const congested = await page.evaluate(async () => {
    const { conn, say } = await talk("/open", { transport: "webtransport" });
    for (let i = 0; i < 20; i++) say("input", false);
    const before = conn.congested;
    // Microtasks run within the frame. A write that waits for word from the network does not end in one.
    for (let i = 0; i < 1000; i++) await Promise.resolve();
    return { before, after: conn.congested };
  });
  expect(congested).toEqual({ before: true, after: false });
});

test.each([
  ["/blocked", /no answer on UDP/],
  ["/tcp", /offers no WebTransport/],
])("falls back at %s, and says why", async (url, why) => {
  const got = await page.evaluate(async (url) => {
    const { conn, say, hear } = await talk(url);
    say("hello", false);
    return [conn.kind, conn.fellBack, await hear()];
  }, url);
  expect(got).toEqual(["websocket", expect.stringMatching(why), "hello"]);
});

test("a page of another origin is refused", async () => {
  const url = `${server.url.replace("127.0.0.1", "localhost")}/open`;
  await expect(page.evaluate((url) => talk(url), url)).rejects.toThrow(/origin is not allowed/);
});
