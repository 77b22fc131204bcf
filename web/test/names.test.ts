import { expect, test } from "vitest";
import { internalNames } from "../build/names.ts";

const shortened = internalNames(["src/index.ts"]);

test("the engine's own names are shortened", () => {
  expect(shortened).toEqual(expect.arrayContaining(["predictor", "nums", "withdrawEvents"]));
});

test.each(
  Object.entries({
    "a member of a step, which only the engine and the game name": "teleport",
    "a statistic": "driftScale",
    "an option inside an option": "price",
    "a method of an exported class": "nextPing",
    "a field on the wire": "newestAhead",
    "a key of the schema": "stamped",
    "a key of the server's info": "hashes",
    "a method of the language": "findLastIndex",
    "an option of the text decoder": "ignoreBOM",
    "a property of the browser that its types lack": "createWritable",
  }),
)("%s keeps its name", (_, name) => {
  expect(shortened).not.toContain(name);
});
