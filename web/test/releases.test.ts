// A page that meets a server of a later release. The twin recording has the play across one.

import { afterEach, expect, test, vi } from "vitest";
import { Game } from "../src/game/game.ts";
import type { Loose } from "../src/loose.ts";
import { admit, game, join, last, pass } from "./page.ts";

vi.mock("../src/transport/dial.ts");
afterEach(() => vi.restoreAllMocks());

const listen = () => vi.spyOn(console, "warn").mockImplementation(() => {});

async function reconnect(welcome: Loose) {
  last().onClose!("gone");
  await pass(1000);
  admit(welcome);
  await pass(50);
}

test("onOutdated is called once, also when it is added afterwards", async () => {
  const warn = listen();
  const client = await join({ stepsHash: "a" }, { stepsHash: "a" });
  const heard: string[] = [];
  client.onOutdated(() => heard.push("early"));
  await pass(50);
  expect(heard).toEqual([]);
  await reconnect({ stepsHash: "b" });
  client.onOutdated(() => heard.push("late"));
  client.onOutdated(() => heard.push("removed"))();
  await reconnect({ stepsHash: "b" });
  expect(heard).toEqual(["early", "late"]);
  expect(client.status).toBe("playing");
  expect(warn).not.toHaveBeenCalled();
});

test("with no callback, the console is warned once", async () => {
  const warn = listen();
  await join({ stepsHash: "a" }, { stepsHash: "b" });
  await reconnect({ stepsHash: "a" });
  await reconnect({ stepsHash: "c" });
  expect(warn.mock.calls).toEqual([[expect.stringContaining("onOutdated")]]);
});

test.each([
  [undefined, "b"],
  ["a", ""],
])("a page with the hash %j is not outdated by a server with %j", async (own, stepsHash) => {
  const client = await join({ stepsHash: own }, { stepsHash });
  const outdated = vi.fn();
  client.onOutdated(outdated);
  await pass(50);
  expect(outdated).not.toHaveBeenCalled();
});

test.each([
  ["renumbered if the next server has added one", (m: Loose[]) => [{ ...m[1], name: "alert" }, ...m], [2], 0],
  ["given up if the next server has changed it", (m: Loose[]) => [m[0], { ...m[1], stamped: true }], [], 1],
])("a message that is sent during a move is %s", async (_, change, types, misses) => {
  const client = await join();
  const missed = vi.fn();
  client.onMissed(missed);
  last().deliver({ redirect: { zone: "other", ticket: "t", moved: true } });
  client.send("chat", { x: 1 });
  await pass(50);
  const schema = JSON.parse(game.schema);
  admit({ schema: new Game(JSON.stringify({ ...schema, messages: change(schema.messages) })).schema });
  await pass(50);
  expect(last().sent.flatMap(({ messages }) => messages.map(({ type }) => type))).toEqual(types);
  expect(missed).toHaveBeenCalledTimes(misses);
});
