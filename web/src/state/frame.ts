import type { Layout, Row } from "./layout.ts";

/** The most that one kind holds in one zone. */
export const MAX_ENTITIES = 2 ** 20;

/** Holds the records of one kind, in rising order of ID. */
export class Table {
  readonly layout: Layout;
  /** Row after row, and then room for more. */
  nums: Float64Array;
  readonly ids: number[];
  readonly blobs: string[];

  constructor(layout: Layout, nums: Float64Array = new Float64Array(), ids: number[] = [], blobs: string[] = []) {
    this.layout = layout;
    this.nums = nums;
    this.ids = ids;
    this.blobs = blobs;
  }

  /** A record, which shares the table's memory. A loop passes the last result as `into`, which is reused to save an allocation. */
  row(i: number, into: Row = { nums: this.nums, blobs: this.blobs, at: 0, blobAt: 0 }): Row {
    into.nums = this.nums;
    into.blobs = this.blobs;
    into.at = i * this.layout.nums;
    into.blobAt = i * this.layout.blobs;
    return into;
  }

  /** The record of an entity. */
  find(id: number): Row | undefined {
    const row = this.search(id);
    return this.ids[row] === id ? this.row(row) : undefined;
  }

  /** The first row whose ID is at least `id`. */
  search(id: number): number {
    let lo = 0;
    let hi = this.ids.length;
    while (lo < hi) {
      const mid = (lo + hi) >> 1;
      if (this.ids[mid] < id) lo = mid + 1;
      else hi = mid;
    }
    return lo;
  }

  /** The first row from `cursor` on whose ID is at least `id`. The entity is there if `ids[row] === id`. */
  seek(cursor: number, id: number): number {
    while (cursor < this.ids.length && this.ids[cursor] < id) cursor += 1;
    return cursor;
  }

  /** Adds a copy of a record, with an ID above all the others. Records got before may no longer share its memory. */
  append(id: number, r: Row) {
    const { nums, blobs } = this.layout;
    const at = this.ids.length * nums;
    this.ids.push(id);
    if (at + nums > this.nums.length) {
      const full = this.nums;
      this.nums = new Float64Array(2 * (at + nums));
      this.nums.set(full);
    }
    for (let i = 0; i < nums; i++) this.nums[at + i] = r.nums[r.at + i];
    for (let i = 0; i < blobs; i++) this.blobs.push(r.blobs[r.blobAt + i]);
  }
}

/** Holds a table for each kind. One that was decoded does not change, and shares unchanged tables with its baseline. */
export interface Frame {
  readonly tables: Table[];
}

/** The number of rows in all the tables. */
export const countRows = ({ tables }: Frame): number => tables.reduce((count, table) => count + table.ids.length, 0);
