// The rules that every callback follows, alike in Go and TypeScript.

import { describe, expect, test, vi } from "vitest";
import type { Instant } from "../src/clock/domains.ts";
import type { Client } from "../src/index.ts";
import { Replica } from "../src/replica/replica.ts";
import { readWish } from "../src/replica/wish.ts";
import { FakeConnection, packet, snapshotAt, welcomeTo } from "./fake.ts";
import { entities, game, join, last, message } from "./page.ts";

vi.mock("../src/transport/dial.ts");

type Add = (client: Client, callback: () => void) => () => void;
/** Causes the nth occurrence. */
type Cause = (client: Client, n: number) => void;

const deliverSnapshot: Cause = (_, n) => last().deliver({ stateSnapshot: snapshotAt(n, { entities: entities(n) }) });
const sorts: [string, Add, Cause][] = [
  ["onFrame", (client, f) => client.onFrame(f), (client) => client.frame()],
  ["onArrival", (client, f) => client.onArrival(f), deliverSnapshot],
  [
    "onMessage",
    (client, f) => client.onMessage("chat", f),
    (_, n) => last().deliver({ messages: [message("chat", n, n)] }),
  ],
  [
    "on",
    (client, f) => client.on("over", f),
    (client, n) => {
      const events = [{ payload: game.event("over").codec.marshal({}) }];
      last().deliver({ stateSnapshot: snapshotAt(n, { events }) });
      client.setInterpolation(false);
      client.frame();
    },
  ],
];

describe.each(sorts)("%s", (_, addTo, cause) => {
  async function setUp() {
    const client = await join({ fps: 0 });
    const heard: string[] = [];
    let occurrences = 0;
    return {
      /** Adds a callback that notes its name, and then does something more. */
      add: (name: string, more = () => {}) =>
        addTo(client, () => {
          heard.push(name);
          more();
        }),
      /** Causes an occurrence, and returns who heard it. */
      occur: () => {
        occurrences++;
        cause(client, occurrences);
        return heard.splice(0).join(" ");
      },
    };
  }

  test("callbacks run in the order added", async () => {
    const { add, occur } = await setUp();
    const removeFirst = add("a");
    add("b");
    add("c");
    expect(occur()).toBe("a b c");
    removeFirst();
    add("a");
    expect(occur()).toBe("b c a");
  });

  test("removing one twice removes no other", async () => {
    const { add, occur } = await setUp();
    const remove = add("a");
    add("b");
    remove();
    remove();
    expect(occur()).toBe("b");
  });

  test("one may remove itself, and the next still runs", async () => {
    const { add, occur } = await setUp();
    const remove = add("a", () => remove());
    add("b");
    expect([occur(), occur()]).toEqual(["a b", "b"]);
  });

  test("one that is removed does not hear the occurrence being delivered", async () => {
    const { add, occur } = await setUp();
    add("a", () => removeSecond());
    const removeSecond = add("b");
    add("c");
    expect(occur()).toBe("a c");
  });

  test("one that is added during a delivery first hears the next", async () => {
    const { add, occur } = await setUp();
    const remove = add("a", () => {
      remove();
      add("b");
    });
    expect([occur(), occur()]).toEqual(["a", "b"]);
  });
});

test("a function that is added twice is two callbacks", async () => {
  const client = await join({ fps: 0 });
  const callback = vi.fn();
  const remove = client.onFrame(callback);
  client.onFrame(callback);
  client.frame();
  remove();
  client.frame();
  expect(callback).toHaveBeenCalledTimes(3);
});

test("no callback runs inside receive, and one that is removed before the dispatch never does", () => {
  const now = 0 as Instant;
  const replica = new Replica(
    now,
    readWish({}),
    {},
    { url: "", clientId: 1, warn: console.warn, random: () => 0, onError: console.error },
  );
  const { callbacks } = replica;
  const heard: string[] = [];
  callbacks.onEnter.add(() => heard.push("enter"));
  callbacks.onArrival.add(() => heard.push("arrival"));
  callbacks.onStatus.add((status) => heard.push(status));
  callbacks.onMessage.add(() => heard.push("chat"), "chat");
  callbacks.onChange.add(({ why }) => heard.push(why), "duck");
  const remove = callbacks.onArrival.add(() => heard.push("removed"));

  const conn = new FakeConnection();
  const stateSnapshot = snapshotAt(1, { entities: entities(1) });
  replica.connected(now, conn, "");
  replica.receive(now, conn, packet({ welcome: welcomeTo(game), stateSnapshot, messages: [message("chat", 1, 1)] }));
  replica.receive(now, conn, packet({ goodbye: { code: "closed" } }));
  expect(heard).toEqual([]);
  remove();
  replica.dispatch(now);
  expect(heard).toEqual(["enter", "arrival", "playing", "chat", "entered", "closed"]);
});
