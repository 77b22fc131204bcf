import { blend, extrapolate } from "../state/blend.ts";
import { type Frame, Table } from "../state/frame.ts";
import type { Row } from "../state/layout.ts";
import { set } from "../state/record.ts";

/** Says how to get one frame's poses from the samples around the render clock. */
export interface Placement {
  /** Of the way to the next sample. */
  fraction: number;
  /** While waiting for data: the seconds to go on by, and the seconds between the last two samples. */
  ahead: number;
  span: number;
  /** While blending back: the weight of the old motion, how far it has gone on, and the step that measured it. */
  ghostWeight: number;
  ghostAhead: number;
  ghostSpan: number;
}

/** Draws one chain of frames: what everyone sees, or what the player owns. A frame once drawn does not change. */
export class Track {
  drawn: Frame;
  #last: Frame;
  // The last two frames drawn before data returned. Their motion goes on, and fades into the true one.
  #ghost: Frame;
  #ghostBefore: Frame;

  constructor(empty: Frame) {
    this.drawn = this.#last = this.#ghost = this.#ghostBefore = empty;
  }

  /** Starts a blend from what was being drawn. */
  haunt(): void {
    this.#ghost = this.drawn;
    this.#ghostBefore = this.#last;
  }

  /** Makes a frame from the sample that the clock has reached, and those on either side of it. */
  draw(before: Frame | undefined, at: Frame, next: Frame | undefined, p: Placement): void {
    this.#last = this.drawn;
    const tables = at.tables.map((sampled, kind) => {
      const { layout, ids, blobs } = sampled;
      const to = next?.tables[kind] ?? sampled;
      if (!ids.length || !layout.blended.length || (to === sampled && !p.ahead && !p.ghostWeight)) return sampled;
      const table = new Table(layout, sampled.nums.slice(), ids, blobs);
      if (next) pair(table, to, (row, other) => other && blend(layout, row, other, p.fraction));
      else if (p.ahead)
        pair(table, before?.tables[kind], (row, from) => extrapolate(layout, row, from, p.span, p.ahead));
      if (p.ghostWeight) this.#fade(table, kind, p);
      return table;
    });
    this.drawn = { tables };
  }

  #fade(table: Table, kind: number, p: Placement): void {
    const { layout } = table;
    const ghost = layout.newRecord();
    pair(table, this.#ghost.tables[kind], (row, was, id) => {
      if (!was) return;
      set(layout, ghost, was);
      const from = this.#ghostBefore.tables[kind].find(id);
      if (from && p.ghostSpan) extrapolate(layout, ghost, from, p.ghostSpan, p.ghostAhead);
      blend(layout, row, ghost, p.ghostWeight);
    });
  }
}

/** Visits each row of a table, with the same entity's in another if it is there. The rows last for one call. */
export function pair(
  table: Table,
  other: Table | undefined,
  visit: (row: Row, match: Row | undefined, id: number) => void,
): void {
  const { ids } = table;
  const row = table.row(0);
  const match = table.row(0);
  for (let i = 0, cursor = 0; i < ids.length; i++) {
    cursor = other ? other.seek(cursor, ids[i]) : 0;
    visit(table.row(i, row), other?.ids[cursor] === ids[i] ? other.row(cursor, match) : undefined, ids[i]);
  }
}
