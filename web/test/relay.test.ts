import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Game } from "../src/game/game.ts";
import { readRelay } from "../src/protocol/relay.ts";
import { MalformedError } from "../src/wire/wire.ts";

const [schema, ...vectors] = readFileSync(new URL("../../testdata/relay.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

test("relayed inputs are read, and refused, as in Go", () => {
  const game = new Game(schema);
  const read = (hex: string) =>
    [...readRelay(game, Buffer.from(hex, "hex"))].map(([id, { input, records }]) => [
      id,
      input.name,
      records.map(({ nums }) => [...nums]),
    ]);
  for (const v of vectors) {
    if (v.read) expect(read(v.hex), v.hex).toEqual(v.read);
    else expect(() => read(v.hex), v.hex).toThrow(MalformedError);
  }
  expect(vectors.filter((v) => v.read?.length).length).toBeGreaterThan(10);
});
