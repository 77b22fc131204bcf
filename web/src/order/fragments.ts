import { concat } from "../bytes.ts";
import { MalformedError } from "../wire/wire.ts";

/** The most datagrams that one snapshot is split over. */
export const MAX_FRAGMENTS = 8;
/** Bounds the snapshots being put together. Past it the oldest is given up, and repaired like any loss. */
const MAX_PARTIAL = 16;

/** Puts split snapshots back together. */
export class Assembler {
  #partial = new Map<number, (Uint8Array | undefined)[]>();

  /** Takes in one fragment, and returns the whole once every part has come. */
  add(id: number, index: number, count: number, data: Uint8Array): Uint8Array | undefined {
    const partial = this.#partial;
    const parts = partial.get(id) ?? Array(Math.min(count, MAX_FRAGMENTS));
    if (count !== parts.length || index >= count || !data.length) {
      throw new MalformedError(`fragment ${index} of ${count} of snapshot ${id}, with ${data.length} bytes`);
    }
    partial.set(id, parts);
    if (partial.size > MAX_PARTIAL) {
      const [oldest] = partial.keys();
      partial.delete(oldest);
    }
    parts[index] ??= data.slice();
    if (parts.includes(undefined)) return undefined;
    partial.delete(id);
    return concat(parts as Uint8Array[]);
  }
}
