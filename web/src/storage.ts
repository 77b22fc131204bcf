/** Where a session waits while its page reloads. `sessionStorage` is one. */
export type SessionStorage = Pick<Storage, "getItem" | "setItem" | "removeItem">;

/**
 * Keeps a session between a page's hiding and the next page's connecting, and at no other time. So a duplicated tab,
 * which copies the storage of a page that is showing, finds nothing and joins as a new player.
 *
 * Storage that is forbidden, full or garbled costs only the resumption.
 */
export class Shelf {
  #storage: () => SessionStorage | undefined;
  #url: string;
  #zone: string;
  #createRoom: boolean;

  constructor(url: string, options: { zone?: string; createRoom?: boolean; storage?: SessionStorage | false }) {
    // Even reading the global throws where a browser forbids storage.
    this.#storage = () => (options.storage ?? globalThis.sessionStorage) || undefined;
    this.#url = url;
    this.#zone = options.zone ?? "";
    this.#createRoom = !!options.createRoom;
  }

  /** Files a session under the zone that was asked for, and under the one that it is in. */
  put(entered: string, saved: Uint8Array): void {
    const keys = [this.#key(this.#zone), this.#key(entered)];
    const text = JSON.stringify([keys, [...saved]]);
    try {
      for (const key of keys) this.#storage()?.setItem(key, text);
    } catch {}
  }

  /** Removes and returns the session of a zone. */
  take(zone = this.#zone): Uint8Array | undefined {
    try {
      const storage = this.#storage()!;
      const text = storage.getItem(this.#key(zone))!;
      const [keys, saved]: [string[], number[]] = JSON.parse(text);
      for (const key of keys) if (storage.getItem(key) === text) storage.removeItem(key);
      return Uint8Array.from(saved);
    } catch {}
  }

  // Asking for a new room means the old one only at the address that the page had when it was hidden.
  #key(zone: string): string {
    return `tactus ${this.#url} ${zone || !this.#createRoom ? `in ${zone}` : `new ${globalThis.location?.href}`}`;
  }
}
