import type { Kind } from "../game/game.ts";
import type { Loose } from "../loose.ts";
import type { Frame } from "../state/frame.ts";
import type { Row } from "../state/layout.ts";
import { copyOf, equal, load, reload, set } from "../state/record.ts";

/** Unpacks a shared state again only when it has changed, since it may hold a whole level. */
export class SharedCache {
  #byKind: { record: Row; value: Loose }[] = [];

  /** Returns a shared state as a frame has it. */
  get(kind: Kind, frame: Frame): Loose {
    const table = frame.tables[kind.index];
    return this.of(kind, table.ids.length ? table.row(0) : kind.viewed.zero);
  }

  /** Returns a shared state as a record has it. The record may change afterwards. */
  of(kind: Kind, record: Row): Loose {
    const last = this.#byKind[kind.index];
    if (last && equal(kind.viewed, last.record, record)) {
      // The next frame will share the newest record's strings, which then compare by reference.
      set(kind.viewed, last.record, record);
      return last.value;
    }
    const value = last ? reload(kind.exact, record, last.record, last.value) : load(kind.exact, record);
    this.#byKind[kind.index] = { record: copyOf(kind.viewed, record), value };
    return value;
  }
}
