import { max } from "../math.ts";
import { malformed } from "../wire/wire.ts";
import { Reader } from "./bits.ts";
import { type Frame, MAX_ENTITIES, Table } from "./frame.ts";
import { readDelta as readRecord } from "./record.ts";
import { MAX_STEPS } from "./type.ts";

/** The frame that a delta makes of `base`, which is `base` itself for no bytes. Bad bytes throw a MalformedError. */
export function readDelta(bytes: Uint8Array, base: Frame): Frame {
  if (!bytes.length) return base;
  const r = new Reader(bytes);
  const tables = base.tables.map((table) => (r.bool() ? readTable(r, table) : table));
  r.finish();
  return { tables };
}

/** Merges the baseline with two lists of rising IDs: the entities removed, and those added or changed. */
function readTable(r: Reader, base: Table): Table {
  const { layout, ids } = base;
  const removed: number[] = [];
  for (let id = nextId(r, 0); id < Infinity; id = nextId(r, id)) removed.push(id);
  const table = new Table(layout, new Float64Array(ids.length * layout.nums));
  const row = base.row(0);
  let gone = 0;
  for (let from = 0, updated = nextUpdated(r, 0, ids, 0); from < ids.length || updated < Infinity; ) {
    const existed = from < ids.length && ids[from] <= updated;
    const id = existed ? ids[from++] : updated;
    if (id !== updated && gone < removed.length && id === removed[gone]) {
      gone++;
      continue;
    }
    table.append(id, existed ? base.row(from - 1, row) : layout.zero);
    if (id !== updated) continue;
    if (table.ids.length > MAX_ENTITIES) malformed(`more than ${MAX_ENTITIES} entities of one kind`);
    readRecord(layout, r, table.row(table.ids.length - 1, row));
    updated = nextUpdated(r, id, ids, from);
  }
  if (gone < removed.length) malformed(`removes entity ${removed[gone]}, which is absent or changed`);
  return table;
}

/** A changed entity is named by how many of the baseline's it passes over, from `from`, and a new one by its ID. */
function nextUpdated(r: Reader, last: number, ids: number[], from: number): number {
  const code = r.gamma();
  if (code === 2) return nextId(r, last);
  return ids[from + max(0, code - 2)] ?? malformed("changes an entity that is absent");
}

/** The end of a list is Infinity, which sorts after every ID. */
function nextId(r: Reader, last: number): number {
  const id = last + r.uint();
  if (id > MAX_STEPS) malformed(`entity ID ${id} is too large`);
  return id > last ? id : Infinity;
}
