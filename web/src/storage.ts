/** Where a session waits while its page reloads. `sessionStorage` is one. */
export type SessionStorage = Pick<Storage, "getItem" | "setItem" | "removeItem">;

interface StoreOptions {
  zone?: string;
  createRoom?: boolean;
  resume?: boolean;
  storage?: SessionStorage | false;
}

/** The zone that a server gives a client that names none. */
const defaultZone = "main";

/**
 * Keeps a session from a page's hiding until the next page has connected, and at no other time. So a duplicated tab,
 * which copies the storage of a page that is playing, finds nothing and joins as a new player.
 *
 * A session is filed under two keys: the zone that the page asked for, and the zone that the player is in.
 */
export class SessionStore {
  #address: string;
  #options: StoreOptions;
  /** The zone that the page asks for. */
  #zone: string;
  /** The keys of the session that was last taken. */
  #takenKeys: string[] = [];

  constructor(address: string, options: StoreOptions) {
    this.#address = address;
    this.#options = options;
    this.#zone = options.zone ?? "";
  }

  /** Files the session of a player who is in a zone. */
  put(zone: string, saved: Uint8Array): void {
    this.#write([this.#keyOf(this.#zone), this.#keyOf(zone)], saved);
  }

  /** Files a session where the last one was taken from. */
  putBack(saved: Uint8Array): void {
    this.#write(this.#takenKeys, saved);
  }

  /** Removes and returns the session of a zone. */
  take(zone: string): Uint8Array | undefined {
    try {
      const storage = this.#storage();
      const text = storage?.getItem(this.#keyOf(zone));
      if (!storage || !text) return undefined;
      const [keys, saved]: [string[], number[]] = JSON.parse(text);
      for (const key of keys) {
        if (storage.getItem(key) === text) storage.removeItem(key);
      }
      this.#takenKeys = keys;
      return Uint8Array.from(saved);
    } catch {
      // Storage that is forbidden or garbled costs only the resumption.
      return undefined;
    }
  }

  /** Removes and returns the session that `connect` should go on with, if there is one. */
  takeForConnect(): Uint8Array | undefined {
    const wanted = this.#options.resume ?? (!this.#wantsNewRoom() || (pageWasRevisited() && !playerHasActed()));
    return wanted ? this.take(this.#zone) : undefined;
  }

  /** Whether a join with no session would lead to this zone too. A room code may be typed in lower case. */
  asksFor(zone: string): boolean {
    return !this.#wantsNewRoom() && (zone === (this.#zone || defaultZone) || zone === this.#zone.toUpperCase());
  }

  #wantsNewRoom(): boolean {
    return !this.#zone && !!this.#options.createRoom;
  }

  /** Even reading the global throws where a browser forbids storage. */
  #storage(): SessionStorage | undefined {
    const { storage = globalThis.sessionStorage } = this.#options;
    return storage || undefined;
  }

  #keyOf(zone: string): string {
    // Asking for a new room can mean the old one only at the address that the page had when it was hidden.
    if (!zone && this.#options.createRoom) return `tactus ${this.#address} new ${globalThis.location?.href}`;
    return `tactus ${this.#address} in ${zone}`;
  }

  #write(keys: string[], saved: Uint8Array): void {
    try {
      for (const key of keys) this.#storage()?.setItem(key, JSON.stringify([keys, [...saved]]));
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
