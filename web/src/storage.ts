/** Where a session waits while its page reloads. `sessionStorage` is one. */
export type SessionStorage = Pick<Storage, "getItem" | "setItem" | "removeItem">;

export type Shelf = ReturnType<typeof shelfOf>;

interface ShelfOptions {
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
 * Storage that is switched off, forbidden, full or garbled throws, and costs only the resumption.
 */
export function shelfOf(url: string, { zone = "", createRoom, resume, storage }: ShelfOptions) {
  const wantsNewRoom = !zone && !!createRoom;
  // Even reading the global throws where a browser forbids storage.
  const open = () => (storage ?? sessionStorage) as SessionStorage;
  // Asking for a new room can mean the old one only at the address that the page had when it was hidden.
  const keyOf = (zone: string) =>
    `tactus ${url} ${zone || !createRoom ? `in ${zone}` : `new ${globalThis.location?.href}`}`;
  let takenKeys: string[] = [];

  const write = (keys: string[], saved: Uint8Array): void => {
    try {
      for (const key of keys) open().setItem(key, JSON.stringify([keys, [...saved]]));
    } catch {}
  };

  /** Removes and returns the session of a zone. */
  const take = (entered: string): Uint8Array | undefined => {
    try {
      const text = open().getItem(keyOf(entered))!;
      const [keys, saved]: [string[], number[]] = JSON.parse(text);
      for (const key of keys) if (open().getItem(key) === text) open().removeItem(key);
      takenKeys = keys;
      return Uint8Array.from(saved);
    } catch {}
  };

  return {
    take,

    /** Removes and returns the session that `connect` should go on with, if there is one. */
    takeForConnect(): Uint8Array | undefined {
      const wanted = resume ?? (!wantsNewRoom || (pageWasRevisited() && !playerHasActed()));
      return wanted ? take(zone) : undefined;
    },

    /** Files a session under the zone that was asked for, and under the one that it is in. */
    put: (entered: string, saved: Uint8Array): void => write([keyOf(zone), keyOf(entered)], saved),

    /** Files a session where the last one was taken from. */
    putBack: (saved: Uint8Array): void => write(takenKeys, saved),

    /** Whether a join with no session would lead to this zone too. A room code may be typed in lower case. */
    asksFor: (entered: string): boolean => !wantsNewRoom && [zone || defaultZone, zone.toUpperCase()].includes(entered),
  };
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
