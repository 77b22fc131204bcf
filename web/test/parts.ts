// A small game and its snapshots, for the tests that build the view or the predictor alone.

import type { SnapshotId, Tick } from "../src/clock/domains.ts";
import { newSchedule } from "../src/clock/schedule.ts";
import { Game } from "../src/game/game.ts";
import { type DecodedSnapshot, emptySnapshot } from "../src/scene/snapshot.ts";
import type { Table } from "../src/state/frame.ts";
import { MARK_CONTROL } from "../src/state/layout.ts";
import { capture } from "../src/state/record.ts";

/** A tick is 50 ms. */
export const schedule = newSchedule(20);

const position = { kind: "struct", fields: [{ name: "x", kind: "float", step: 0.01, blend: "lerp" }] };
const stickFields = [
  { name: "dx", kind: "float", step: 0.01 },
  { name: "fire", kind: "bool", press: true },
];
export const game = new Game(
  JSON.stringify({
    game: "parts",
    kinds: [
      { name: "ship", type: position },
      { name: "mine", type: position },
    ],
    inputs: [{ name: "stick", kind: "ship", type: { kind: "struct", fields: stickFields } }],
    events: [{ name: "shot", type: position }],
  }),
);
export const ship = game.kind("ship");
export const mine = game.kind("mine");

export interface Entity {
  id: number;
  x: number;
  /** The player owns it and steers it with the stick. */
  steered?: boolean;
  /** It is a mine that the player owns. */
  isMine?: boolean;
}

function append(table: Table, { id, x, steered }: Entity, withMarks: boolean): void {
  const { layout } = table;
  const record = layout.newRecord();
  capture(layout, record, { x }, layout.zero);
  if (withMarks) layout.setMark(record, MARK_CONTROL, steered ? 1 : 0);
  table.append(id, record);
}

/** A snapshot whose ID is its tick. The entities' IDs must rise. */
export function snapshotOf(tick: number, entities: Entity[], rest: Partial<DecodedSnapshot> = {}): DecodedSnapshot {
  const empty = emptySnapshot(game);
  for (const entity of entities) {
    const { index } = entity.isMine ? mine : ship;
    append(empty.viewed.tables[index], entity, false);
    if (entity.steered || entity.isMine) append(empty.owned.tables[index], entity, true);
  }
  return { ...empty, id: tick as SnapshotId, tick: tick as Tick, time: schedule.timeOf(tick as Tick), ...rest };
}
