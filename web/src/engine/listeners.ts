/** Is given what the game's own code throws, so that the client can go on. */
export type Report = (error: unknown) => void;

/** One sort of callback, by name where a game has several of the sort. Names, unlike indices, outlive a schema. */
export class Listeners<Args extends unknown[]> {
  // A list is replaced and never changed, so a callback may add or remove others.
  #byName = new Map<string, { f: (...args: Args) => void }[]>();
  #report: Report;

  constructor(report: Report) {
    this.#report = report;
  }

  /** Returns a function that removes the callback. */
  add(f: (...args: Args) => void, name = ""): () => void {
    const entry = { f };
    const others = () => this.#byName.get(name)?.filter((other) => other !== entry) ?? [];
    this.#byName.set(name, [...others(), entry]);
    return () => {
      entry.f = () => {};
      this.#byName.set(name, others());
    };
  }

  has(name: string): boolean {
    return !!this.#byName.get(name)?.length;
  }

  call(name: string, ...args: Args): void {
    for (const { f } of this.#byName.get(name) ?? []) {
      try {
        f(...args);
      } catch (error) {
        this.#report(error);
      }
    }
  }
}
