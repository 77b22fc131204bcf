import { describe, expect, test, vi } from "vitest";
import { CloseError, type ConnectOptions, connect } from "../src/index.ts";
import type { Loose } from "../src/loose.ts";
import { dial } from "../src/transport/dial.ts";
import { delta, FakeConnection, snapshotAt, welcomeTo } from "./fake.ts";
import {
  admit,
  conns,
  currentPage,
  entities,
  fire,
  game,
  join,
  last,
  loadPage,
  message,
  pass,
  stored,
  url,
} from "./page.ts";

vi.mock("../src/transport/dial.ts");

describe("joining", () => {
  test("callbacks added right after connect miss nothing", async () => {
    const joining = connect(url);
    await pass();
    admit({}, { messages: [message("chat", 1, 1)] });
    last().deliver({ stateSnapshot: snapshotAt(1, { entities: entities(5) }), messages: [message("chat", 2, 2)] });
    const client = await joining;
    expect(client.shared("level")).toEqual({ x: 9 });
    const heard: unknown[] = [];
    client.onEnter(() => heard.push("enter"));
    client.onStatus((status) => heard.push(status));
    client.onMessage("chat", ({ x }) => heard.push(x));
    client.onArrival(({ id }) => heard.push(`arrival ${id}`));
    client.onChange("duck", ({ id, why }, duck) => heard.push([id, why, duck]));
    await pass(20);
    expect(heard).toEqual(["enter", "playing", 1, "arrival 1", 2, [1, "entered", { x: 5 }]]);
    expect([...client.view("duck")]).toEqual([[1, { x: 5 }]]);
    expect(client.viewOf("duck", 2)).toBeUndefined();
  });

  test.each([
    ["full", "no room", () => last().deliver({ goodbye: { code: "full", reason: "no room", retry: true } })],
    ["unreachable", "gone", () => last().onClose!("gone")],
    ["timeout", "nothing came", () => pass(10_001)],
    ["malformed", "from the server", () => last().onReceive!(Uint8Array.of(255), true)],
    ["version", "version 99", () => admit({ version: 99 })],
    ["capability", "clock_sync_v1", () => admit({ capabilities: [] })],
    ["schema", "schema", () => admit({ schema: "{" })],
  ])("a first join that ends in %s rejects, and leaves nothing running", async (code, reason, happen) => {
    const outcome = connect(url).catch((error) => error);
    await pass();
    await happen();
    expect(await outcome).toBeInstanceOf(CloseError);
    expect(await outcome).toMatchObject({ code, message: expect.stringContaining(reason) });
    expect([conns.length, last().closed, vi.getTimerCount()]).toEqual([1, true, 0]);
  });

  test("a bad URL, token function or saved session is named", async () => {
    await expect(connect("ftp://game.test")).rejects.toMatchObject({ code: "unreachable" });
    const token = () => Promise.reject(new Error("signed out"));
    await expect(connect(url, { token })).rejects.toThrow("get a token: signed out");
    await expect(connect(url, { saved: Uint8Array.of(255) })).rejects.toThrow("the saved session");
  });

  test("a name that the schema lacks lists those that it has", async () => {
    const client = await join();
    expect(() => client.view("goose")).toThrow('the game "pond" has no kind "goose": it has "duck"');
    expect(() => client.send("ask", {})).toThrow('no message "ask": it has "chat", "starts", "wave"');
    expect(() => client.on("shot", () => {})).toThrow('it has "over"');
    expect(() => client.motion("duck", () => true)).toThrow("it has none");
    expect(() => client.motion("duck", () => true)).toThrow("no moving kind");
    await expect(client.request("chat", {})).rejects.toThrow('it has "ask"');
    expect(() => client.input("stick").set({ x: NaN })).toThrow("field stick.x is NaN");
  });

  test("a tap sees every envelope", async () => {
    const seen: string[] = [];
    const client = await join({ tap: { envelope: (direction) => seen.push(direction) } });
    expect(seen).toEqual(["out", "in", "out"]);
    const envelope = vi.fn();
    const off = client.addTap({ envelope });
    client.send("chat", {});
    off();
    client.send("chat", {});
    expect(envelope).toHaveBeenCalledOnce();
  });
});

describe("frames", () => {
  test("come by a timer until the client closes", async () => {
    const client = await join({ fps: 50 });
    const onFrame = vi.fn();
    client.onFrame(onFrame);
    await pass(1000);
    client.close();
    expect(onFrame).toHaveBeenCalledTimes(50);
    expect(last().sent.at(-1)!.goodbye?.code).toBe("left");
    expect([client.status, client.error?.code, vi.getTimerCount()]).toEqual(["closed", "left", 0]);
  });

  test("follow the display's timestamps, whatever came in between, and never go back", async () => {
    let animate!: (at: number) => void;
    vi.stubGlobal("requestAnimationFrame", (f: typeof animate) => {
      animate = f;
    });
    const client = await join();
    const steps: number[] = [];
    client.onFrame((elapsed) => steps.push(elapsed));
    const start = performance.now();
    for (const [tick, handled, stamp] of [
      [1, 20, 16.5],
      [2, 42, 33],
      [3, 51, 49.5],
      [4, 60, 40],
    ]) {
      await pass(start + handled - performance.now());
      last().deliver({ stateSnapshot: snapshotAt(tick, { entities: entities(tick) }) });
      animate(start + stamp);
    }
    expect(steps).toEqual([0, 16.5, 16.5, 0]);
  });

  /** Runs ten frames from the game's own loop, each 3 ms after it began, and returns the time that each took. */
  async function ownLoop(stampOf: (began: number, sinceFirst: number) => number | undefined): Promise<number[]> {
    await pass(300);
    const client = await join({ fps: 0 });
    const steps: number[] = [];
    client.onFrame((elapsed) => steps.push(elapsed));
    for (let i = 0; i < 10; i++) {
      await pass(20);
      last().deliver({ stateSnapshot: snapshotAt(i + 1, { entities: entities(i) }) });
      client.frame(stampOf(performance.now() - 3, 20 * i));
    }
    return steps.slice(1);
  }

  test.each<[string, Parameters<typeof ownLoop>[0]]>([
    ["no clock", () => undefined],
    ["a clock that starts at zero", (_, sinceFirst) => sinceFirst],
    ["a clock in seconds", (began) => began / 1000],
    ["a clock in microseconds", (began) => began * 1000],
    ["a clock that runs slow", (began, sinceFirst) => began - 50 - sinceFirst / 2],
    ["the calendar", () => Date.now()],
    ["the time since the last frame", () => 20],
    ["NaN", () => Number.NaN],
  ])("of the game's own loop keep real time, given %s", async (_, stampOf) => {
    expect(await ownLoop(stampOf)).toEqual(Array(9).fill(20));
  });

  test("of the game's own loop follow the display's timestamps", async () => {
    const steps = await ownLoop((began, sinceFirst) => began - 0.5 + sinceFirst / 80);
    expect(steps).toEqual(Array(9).fill(20.25));
  });

  test("run onInput after what has arrived and before onFrame, until it is removed", async () => {
    const client = await join({ fps: 0 });
    const heard: string[] = [];
    client.onFrame(() => heard.push("frame"));
    client.onMessage("chat", () => heard.push("message"));
    const off = client.onInput(() => heard.push("input"));
    last().deliver({ messages: [message("chat", 1, 1)] });
    client.frame();
    off();
    client.frame();
    expect(heard).toEqual(["message", "input", "frame", "frame"]);
  });

  test("onInput may close the client", async () => {
    const client = await join({ fps: 0 });
    const heard: string[] = [];
    client.onStatus((status) => heard.push(status));
    client.onInput(() => client.close());
    client.frame();
    expect([heard, vi.getTimerCount()]).toEqual([["closed"], 0]);
  });

  test("a callback that throws is reported, and stops nothing else", async () => {
    const onError = vi.fn();
    const client = await join({ onError, fps: 0 });
    const fail = () => {
      throw new Error("oops");
    };
    const after = vi.fn();
    const offs = [fail, after].flatMap((f) => [client.onFrame(f), client.onMessage("chat", f)]);
    last().deliver({ messages: [message("chat", 1, 1)] });
    client.frame();
    for (const off of offs) off();
    client.frame();
    expect([onError.mock.calls.length, after.mock.calls.length, client.status]).toEqual([2, 2, "playing"]);
  });

  test("a callback may close the client", async () => {
    const client = await join({ fps: 0 });
    const heard: string[] = [];
    client.onStatus((status) => heard.push(status));
    client.onFrame(() => client.close());
    client.frame();
    expect([heard, vi.getTimerCount()]).toEqual([["closed"], 0]);
  });

  test("with no frames and no timers, a client takes messages and keeps its connection alive", async () => {
    const client = await join({ fps: 0 });
    const chat = vi.fn();
    client.onMessage("chat", chat);
    let now = performance.now();
    vi.spyOn(performance, "now").mockImplementation(() => now);
    for (let i = 1; i <= 100; i++) {
      now += 300;
      const before = last().sent.length;
      last().deliver(i % 10 ? { heartbeat: {} } : { messages: [message("chat", i / 10, 0)] });
      expect(last().sent.length).toBeGreaterThan(before);
    }
    expect([chat.mock.calls.length, client.status]).toEqual([10, "playing"]);
  });
});

describe("messages", () => {
  test("a request ends in a reply, a refusal or an unknown outcome", async () => {
    const client = await join();
    const asked = Promise.allSettled([1, 2, 3, 4].map((x) => client.request("ask", { x })));
    last().deliver({
      messages: [
        message("ask", 1, 7, { requestId: 1 }),
        message("ask", 2, 0, { requestId: 2, error: "no" }),
        message("ask", 3, 0, { requestId: 3, error: "too long", outcomeUnknown: true }),
      ],
    });
    client.close();
    expect(await asked).toMatchObject([
      { value: { x: 7 } },
      { reason: { code: "refused", message: "no" } },
      { reason: { code: "outcome_unknown", message: "too long" } },
      { reason: { code: "outcome_unknown" } },
    ]);
    await expect(client.request("ask", {})).rejects.toMatchObject({ code: "not_joined" });
  });

  test("a stamp needs the server's time, which can be waited for", async () => {
    const client = await join();
    expect([client.synchronised, client.serverTime(), client.wall()]).toEqual([false, undefined, undefined]);
    expect(() => client.send("wave", {})).toThrow(expect.objectContaining({ code: "not_synchronised" }));
    const synchronised = client.waitSynchronised();
    await pass(40);
    last().deliver({ stateSnapshot: snapshotAt(30, {}), pongs: [{ pingId: 1, receivedAtNetworkTimeMs: 1000 }] });
    await synchronised;
    expect(client.since(30 as Loose)).toBeCloseTo(20);
    client.send("wave", {}, performance.now() - 9.5);
    expect(last().sent.at(-1)!.messages[0].stamp?.networkTimeMs).toBe(1010);
    client.send("starts", {}, performance.now() + 900);
    expect(() => client.send("starts", {}, performance.now() + 3000)).toThrow('the stamp of "starts" is 3000 ms ahead');
  });

  test("a tick from before the last two changes of rate has no time", async () => {
    const client = await join();
    const before = { serverTickId: 30, networkTimeMs: 1000, rate: 10 };
    const after = { serverTickId: 40, networkTimeMs: 2000, rate: 20 };
    const anchor: Loose = { serverTickId: 42, networkTimeMs: 2100, schedule: { before, after } };
    last().deliver({ stateSnapshot: snapshotAt(42, { anchor }) });
    await pass(50);
    const read = (tick: Loose) => [client.timeOf(tick), client.since(tick), client.sinceDrawn(tick)];
    expect(read(29)).toEqual([undefined, undefined, undefined]);
    expect(read(30)).toEqual([1000, expect.any(Number), expect.any(Number)]);
  });

  test.each([
    ['"chat" is not numbered', message("chat", 0, 1)],
    ['"chat" is not numbered', message("chat", 1, 1, { intentSequence: 1 })],
    ['"wave" is not numbered', message("wave", 1, 1, { stamp: {} })],
    ['"wave" lacks its stamp', message("wave", 0, 1, { intentSequence: 1 })],
    ['"chat" has 65537 bytes', message("chat", 1, 1, { payload: new Uint8Array(65537) })],
  ])("a server's message ends the client when %s", async (reason, sent) => {
    const client = await join();
    last().deliver({ messages: [sent] });
    expect(client.error).toMatchObject({ code: "malformed", message: expect.stringContaining(reason) });
  });

  test("a backlog is refused at its bound", async () => {
    const client = await join();
    for (let i = 0; i < 1024; i++) client.send("chat", {});
    expect(() => client.send("chat", {})).toThrow(expect.objectContaining({ code: "backlog" }));
  });
});

describe("reconnecting", () => {
  test("resumes with a fresh token, and repeats what was not acknowledged", async () => {
    let tokens = 0;
    const client = await join({ token: async () => `token ${++tokens}` });
    const statuses: string[] = [];
    client.onStatus((status) => statuses.push(status));
    last().onClose!("lost");
    client.send("chat", { x: 1 });
    await pass(150);
    expect(last().hello).toMatchObject({ token: "token 2", resume: { secret: Uint8Array.of(1, 2, 3) } });
    admit({ resumed: true });
    expect(statuses).toEqual(["reconnecting", "playing"]);
    expect(last().sent.flatMap(({ messages }) => messages)).toHaveLength(1);
  });

  test("backs off, and gives up in the end", async () => {
    const client = await join({ giveUpAfter: 20_000 });
    const attempts = vi.mocked(dial).mockClear().mockRejectedValue(new Error("no answer"));
    last().onClose!("lost");
    await pass(23_500);
    expect(client.error).toMatchObject({ code: "unreachable", message: "no answer" });
    expect(attempts.mock.calls.length).toBeGreaterThan(9);
    expect(attempts.mock.calls.length).toBeLessThan(26);
  });

  test.each([0, 1])("a move that overtakes %d messages says so as often", async (count) => {
    const client = await join();
    const missed = vi.fn();
    client.onMissed(missed);
    if (count) client.send("chat", {});
    last().deliver({ redirect: { zone: "far", ticket: "t", moved: true } });
    await pass();
    expect(missed).toHaveBeenCalledTimes(count);
  });

  test("a redirect keeps the query", async () => {
    await join({}, {}, `${url}?link=wifi`);
    last().deliver({ redirect: { url: "http://other.test/pond", zone: "far", ticket: "t", moved: true } });
    await pass();
    expect(conns.map((conn) => conn.url)).toEqual([`${url}?link=wifi`, "http://other.test/pond?link=wifi"]);
    expect(last().hello).toMatchObject({ zone: "far", ticket: "t", resume: undefined });
  });

  test("a connection that opens after the client has closed is let go of", async () => {
    const client = await join();
    vi.mocked(dial).mockImplementation(async () => {
      client.suspend();
      return conns[conns.push(new FakeConnection()) - 1];
    });
    last().onClose!("lost");
    await pass(200);
    expect([conns.length, last().closed, last().sent, vi.getTimerCount()]).toEqual([2, true, [], 0]);
  });
});

describe("what a client is told", () => {
  const ducks = (...ids: number[]) => delta(game, { duck: ids.map((id) => [id, { x: 0 }]) });

  test("a hidden tab tells crossing the view from spawning", async () => {
    const joining = connect(url, { fps: 0 });
    await pass();
    admit({}, { stateSnapshot: { entities: ducks(1, 2, 3) } });
    const client = await joining;
    client.frame();
    const changes: string[] = [];
    client.onChange("duck", ({ id, why }) => changes.push(`${id} ${why}`));
    const story: Record<number, Loose> = {
      10: { entities: ducks(3, 4, 5), left: [1, 2], entered: [4] },
      20: { entities: ducks(2, 3, 4, 5), entered: [2] },
      30: { entities: ducks(4, 5) },
    };
    for (let tick = 1, entities = ducks(1, 2, 3); tick <= 300; tick++) {
      entities = story[tick]?.entities ?? entities;
      await pass(1000 / 30);
      last().deliver({ stateSnapshot: snapshotAt(tick, { entities, ...story[tick] }) });
    }
    client.frame();
    expect(changes).toEqual(["4 entered", "5 spawned", "1 left", "2 despawned", "3 despawned"]);
  });

  test.each([
    ["closed", false, "closed"],
    ["shutdown", true, "reconnecting"],
  ])("the last events come before a goodbye of %s", async (code, retry, status) => {
    const client = await join({ fps: 0 });
    const heard: unknown[] = [];
    client.on("over", ({ x }) => heard.push(x));
    client.onStatus((status) => heard.push(status));
    const events = [{ payload: game.events[0].codec.marshal({ x: 7 }) }];
    last().deliver({ repair: { snapshots: [snapshotAt(1, {}), snapshotAt(2, { events })] } });
    last().deliver({ goodbye: { code, retry } });
    expect(heard).toEqual([7, status]);
  });

  test("dropped datagrams are counted over every connection", async () => {
    const client = await join();
    for (const total of [1, 2]) {
      vi.spyOn(last(), "sendDatagram").mockImplementationOnce(() => last().droppedDatagrams++);
      await pass(500);
      last().onClose!("lost");
      await pass(200);
      admit({ resumed: true });
      expect(client.stats().droppedDatagrams).toBe(total);
    }
    last().congested = true;
    client.send("wave", { x: 1 });
    client.send("chat", { x: 1 });
    expect(client.stats().droppedDatagrams).toBe(3);
  });
});

describe("a page's life", () => {
  const room = { createRoom: true };
  test.each<[string, ConnectOptions, ConnectOptions, string, boolean]>([
    ["a reload resumes", {}, {}, url, true],
    ["so does one with another query", {}, {}, `${url}/?link=wifi`, true],
    ["and one of a page that made a room", room, room, url, true],
    ["and of one that then put the code in its address", room, { zone: "ABCD" }, `${url}?room=ABCD`, true],
    ["a link to a new room does not", room, room, `${url}?new`, false],
    ["nor does making a room from the default zone", {}, room, url, false],
    ["nor another zone", { zone: "ABCD" }, { zone: "EFGH" }, url, false],
    ["nor another game", {}, {}, `${url}2`, false],
    ["nor a client that opted out", { storage: false }, {}, url, false],
  ])("%s", async (_, first, second, address, resumes) => {
    await join(first, { zone: "ABCD" });
    fire("pagehide", false);
    expect([last().closed, last().sent.some(({ goodbye }) => goodbye)]).toEqual([true, false]);
    loadPage(address);
    await join(second, {}, address);
    expect(!!last().hello.resume).toBe(resumes);
    if (resumes) expect(stored.size).toBe(0);
  });

  test("a showing page leaves nothing for a duplicated tab to take", async () => {
    await join();
    await pass(1000);
    expect(stored.size).toBe(0);
  });

  test("a player that was kicked while its page reloaded is told", async () => {
    await join();
    fire("pagehide", false);
    loadPage();
    const joining = connect(url).catch((error) => error);
    await pass();
    last().deliver({ welcome: welcomeTo(game, { resumed: true }), goodbye: { code: "kicked", reason: "rude" } });
    await pass();
    expect(conns).toHaveLength(2);
    expect(await joining).toMatchObject({ code: "kicked", message: "rude" });
  });

  test("a stored session that is refused gives way to a fresh join", async () => {
    await join(room, { zone: "ABCD" });
    fire("pagehide", false);
    loadPage();
    const joining = connect(url, room);
    await pass();
    last().deliver({ goodbye: { code: "no_zone" } });
    await pass();
    expect(last().hello).toMatchObject({ zone: "", createRoom: true, resume: undefined });
    admit({ zone: "EFGH" });
    expect((await joining).zone).toBe("EFGH");
  });

  test("a hidden tab reconnects without waiting for a timer that the browser holds back", async () => {
    await join({ fps: 0 });
    vi.clearAllTimers();
    await pass(5000);
    last().onClose!("lost");
    await pass(150);
    expect(conns).toHaveLength(2);
  });

  test("storage that throws costs only the resumption", async () => {
    const refuse = () => {
      throw new Error("forbidden");
    };
    const client = await join({ storage: { getItem: refuse, setItem: refuse, removeItem: refuse } });
    fire("pagehide", true);
    expect(client.status).toBe("reconnecting");
  });

  test("a page from the back/forward cache comes back with its requests, however long it was away", async () => {
    const client = await join();
    const asked = client.request("ask", {});
    fire("pagehide", true);
    await pass(600_000);
    expect(conns).toHaveLength(1);
    fire("pageshow", true);
    await pass();
    last().onClose!("the network is still waking");
    await pass(150);
    admit({ resumed: true }, { messages: [message("ask", 1, 7, { requestId: 1 })] });
    expect([await asked, client.status, stored.size]).toEqual([{ x: 7 }, "playing", 0]);
  });

  test("and goes on from where a later page left the session", async () => {
    const cached = await join();
    const cachedPage = currentPage();
    fire("pagehide", true);
    loadPage();
    await join();
    last().deliver({ messages: [message("chat", 1, 1)] });
    fire("pagehide", false);
    loadPage(url, cachedPage);
    fire("pageshow", true);
    await pass();
    expect(last().hello).toMatchObject({ reconnecting: true, resume: { deliveredMessageSequence: 1, attempt: 3 } });
    admit({ resumed: true }, { messages: [message("chat", 2, 2)] });
    expect(cached.status).toBe("playing");
  });

  test("suspend and saved carry a session, and its outbox, to another client", async () => {
    const first = await join();
    first.send("chat", { x: 3 });
    await join({ saved: first.suspend() });
    expect(first.status).toBe("closed");
    expect(last().sent.flatMap(({ messages }) => messages)).toMatchObject([message("chat", 1, 3)]);
  });
});
