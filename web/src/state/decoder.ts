// A delta has, for each kind, a bit that says whether its table follows. A table has two lists in rising order of ID: the
// entities removed, and those added or changed. In a whole table, an entity that is not listed is as the baseline has it.
// In a partial one it waits, and the client keeps its newest sample. Either way, what is listed is coded against the baseline.

import { MalformedError } from "../wire/wire.ts";
import { Reader } from "./bits.ts";
import { MAX_ENTITIES, Table } from "./frame.ts";
import { type Held, SampleTable } from "./held.ts";
import type { Layout, Row } from "./layout.ts";
import { readDelta } from "./record.ts";
import { join, measure, type Sample } from "./sample.ts";
import { FIRST_PROVISIONAL_ID } from "./type.ts";
import { readOrders, readUpdate } from "./update.ts";

/** The code which says that an entity's ID follows. Any other code counts places in the baseline. */
const codeById = 1;
const gapOrderBits = 4;

/** What a delta is applied to. */
export interface DeltaContext {
  /** The snapshot's tick, which is later than the baseline's. */
  readonly tick: number;
  readonly base: Held;
  /** A partial table keeps from here what it does not list. */
  readonly carried: Held;
  readonly parcels: {
    /** The record that a parcel holds, if the client has that parcel and it is of this layout. */
    record(number: number, layout: Layout): Row | undefined;
  };
}

export interface DecodedDelta {
  readonly held: Held;
  /** The entities that it has added, and that have not just spawned. */
  readonly entered: number[];
  /** The size of each kind's table. */
  readonly kindBits: number[];
}

/** Returns the samples after a delta. They share unchanged tables with the baseline. Bad bytes throw a MalformedError. */
export function decodeDelta(bytes: Uint8Array, context: DeltaContext): DecodedDelta {
  const r = new Reader(bytes);
  const entered: number[] = [];
  const kindBits = context.base.tables.map(() => 0);
  const tables = context.base.tables.map((base, kind) => {
    const follows = bytes.length > 0 && r.bool();
    if (!follows) return base.isSettled ? base : new SampleTable(base.records);
    const left = r.left();
    const table = new TableReader(r, kind, context, entered).read();
    kindBits[kind] = left - r.left();
    return table;
  });
  r.finish();
  return { held: { tables, tick: context.tick }, entered, kindBits };
}

/** Reads one table, and merges its lists with the old rows that they do not name. */
class TableReader {
  #r: Reader;
  #context: DeltaContext;
  #entered: number[];
  #layout: Layout;
  #base: SampleTable;
  #table: SampleTable;
  /** Has the rows that stay unless they are listed. */
  #old: SampleTable;
  #oldTick: number;
  #removed: number[] = [];
  /** How far the merge has got in those two. */
  #oldRow = 0;
  #removedRow = 0;
  // These point at a row of the table, of the baseline and of the old table.
  #sample: Sample;
  #baseSample: Sample;
  #oldSample: Sample;

  constructor(r: Reader, kind: number, context: DeltaContext, entered: number[]) {
    const partial = r.bool();
    const old = partial ? context.carried : context.base;
    this.#r = r;
    this.#context = context;
    this.#entered = entered;
    this.#base = context.base.tables[kind];
    this.#old = old.tables[kind];
    this.#oldTick = old.tick;
    const { layout, ids } = this.#old.records;
    this.#layout = layout;
    this.#table = new SampleTable(new Table(layout, new Float64Array(ids.length * layout.nums)), partial);
    this.#sample = this.#table.newCursor();
    this.#baseSample = this.#base.newCursor();
    this.#oldSample = this.#old.newCursor();
  }

  read(): SampleTable {
    const r = this.#r;
    const gapOrder = this.#table.partial ? r.bits(gapOrderBits) : 0;
    const orders = readOrders(this.#layout, r);
    for (let id = readId(r, 0); id; id = readId(r, id)) this.#removed.push(id);

    const base = this.#base.records;
    let id = 0;
    // This is the place in the baseline after the entity listed last.
    let next = 0;
    for (;;) {
      const code = r.golomb(gapOrder);
      if (code === codeById) {
        id = readId(r, id);
        if (!id) break;
        next = base.seek(next, id + 1);
        this.#carryUpTo(id);
        this.#readNew(id);
      } else {
        const place = next + Math.max(0, code - codeById);
        if (place >= base.ids.length) throw new MalformedError("changes an entity past the end of the baseline");
        id = base.ids[place];
        next = place + 1;
        this.#carryUpTo(id);
        this.#readKnown(id, place, orders);
      }
      this.#replaceOld(id);
      this.#checkSize();
    }
    this.#carryUpTo(Infinity);
    this.#checkSize();
    return this.#table;
  }

  #readKnown(id: number, place: number, orders: readonly number[]): void {
    const s = this.#sample;
    const base = this.#baseSample;
    const rests = this.#table.partial && this.#r.bool();
    this.#base.read(place, this.#context.base.tick, base);
    this.#table.begin(id, base.record, this.#context.tick, s);
    readUpdate(this.#layout, this.#r, s, base, orders);
    if (!rests) measure(this.#layout, s, base);
  }

  #readNew(id: number): void {
    const { tick, parcels } = this.#context;
    const hasEntered = this.#r.bool();
    if (hasEntered) this.#entered.push(id);
    const parcel = this.#table.partial ? this.#r.golomb(0) : 0;
    const record = parcel ? parcels.record(parcel, this.#layout) : this.#layout.zero;
    if (!record) throw new MalformedError(`entity ${id} is in parcel ${parcel}, which has not come`);
    this.#table.begin(id, record, tick, this.#sample);
    if (!parcel) readDelta(this.#layout, this.#r, this.#sample.record);
  }

  /** Completes the sample that has just been read, which takes the place of any old one. */
  #replaceOld(id: number): void {
    if (this.#old.records.ids[this.#oldRow] === id) {
      if (this.#table.partial) {
        this.#old.read(this.#oldRow, this.#oldTick, this.#oldSample);
        join(this.#layout, this.#oldSample, this.#sample);
      }
      this.#oldRow += 1;
    }
    this.#table.end(this.#sample);
  }

  /** Keeps the old rows with an ID below `end`, but for those that are removed. */
  #carryUpTo(end: number): void {
    const { ids } = this.#old.records;
    const removed = this.#removed;
    for (; this.#oldRow < ids.length && ids[this.#oldRow] < end; this.#oldRow++) {
      const id = ids[this.#oldRow];
      while (this.#removedRow < removed.length && removed[this.#removedRow] < id) this.#removedRow += 1;
      if (this.#removedRow < removed.length && removed[this.#removedRow] === id) continue;
      this.#old.read(this.#oldRow, this.#oldTick, this.#oldSample);
      this.#table.carry(id, this.#oldSample, this.#sample);
    }
  }

  #checkSize(): void {
    if (this.#table.records.ids.length <= MAX_ENTITIES) return;
    throw new MalformedError(`more than ${MAX_ENTITIES} entities of one kind`);
  }
}

/** Reads the gap from `last` to the next ID. A gap of zero ends the list, and gives zero. */
function readId(r: Reader, last: number): number {
  const id = last + r.uint();
  if (id >= FIRST_PROVISIONAL_ID) throw new MalformedError(`entity ID ${id} is too large`);
  return id > last ? id : 0;
}
