import { readFileSync } from "node:fs";
import { expect, expectTypeOf, test } from "vitest";
import type { CloseCode, CloseError } from "../src/index.ts";
import { closeCodes } from "../src/protocol/goodbye.ts";

test("the close codes are those of the table in docs/server.md", () => {
  const page = readFileSync(new URL("../../docs/server.md", import.meta.url), "utf8");
  const table = page.split("\n\n").find((block) => block.startsWith("| Code |")) ?? "";
  const firstCells = table.split("\n").map((row) => row.split("|")[1] ?? "");
  const documented = [...firstCells.join().matchAll(/`([a-z_]+)`/g)].map(([, code]) => code);
  expect(documented.toSorted()).toEqual(closeCodes.toSorted());
});

test("a CloseError's code is their union, so a mistyped one does not compile", () => {
  expectTypeOf<CloseError["code"]>().toEqualTypeOf<CloseCode>();
  expectTypeOf<"kicked">().toExtend<CloseCode>();
  expectTypeOf<"kickd">().not.toExtend<CloseCode>();
});
