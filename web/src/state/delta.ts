import { MalformedError } from "../wire/wire.ts";
import { Reader } from "./bits.ts";
import { type Frame, MAX_ENTITIES, Table } from "./frame.ts";
import { readDelta as readRecord } from "./record.ts";
import { MAX_STEPS } from "./type.ts";

/** Ends a list of IDs. It sorts after every ID, which keeps the merge simple. */
const END = Infinity;
/** The code which says that an entity's ID follows. Any other code counts places in the baseline. */
const BY_ID = 2;

/**
 * Applies a delta to `base`, and returns the resulting frame, which is `base` itself for no bytes. Bad bytes throw a
 * MalformedError.
 */
export function readDelta(bytes: Uint8Array, base: Frame): Frame {
  if (!bytes.length) return base;
  const r = new Reader(bytes);
  const tables = base.tables.map((table) => {
    const changed = r.bool();
    return changed ? readTable(r, table) : table;
  });
  r.finish();
  return { tables };
}

/** Merges the baseline with two lists of rising IDs: the entities removed, and those added or changed. */
function readTable(r: Reader, base: Table): Table {
  const { layout, ids } = base;
  const removed: number[] = [];
  for (let id = readId(r, 0); id !== END; id = readId(r, id)) removed.push(id);

  const table = new Table(layout, new Float64Array(ids.length * layout.nums));
  const row = base.row(0);
  let baseIndex = 0;
  let removedIndex = 0;
  let updatedId = readUpdatedId(r, 0, ids, baseIndex);
  while (baseIndex < ids.length || updatedId !== END) {
    let id = updatedId;
    let start = layout.zero;
    if (baseIndex < ids.length && ids[baseIndex] <= updatedId) {
      id = ids[baseIndex];
      start = base.row(baseIndex, row);
      baseIndex += 1;
    }
    if (id === updatedId) {
      table.append(id, start);
      if (table.ids.length > MAX_ENTITIES) throw new MalformedError(`more than ${MAX_ENTITIES} entities of one kind`);
      readRecord(layout, r, table.row(table.ids.length - 1, row));
      updatedId = readUpdatedId(r, id, ids, baseIndex);
    } else if (removedIndex < removed.length && id === removed[removedIndex]) {
      removedIndex += 1;
    } else {
      table.append(id, start);
    }
  }
  if (removedIndex < removed.length) {
    throw new MalformedError(`removes entity ${removed[removedIndex]}, which the baseline lacks or the delta changes`);
  }
  return table;
}

/**
 * Reads the ID of the next entity that was added or changed. A new one is identified by its ID, and a changed one by
 * how many of the baseline's entities lie between it and the one listed before. That count stays small however sparse
 * the IDs in a view are.
 */
function readUpdatedId(r: Reader, last: number, baseIds: number[], baseIndex: number): number {
  const code = r.gamma();
  if (code === BY_ID) return readId(r, last);
  const index = baseIndex + Math.max(0, code - BY_ID);
  if (index >= baseIds.length) throw new MalformedError("changes an entity past the end of the baseline");
  return baseIds[index];
}

/** Reads the gap from `last` to the next ID. A gap of zero ends the list, and gives END. */
function readId(r: Reader, last: number): number {
  const id = last + r.uint();
  if (id > MAX_STEPS) throw new MalformedError(`entity ID ${id} is too large`);
  return id > last ? id : END;
}
