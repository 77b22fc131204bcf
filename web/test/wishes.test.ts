// What a page asks to join, and which stored session that goes on with.

import { describe, expect, test, vi } from "vitest";
import { type ConnectOptions, connect, listRooms } from "../src/index.ts";
import { admit, conns, fire, join, last, loadPage, pass, stored, url } from "./page.ts";

vi.mock("../src/transport/dial.ts");

const room = "7KMXPT";
const waiting = { waiting: 1, missing: 0, found: false };

function reload() {
  fire("pagehide", false);
  loadPage();
}

/** Starts to connect, and has the server put the client in its queue. */
async function enqueue(options: ConnectOptions, resumed = false) {
  const joining = connect(url, { queue: "duel", ...options });
  await pass();
  admit({ zone: "tactus/queue/duel", isQueue: true, resumed }, { queueStatus: waiting });
  await pass();
  return { joining };
}

async function beginMatch() {
  last().deliver({ redirect: { zone: room, ticket: "ticket", moved: true } });
  await pass();
  admit({ zone: room });
}

describe("options", () => {
  const cycle: { self?: unknown } = {};
  cycle.self = cycle;

  test.each<[string, ConnectOptions]>([
    ["zone and quickMatch do not go together", { zone: "north", quickMatch: true }],
    ["room and queue do not go together", { room, queue: "duel" }],
    ["only spaces", { room: " " }],
    ["params goes only with", { params: { x: 1 } }],
    ["filter goes only with", { createRoom: true, filter: { x: 1 } }],
    ["party goes only with", { party: { code: "us", size: 2 } }],
    ["size of a party", { queue: "duel", party: { code: "us", size: NaN } }],
    ["spectate goes only with", { quickMatch: true, spectate: true }],
    ["joinData.pos.x is NaN or infinite", { joinData: { pos: { x: NaN } } }],
    ["params.x is NaN or infinite", { createRoom: true, params: { x: -Infinity } }],
    ["filter.tags[1] cannot travel", { quickMatch: true, filter: { tags: ["a", undefined] } }],
    ["joinData.tags[0] cannot travel", { joinData: { tags: new Array(1) } }],
    ["joinData.tags cannot travel", { joinData: { tags: new Set(["a"]) } }],
    ["joinData.at cannot travel", { joinData: { at: new Date(0) } }],
    ["joinData.n cannot travel", { joinData: { n: 1n } }],
    ["joinData.scores has a key", { joinData: { scores: new Map([[0.5, 1]]) } }],
    ["joinData.nick is not valid text", { joinData: { nick: "🚀".slice(0, 1) } }],
    ["contains itself", { joinData: cycle }],
    ["the limit is 2048", { joinData: { nick: "ä".repeat(1024) } }],
  ])("the error says %s, and nothing is dialled", async (text, options) => {
    await expect(connect(url, options)).rejects.toMatchObject({
      code: "invalid",
      message: expect.stringContaining(text),
    });
    expect(conns).toEqual([]);
  });

  test("join data stays as it was at connect, without its missing fields", async () => {
    const joinData = { nick: "Ada", team: undefined, scores: new Map([["__proto__", 1]]) };
    await join({ joinData });
    joinData.nick = "Bob";
    last().onClose!("dropped");
    await pass(200);
    expect([conns.length, last().hello.joinData]).toEqual([2, '{"nick":"Ada","scores":{"__proto__":1}}']);
  });
});

describe("a queue", () => {
  test("is heard and answered with no frame and no timer, as in a hidden tab", async () => {
    const onQueue = vi.fn();
    const { joining } = await enqueue({ onQueue });
    const sent = last().sent.length;
    last().deliver({ queueStatus: { ...waiting, found: true } });
    expect(onQueue.mock.calls).toEqual([[waiting], [{ ...waiting, found: true }]]);
    expect(last().sent[sent].messageAck).toBeDefined();

    await beginMatch();
    const client = await joining;
    const heard: string[] = [];
    client.onEnter(() => heard.push("enter"));
    client.onStatus((status) => heard.push(status));
    await pass();
    expect([client.zone, heard]).toEqual([room, ["enter", "playing"]]);
  });

  test("keeps a place through a reload, and an abort then leaves it at once", async () => {
    await enqueue({});
    reload();
    const cancel = new AbortController();
    const { joining } = await enqueue({ signal: cancel.signal }, true);
    cancel.abort("bored");
    expect([!!last().hello.resume, last().sent.at(-1)!.goodbye?.code, stored.size]).toEqual([true, "left", 0]);
    await expect(joining).rejects.toBe("bored");
  });

  test("keeps the match of a client whose stored place had gone", async () => {
    await enqueue({});
    reload();
    const { joining } = await enqueue({});
    await beginMatch();
    expect([(await joining).zone, conns.length]).toEqual([room, 3]);
  });

  test("leads back to its match after a reload, and to the queue if that session is over", async () => {
    const { joining } = await enqueue({});
    await beginMatch();
    await joining;
    reload();
    expect((await join({ queue: "duel" }, { zone: room })).zone).toBe(room);
    expect(last().hello).toMatchObject({ zone: room, resume: expect.anything() });

    reload();
    connect(url, { queue: "duel" });
    await pass();
    admit({ zone: room });
    await pass();
    expect(last().hello).toMatchObject({ zone: "tactus/queue/duel", mustExist: true, resume: undefined });
  });

  test.each<[ConnectOptions, ConnectOptions, boolean]>([
    [{ party: { code: "us", size: 2 } }, { party: { code: "us", size: 2 } }, true],
    [{ party: { code: "us", size: 2 } }, { party: { code: "them", size: 2 } }, false],
    [{ party: { code: "us", size: 2 } }, {}, false],
    [{}, { queue: "pair" }, false],
  ])("with %j, a reload that asks for %j keeps its place: %s", async (before, after, resumes) => {
    await enqueue(before);
    reload();
    await enqueue(after, resumes);
    expect(!!last().hello.resume).toBe(resumes);
  });
});

describe("a stored session", () => {
  const duel = { quickMatch: true, filter: { mode: "duel", x: 1 } };

  test.each<[ConnectOptions, ConnectOptions, boolean]>([
    [duel, { quickMatch: true, filter: { x: 1, mode: "duel" } }, true],
    [duel, { room }, true],
    [duel, { quickMatch: true, filter: { mode: "race" } }, false],
    [duel, { ...duel, params: { x: 1 } }, false],
    [duel, {}, false],
    [{}, { quickMatch: true }, false],
    [{ room: "7kmx pt." }, { room: "7kmx pt." }, true],
    [{ room, spectate: true }, { room, spectate: true }, true],
    [{ room, spectate: true }, { room }, false],
    [{ room }, { room, spectate: true }, false],
    [{ room, joinData: { nick: "guest 1" } }, { room, joinData: { nick: "guest 2" } }, true],
  ])("of %j goes to a reload that asks for %j: %s", async (before, after, resumes) => {
    await join(before, { zone: room });
    reload();
    await join(after, { zone: room });
    expect([conns.length, !!last().hello.resume]).toEqual([2, resumes]);
  });

  test.each([
    ["Ada", true],
    ["Bob", false],
  ])("of Ada goes to a player who has typed %s: %s", async (nick, resumes) => {
    await join({ ...duel, joinData: { nick: "Ada" } }, { zone: room });
    reload();
    vi.stubGlobal("UIEvent", Event);
    vi.stubGlobal("event", new Event("click"));
    await join({ ...duel, joinData: { nick } }, { zone: room });
    expect(!!last().hello.resume).toBe(resumes);
  });

  test("of a quick match that is over gives way to the seat that the server finds", async () => {
    await join(duel, { zone: room });
    reload();
    const client = await join(duel, { zone: "2CDFHJ", resumed: false });
    expect([client.zone, conns.length, last().hello.quickMatch]).toEqual(["2CDFHJ", 2, true]);
  });

  test("is not left by a client that has closed", async () => {
    (await join(duel, { zone: room })).close();
    reload();
    expect(stored.size).toBe(0);
  });

  test("is neither taken nor replaced by a list, which runs no frames", async () => {
    await join();
    reload();
    const before = new Map(stored);
    const requestAnimationFrame = vi.fn();
    vi.stubGlobal("requestAnimationFrame", requestAnimationFrame);
    const listing = listRooms(url);
    await pass();
    admit({ zone: "tactus/rooms", isRoomList: true }, { roomList: { more: true } });
    const list = await listing;
    await pass(100);
    fire("pagehide", true);
    expect([last().hello.resume, list.more, stored]).toEqual([undefined, true, before]);
    expect(requestAnimationFrame).not.toHaveBeenCalled();
  });
});
