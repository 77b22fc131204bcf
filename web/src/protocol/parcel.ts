// A parcel is one entity's record that is too large for a snapshot. They are numbered from 1, and travel
// one after another on the reliable channel, cut into parts. A snapshot names one once it has arrived.

import { concat } from "../bytes.ts";
import type { Game } from "../game/game.ts";
import { Reader } from "../state/bits.ts";
import type { Layout, Row } from "../state/layout.ts";
import { readDelta } from "../state/record.ts";
import { MAX_SERVER_FRAME, MalformedError } from "../wire/wire.ts";

/** These bound the parcels that a client has to keep at once, and their size in all. */
const maxParcels = 64;
const maxParcelBytes = 2 * MAX_SERVER_FRAME;

const headerBytes = 4;

interface Parcel {
  readonly layout: Layout;
  readonly record: Row;
  readonly size: number;
}

/** The parcels that a client has received since its last snapshot with no baseline. */
export class Parcels {
  #game: Game;
  #kindBits: number[];
  #received = 0;
  /** The parts since the last whole parcel. They are joined only to be read, so a large parcel is copied once. */
  #unread: Uint8Array[] = [];
  #unreadBytes = 0;
  #kept: Parcel[] = [];
  #keptBytes = 0;
  /** Counts the parcels before those kept. */
  #dropped = 0;

  /** The size of each parcel is added to its kind's count. */
  constructor(game: Game, kindBits: number[]) {
    this.#game = game;
    this.#kindBits = kindBits;
  }

  /** The bytes of all the parts. */
  get received(): number {
    return this.#received;
  }

  /** Takes the next part, or throws a MalformedError. */
  add(part: Uint8Array): void {
    this.#received += part.length;
    if (part.length) this.#unread.push(Uint8Array.from(part));
    this.#unreadBytes += part.length;
    while (this.#unreadBytes >= headerBytes) {
      const header = this.#front(headerBytes);
      const size = new DataView(header.buffer, header.byteOffset).getUint32(0, true);
      if (this.#keptBytes + size > maxParcelBytes || this.#kept.length === maxParcels) {
        throw new MalformedError(`more than ${maxParcels} parcels at once, or ${maxParcelBytes} bytes`);
      }
      const end = headerBytes + size;
      if (this.#unreadBytes < end) return;
      const bytes = this.#front(end);
      this.#read(bytes.subarray(headerBytes, end));
      if (bytes.length > end) this.#unread[0] = bytes.subarray(end);
      else this.#unread.shift();
      this.#unreadBytes -= end;
    }
  }

  /** What a parcel holds, if that is kept and of this layout. */
  record(number: number, layout: Layout): Row | undefined {
    const parcel: Parcel | undefined = this.#kept[number - this.#dropped - 1];
    return parcel?.layout === layout ? parcel.record : undefined;
  }

  /** Lets go of the parcels up to a number. */
  drop(upTo: number): void {
    while (this.#dropped < upTo && this.#kept.length) {
      this.#keptBytes -= this.#kept.shift()!.size;
      this.#dropped += 1;
    }
  }

  /** Returns the first unread part, which it makes at least this long. */
  #front(length: number): Uint8Array {
    if (this.#unread[0].length < length) this.#unread = [concat(this.#unread)];
    return this.#unread[0];
  }

  #read(bytes: Uint8Array): void {
    const r = new Reader(bytes);
    const isOwned = r.bool();
    const kind = this.#game.kinds.at(r.uint());
    if (!kind) throw new MalformedError("a parcel of a kind that the game lacks");
    const layout = isOwned ? kind.exact : kind.viewed;
    const record = layout.newRecord();
    readDelta(layout, r, record);
    r.finish();
    this.#kept.push({ layout, record, size: bytes.length });
    this.#keptBytes += bytes.length;
    this.#kindBits[kind.index] += 8 * bytes.length;
  }
}
