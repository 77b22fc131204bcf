/** Is given what the game's own code throws, so that the client can go on. */
export type Report = (error: unknown) => void;

/** One sort of callback, by name where a game has several of the sort. Names, unlike indices, outlive a schema. */
export class Listeners<Args extends unknown[]> {
  #entries = new Set<[name: string, f: (...args: Args) => void]>();
  #report: Report;

  constructor(report: Report) {
    this.#report = report;
  }

  /** Returns a function that removes the callback. */
  add(f: (...args: Args) => void, name = ""): () => void {
    const entry: [string, typeof f] = [name, f];
    this.#entries.add(entry);
    return () => this.#entries.delete(entry);
  }

  has(name: string): boolean {
    return [...this.#entries].some((entry) => entry[0] === name);
  }

  /** A callback may add others, which wait for the next call, or remove them. */
  call(name: string, ...args: Args): void {
    for (const entry of [...this.#entries]) {
      const [wanted, f] = entry;
      try {
        if (wanted === name && this.#entries.has(entry)) f(...args);
      } catch (error) {
        this.#report(error);
      }
    }
  }
}
