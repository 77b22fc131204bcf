/** Where a session waits while its page reloads. `sessionStorage` is one. */
export type SessionStorage = Pick<Storage, "getItem" | "setItem" | "removeItem">;

export type Shelf = ReturnType<typeof shelfOf>;

/**
 * Keeps a session between a page's hiding and the next page's connecting, and at no other time. So a duplicated tab,
 * which copies the storage of a page that is showing, finds nothing and joins as a new player.
 *
 * Storage that is switched off, forbidden, full or garbled throws, and costs only the resumption.
 */
export function shelfOf(url: string, { zone = "", createRoom, storage }: ShelfOptions) {
  // Even reading the global throws where a browser forbids storage.
  const open = () => (storage ?? sessionStorage) as SessionStorage;
  // Asking for a new room means the old one only at the address that the page had when it was hidden.
  const keyOf = (zone: string) =>
    `tactus ${url} ${zone || !createRoom ? `in ${zone}` : `new ${globalThis.location?.href}`}`;
  return {
    /** Files a session under the zone that was asked for, and under the one that it is in. */
    put(entered: string, saved: Uint8Array): void {
      const keys = [keyOf(zone), keyOf(entered)];
      try {
        for (const key of keys) open().setItem(key, JSON.stringify([keys, [...saved]]));
      } catch {}
    },

    /** Removes and returns the session of a zone. */
    take(entered = zone): Uint8Array | undefined {
      try {
        const text = open().getItem(keyOf(entered))!;
        const [keys, saved]: [string[], number[]] = JSON.parse(text);
        for (const key of keys) if (open().getItem(key) === text) open().removeItem(key);
        return Uint8Array.from(saved);
      } catch {}
    },
  };
}

interface ShelfOptions {
  zone?: string;
  createRoom?: boolean;
  storage?: SessionStorage | false;
}
