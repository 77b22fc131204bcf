import type { Kind } from "../game/game.ts";
import type { Loose } from "../loose.ts";
import type { Frame } from "../state/frame.ts";
import type { Row } from "../state/layout.ts";
import { equal, load } from "../state/record.ts";

/** Unpacks a shared state again only when it has changed, since it may hold a whole level. */
export class SharedCache {
  #byKind: { record: Row; value: Loose }[] = [];

  /** Returns a shared state as a frame has it. */
  get(kind: Kind, frame: Frame): Loose {
    const table = frame.tables[kind.index];
    const record = table.ids.length ? table.row(0) : kind.viewed.zero;
    const last = this.#byKind[kind.index];
    const unchanged = last && equal(kind.viewed, last.record, record);
    const value = unchanged ? last.value : load(kind.exact, record);
    // The next frame will share the newest record's strings, which then compare by reference.
    this.#byKind[kind.index] = { record, value };
    return value;
  }
}
