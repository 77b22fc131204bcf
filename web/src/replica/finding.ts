import type { Payload } from "../game/game.ts";
import type { Game } from "../game/types.ts";
import type { Loose } from "../loose.ts";
import { maxRoomList } from "../protocol/services.ts";
import { byKey } from "../state/codec.ts";
import type { RoomList } from "../wire/messages.ts";
import { MalformedError } from "../wire/wire.ts";
import type { Callbacks } from "./callbacks.ts";

/** One listed zone. */
export interface Room<G extends Game = Loose> {
  /** Its code, or its name: the `room` option of `connect`. */
  readonly name: string;
  /** Counts those on their way too. */
  readonly players: number;
  readonly seats: number;
  readonly spectators: number;
  /** Its text may be a player's, so show it as text and never as HTML. */
  readonly listing: G["listing"];
}

/** A client's copy of the listed rooms. */
export class ListedRooms {
  #callbacks: Callbacks;
  #rooms: readonly Room[] = [];
  #more = false;
  /** The connection has brought a list, so the next one only changes it. */
  #isCurrent = false;
  /** A call of the game's callbacks is waiting, which is enough for any number of changes. */
  #isQueued = false;

  constructor(callbacks: Callbacks) {
    this.#callbacks = callbacks;
  }

  /** In order of name. Each change makes a new array. */
  get rooms(): readonly Room[] {
    return this.#rooms;
  }

  get more(): boolean {
    return this.#more;
  }

  /** Notes a new connection. The rooms stay until its first list takes their place. */
  welcomed(): void {
    this.#isCurrent = false;
  }

  /** Takes a list from the server, or throws a MalformedError. */
  apply(listing: Payload | undefined, { changed, removed, more }: RoomList): void {
    if (!listing) throw new MalformedError("a list of rooms, and the game has no listing");
    const byName = new Map(this.#isCurrent ? this.#rooms.map((room) => [room.name, room]) : []);
    for (const name of removed) byName.delete(name);
    for (const room of changed) byName.set(room.name, { ...room, listing: listing.codec.unmarshal(room.listing) });
    if (byName.size > maxRoomList) throw new MalformedError(`a list of more than ${maxRoomList} rooms`);
    this.#rooms = [...byName.values()].sort((a, b) => byKey(a.name, b.name));
    this.#more = more;
    this.#isCurrent = true;
  }

  /** Has the game told of a change, at the next dispatch. */
  queueChange(): void {
    if (this.#isQueued) return;
    this.#isQueued = true;
    this.#callbacks.later(() => {
      this.#isQueued = false;
      this.#callbacks.onRooms.call();
    });
  }
}
