import { blend, extrapolate } from "../../state/blend.ts";
import { type Frame, Table } from "../../state/frame.ts";
import type { Row } from "../../state/layout.ts";
import { set } from "../../state/record.ts";

/** Carries motion on past the last known state. */
export interface Extrapolation {
  /** How far to go on. */
  readonly seconds: number;
  /** The seconds between the two states that give the velocity. */
  readonly span: number;
}

/** After data has returned, the extrapolated motion goes on for a while and fades into the true one. */
export interface BlendBack extends Extrapolation {
  /** The share of the extrapolated motion, which falls from 1 to 0. */
  readonly weight: number;
}

/** Says how to get one frame's poses from the snapshots around the render clock. */
export interface Placement {
  /** Of the way to the next snapshot, if there is one. */
  readonly fraction: number;
  /** That snapshot as every viewer has it. */
  readonly nextViewed: Frame | undefined;
  /** Set while the clock waits for data. */
  readonly extrapolation: Extrapolation | undefined;
  readonly blendBack: BlendBack | undefined;
}

/** Draws one part of the snapshots: what everyone sees, or what the player owns. A frame once drawn does not change. */
export class Track {
  #drawn: Frame;
  #drawnBefore: Frame;
  /** The last two frames that were drawn before data returned. */
  #extrapolatedFrom: Frame;
  #extrapolatedFromBefore: Frame;

  constructor(empty: Frame) {
    this.#drawn = empty;
    this.#drawnBefore = empty;
    this.#extrapolatedFrom = empty;
    this.#extrapolatedFromBefore = empty;
  }

  get drawn(): Frame {
    return this.#drawn;
  }

  /** Keeps what was being drawn, so that later frames can fade from it. */
  startBlendBack(): void {
    this.#extrapolatedFrom = this.#drawn;
    this.#extrapolatedFromBefore = this.#drawnBefore;
  }

  /** Draws a frame as it is. */
  show(frame: Frame): void {
    this.#drawnBefore = this.#drawn;
    this.#drawn = frame;
  }

  /** Draws from the snapshot that the clock has reached, and those on either side of it. */
  draw(before: Frame | undefined, at: Frame, next: Frame | undefined, placement: Placement): void {
    const { fraction, nextViewed, extrapolation, blendBack } = placement;
    const tables = at.tables.map((reached, kind) => {
      const { layout, ids, blobs } = reached;
      const to = next?.tables[kind] ?? reached;
      const moves = to !== reached || extrapolation || blendBack;
      if (!moves || !ids.length || !layout.blended.length) return reached;
      const table = new Table(layout, reached.nums.slice(), ids, blobs);
      if (next) {
        interpolate(table, to, nextViewed!.tables[kind], fraction);
      } else if (extrapolation) {
        const { span, seconds } = extrapolation;
        forEachPair(table, before?.tables[kind], (row, from) => extrapolate(layout, row, from, span, seconds));
      }
      if (blendBack) this.#blendBack(table, kind, blendBack);
      return table;
    });
    this.show({ tables });
  }

  #blendBack(table: Table, kind: number, { weight, span, seconds }: BlendBack): void {
    const { layout } = table;
    const extrapolated = layout.newRecord();
    forEachPair(table, this.#extrapolatedFrom.tables[kind], (row, was, id) => {
      if (!was) return;
      set(layout, extrapolated, was);
      const from = this.#extrapolatedFromBefore.tables[kind].find(id);
      if (from && span) extrapolate(layout, extrapolated, from, span, seconds);
      blend(layout, row, extrapolated, weight);
    });
  }
}

/** An entity that the player is about to stop owning goes towards where the viewers will have it. */
function interpolate(table: Table, next: Table, nextViewed: Table, fraction: number): void {
  forEachPair(table, next, (row, target, id) => {
    const to = target ?? nextViewed.find(id);
    if (to) blend(target ? table.layout : nextViewed.layout, row, to, fraction);
  });
}

/** Visits each row of a table, with the same entity's row in another if it is there. The rows last for one call. */
export function forEachPair(
  table: Table,
  other: Table | undefined,
  visit: (row: Row, match: Row | undefined, id: number) => void,
): void {
  const { ids } = table;
  const row = table.row(0);
  const match = table.row(0);
  let cursor = 0;
  for (let i = 0; i < ids.length; i++) {
    if (other) cursor = other.seek(cursor, ids[i]);
    visit(table.row(i, row), other?.ids[cursor] === ids[i] ? other.row(cursor, match) : undefined, ids[i]);
  }
}
