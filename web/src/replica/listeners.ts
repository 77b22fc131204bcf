/** Is given what the game's own code throws, so that the client can go on. */
export type OnError = (error: unknown) => void;

interface Listener<Args extends unknown[]> {
  readonly name: string;
  readonly callback: (...args: Args) => void;
}

/**
 * The game's callbacks of one sort. Those for a kind, an event or a message are filed under its name, which unlike its
 * index stays the same if the server's schema changes.
 */
export class Listeners<Args extends unknown[]> {
  #listeners = new Set<Listener<Args>>();
  #onError: OnError;

  constructor(onError: OnError) {
    this.#onError = onError;
  }

  /** Returns a function that removes the callback. It may be called twice, or from inside a callback. */
  add(callback: (...args: Args) => void, name = ""): () => void {
    const listener = { name, callback };
    this.#listeners.add(listener);
    return () => {
      this.#listeners.delete(listener);
    };
  }

  has(name: string): boolean {
    return [...this.#listeners].some((listener) => listener.name === name);
  }

  call(...args: Args): void {
    this.callNamed("", ...args);
  }

  /** Runs callbacks in the order added. One that is removed meanwhile is skipped, and one that is added waits for the next call. */
  callNamed(name: string, ...args: Args): void {
    for (const listener of [...this.#listeners]) {
      if (listener.name !== name || !this.#listeners.has(listener)) continue;
      const { callback } = listener;
      try {
        callback(...args);
      } catch (error) {
        this.#onError(error);
      }
    }
  }
}
