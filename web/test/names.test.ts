import { expect, test } from "vitest";
import { assignLetters } from "../build/letters.ts";
import { shortNames } from "../build/names.ts";
import { scan } from "../build/scan.ts";

const shortened = Object.keys(shortNames(["src/index.ts"]));

test("the names of the engine and of the wire's fields are shortened", () => {
  expect(shortened).toEqual(expect.arrayContaining(["predictor", "nums", "withdrawEvents", "newestAhead"]));
});

test.each(
  Object.entries({
    "a member of a step, which only the engine and the game name": "teleport",
    "a statistic": "driftScale",
    "an option inside an option": "price",
    "a method of an exported class": "nextPing",
    "a key of the schema": "stamped",
    "a key of the server's info": "hashes",
    "a method of the language": "findLastIndex",
    "an option of the text decoder": "ignoreBOM",
    "a property of the browser that its types lack": "outgoingMaxBufferedDatagrams",
  }),
)("%s keeps its name", (_, name) => {
  expect(shortened).not.toContain(name);
});

test.each([
  ["of two objects", true, "f({ left: 1 }, { right: 2 })"],
  ["of two classes", true, "class A { left = 1 } class B { right() {} }"],
  ["of one object", false, "f({ left: 1, right: 2 })"],
  ["of one class", false, "class A { constructor(readonly left: number) {} right() {} }"],
  ["of a class and its parent", false, "class A { left = 1 } class B extends A { right = 2 }"],
  ["of an object and its copy", false, "const a = { left: 1 }; f({ ...a, right: 2 })"],
  ["of an object and what is assigned to it", false, "const a = { left: 1 }; Object.assign(a, { right: 2 })"],
  ["of which one is optional", false, "const a: { left: number; right?: number } = { left: 1 }; f(a.right)"],
])("members %s share a letter: %s", (_, shared, source) => {
  const { left, right } = assignLetters(["left", "right"], [scan(source)]);
  expect([left.length, right.length, left === right]).toEqual([1, 1, shared]);
});

test("a short name is never that of a neighbour which keeps its own", () => {
  const { first } = assignLetters(["first"], [scan("f({ first: 1 })")]);
  expect(assignLetters(["first"], [scan(`f({ first: 1, ${first}: 2 })`)]).first).not.toBe(first);
});
