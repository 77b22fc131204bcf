import { expect, expectTypeOf, test } from "vitest";
import type { Game, Move, Name } from "../src/game/types.ts";
import { type OddGame, type Ship, type ShipCargo, type ShipInput, type ShipPos, schemaHash } from "./generated/odd.ts";

test("generated types suit the client, and a time takes a sum without a cast", () => {
  expectTypeOf<OddGame>().toExtend<Game>();
  expectTypeOf<Name<OddGame, "messages">>().toBeNever();
  expectTypeOf<Name<OddGame, "events">>().toEqualTypeOf<"!" | "3\n2\u20281" | "error">();
  expectTypeOf<Ship["it's \"*/\\ 🚀"]>().toBeString();
  const move: Move<OddGame, Ship, ShipInput> = (step, ship) => {
    ship.readyAt = step.now + 500 * step.shared("map").x;
    step.emit("3\n2\u20281", {});
  };
  expectTypeOf(move).toBeFunction();
  expect(schemaHash).toMatch(/^[0-9a-f]{16}$/);
});

test("one Go struct is one type wherever it is used, whatever each use is called", () => {
  expectTypeOf<Ship["pos"]>().toEqualTypeOf<ShipCargo>();
  expectTypeOf<Ship["pos"]>().toEqualTypeOf<ShipPos>();
});
