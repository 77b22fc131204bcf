import { isQueueZone } from "./protocol/services.ts";
import type { Wish } from "./replica/wish.ts";

/** Where a session waits while its page reloads. `sessionStorage` is one. */
export type SessionStorage = Pick<Storage, "getItem" | "setItem" | "removeItem">;

interface StoreOptions {
  resume?: boolean;
  storage?: SessionStorage | false;
}

/** The zone that a server gives a client that names none. */
const defaultZone = "main";

/** What is kept under each key of a session. */
type Entry = [keys: string[], saved: number[], joinData?: string];

/**
 * Keeps a session from a page's hiding until the next page has connected, and at no other time. So a duplicated tab,
 * which copies the storage of a page that is playing, finds nothing and joins as a new player.
 *
 * A session is filed under two keys: what the page asked for, and the zone that the player is in. A spectator's keys are
 * never a player's.
 */
export class SessionStore {
  #address: string;
  #wish: Wish;
  #options: StoreOptions;
  /** The keys of the session that was last taken. */
  #takenKeys: string[] = [];

  constructor(address: string, wish: Wish, options: StoreOptions) {
    this.#address = address;
    this.#wish = wish;
    this.#options = options;
  }

  /** Files the session of a player who is in a zone. */
  put(zone: string, saved: Uint8Array): void {
    this.#write([this.#keyOfWish(), this.#keyOf(zone)], saved);
  }

  /** Files a session where the last one was taken from. */
  putBack(saved: Uint8Array): void {
    this.#write(this.#takenKeys, saved);
  }

  /** Removes and returns the session of a zone. */
  take(zone: string): Uint8Array | undefined {
    return this.#take(this.#keyOf(zone), () => true);
  }

  /** Removes and returns the session that `connect` should go on with, if there is one. */
  takeForConnect(): Uint8Array | undefined {
    return this.#take(this.#keyOfWish(), (joinData) => {
      // A page may ask for a new room, or make up a name, each time that it loads. Only a player can mean it.
      const asksAnew = this.#wantsNewRoom() || joinData !== this.#wish.joinData;
      return this.#options.resume ?? (!asksAnew || (pageWasRevisited() && !playerHasActed()));
    });
  }

  /** Whether a join with no session could lead to this seat too. A room code may be typed in lower case. */
  asksFor({ zone, isQuickMatch }: { zone: string; isQuickMatch: boolean }): boolean {
    if (this.#wish.quickMatch) return isQuickMatch;
    const asked = this.#wish.zone;
    return !this.#wantsNewRoom() && (zone === (asked || defaultZone) || zone === asked.toUpperCase());
  }

  #wantsNewRoom(): boolean {
    return !this.#wish.zone && this.#wish.createRoom;
  }

  /** Even reading the global throws where a browser forbids storage. */
  #storage(): SessionStorage | undefined {
    const { storage = globalThis.sessionStorage } = this.#options;
    return storage || undefined;
  }

  #keyOf(zone: string): string {
    return `tactus ${this.#address} ${this.#wish.spectate ? "watching" : "in"} ${zone}`;
  }

  #keyOfWish(): string {
    const { zone, quickMatch, filter, params, party, partySize } = this.#wish;
    // Asking for a new room can mean the old one only at the address that the page had when it was hidden.
    if (this.#wantsNewRoom()) return `tactus ${this.#address} new ${globalThis.location?.href}`;
    if (quickMatch) return `tactus ${this.#address} match ${filter} ${params}`;
    if (party) return `tactus ${this.#address} party ${zone} ${partySize} ${party}`;
    // A queue's own zone would also find those who wait there with a party.
    return isQueueZone(zone) ? `tactus ${this.#address} alone ${zone}` : this.#keyOf(zone);
  }

  #take(key: string, isWanted: (joinData: string) => boolean): Uint8Array | undefined {
    try {
      const storage = this.#storage();
      const text = storage?.getItem(key);
      if (!storage || !text) return undefined;
      const [keys, saved, joinData = ""]: Entry = JSON.parse(text);
      if (!isWanted(joinData)) return undefined;
      for (const each of keys) {
        if (storage.getItem(each) === text) storage.removeItem(each);
      }
      this.#takenKeys = keys;
      return Uint8Array.from(saved);
    } catch {
      // Storage that is forbidden or garbled costs only the resumption.
      return undefined;
    }
  }

  #write(keys: string[], saved: Uint8Array): void {
    const entry: Entry = [keys, [...saved], this.#wish.joinData];
    try {
      for (const key of keys) this.#storage()?.setItem(key, JSON.stringify(entry));
    } catch {
      // Storage that is forbidden or full costs only the resumption.
    }
  }
}

/** Tells a reload, or a step back, from a link that was followed. A host that does not say counts as a reload. */
function pageWasRevisited(): boolean {
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return !navigation || navigation.type === "reload" || navigation.type === "back_forward";
}

/** Whether the player has clicked or typed in this page. The first input is listed only once it has been handled. */
function playerHasActed(): boolean {
  const handling = globalThis.event;
  if (handling && (handling instanceof UIEvent || handling.type === "submit")) return true;
  return performance.getEntriesByType("first-input").length > 0;
}
