import { type Frame, Table } from "./frame.ts";
import type { Layout, Row } from "./layout.ts";
import { type Sample, show } from "./sample.ts";

const noNumbers = new Float64Array();

/** The samples that a client holds after the snapshot of a tick, by kind. They never change. */
export interface Held {
  readonly tables: readonly SampleTable[];
  readonly tick: number;
}

/** A table of records, with the columns that make its rows samples. */
export class SampleTable {
  readonly records: Table;
  /** The rows have ticks and fades of their own. In a whole table each has the snapshot's tick, and no fade. */
  readonly partial: boolean;
  #anyMoving = false;
  // A row that these lack is at rest.
  #moving: boolean[] = [];
  #velocity = noNumbers;
  // Only a partial table fills these.
  #ticks: number[] = [];
  #fadeTicks: number[] = [];
  #offset = noNumbers;

  /** Any records that the table has already are at rest, and it must then be whole. */
  constructor(records: Table, partial = false) {
    this.records = records;
    this.partial = partial;
  }

  /** A snapshot that lists nothing would leave the table just as it is. */
  get isSettled(): boolean {
    return !this.partial && !this.#anyMoving;
  }

  /** Returns a sample for `read` and `begin` to fill, again and again. */
  newCursor(): Sample {
    const record = this.records.row(0);
    return { record, tick: 0, moving: false, velocity: noNumbers, offset: noNumbers, fadeTicks: 0 };
  }

  /** Points a cursor at a row, in the table's own memory. */
  read(row: number, snapshotTick: number, s: Sample): void {
    this.records.row(row, s.record);
    s.tick = this.partial ? this.#ticks[row] : snapshotTick;
    s.moving = this.#anyMoving && this.#moving[row];
    s.velocity = this.#velocity;
    s.offset = this.#offset;
    s.fadeTicks = this.partial ? this.#fadeTicks[row] : 0;
  }

  /** Adds a copy of a record, and points a cursor at it, as a sample at rest. The caller fills that, and calls `end`. */
  begin(id: number, record: Row, tick: number, s: Sample): void {
    const { records } = this;
    records.append(id, record);
    if (this.#velocity.length < records.nums.length) {
      this.#velocity = grown(this.#velocity, records.nums.length);
      if (this.partial) this.#offset = grown(this.#offset, records.nums.length);
    }
    records.row(records.ids.length - 1, s.record);
    s.tick = tick;
    s.moving = false;
    s.velocity = this.#velocity;
    s.offset = this.#offset;
    s.fadeTicks = 0;
  }

  /** Completes the row that was begun last. */
  end(s: Sample): void {
    this.#moving.push(s.moving);
    if (s.moving) this.#anyMoving = true;
    if (!this.partial) return;
    this.#ticks.push(s.tick);
    this.#fadeTicks.push(s.fadeTicks);
  }

  /** Adds an entity that a snapshot does not list. In a partial table it goes on as it was, and in a whole one it rests. */
  carry(id: number, old: Sample, s: Sample): void {
    this.begin(id, old.record, old.tick, s);
    if (this.partial) {
      s.moving = old.moving;
      s.fadeTicks = old.fadeTicks;
      const from = old.record.at;
      const to = s.record.at;
      for (const { slot } of this.records.layout.floats) {
        if (old.moving) s.velocity[to + slot] = old.velocity[from + slot];
        if (old.fadeTicks) s.offset[to + slot] = old.offset[from + slot];
      }
    }
    this.end(s);
  }

  /** The entities as they are drawn at the snapshot's tick. */
  shownAt(tick: number): Table {
    if (!this.partial) return this.records;
    const { layout, nums, ids, blobs } = this.records;
    const shown = new Table(layout, nums.slice(0, ids.length * layout.nums), ids, blobs);
    const s = this.newCursor();
    for (let row = 0; row < ids.length; row++) {
      this.read(row, tick, s);
      show(layout, shown.nums, s, tick);
    }
    return shown;
  }

  /** For how many ticks a row has been waiting for its next sample. That is zero at rest, since the server sends none. */
  ageAt(row: number, tick: number): number {
    return this.partial && this.#moving[row] ? tick - this.#ticks[row] : 0;
  }
}

function grown(values: Float64Array, length: number): Float64Array<ArrayBuffer> {
  const larger = new Float64Array(length);
  larger.set(values);
  return larger;
}

/** What a client holds before any snapshot. */
export function nothingHeld(layouts: readonly Layout[]): Held {
  return { tables: layouts.map((layout) => new SampleTable(new Table(layout))), tick: 0 };
}

/** The entities as they are drawn at the snapshot's tick. */
export function shownOf({ tables, tick }: Held): Frame {
  return { tables: tables.map((table) => table.shownAt(tick)) };
}

/** An entity's age in ticks, if it is held. */
export function ageOf({ tables, tick }: Held, kind: number, id: number): number | undefined {
  const table = tables[kind];
  const row = table.records.search(id);
  return table.records.ids[row] === id ? table.ageAt(row, tick) : undefined;
}

/** The mean age, in ticks, of the entities that wait. */
export function meanAge({ tables, tick }: Held): number {
  let sum = 0;
  let count = 0;
  for (const table of tables) {
    for (let row = 0; table.partial && row < table.records.ids.length; row++) {
      const age = table.ageAt(row, tick);
      sum += age;
      if (age > 0) count += 1;
    }
  }
  return sum / Math.max(count, 1);
}
