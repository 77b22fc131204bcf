// Reads what Go's internal/tests/randomsteps recorded.
import type { Loose } from "../src/loose.ts";
import type { Declaration } from "../src/state/schema.ts";
import type { Type } from "../src/state/type.ts";

/** The marks of effects. */
export const marks = {
  emitted: 1,
  spawned: 2,
  teleported: 3,
  despawned: 4,
  teleportedEntity: 5,
  emittedAbout: 6,
  finished: 7,
  panicked: 8,
};

/** The export `steps` of a generated module. */
export type Steps = Record<"inputs" | "motions", Record<string, Loose>> & { world?: Loose };

/** Says that a step did something other than Go's. */
export class Mismatch extends Error {}

export class Tape {
  #numbers: Float64Array;
  #at = 0;

  constructor(recording: ArrayBuffer) {
    this.#numbers = new Float64Array(recording);
  }

  next(): number {
    return this.#numbers[this.#at++];
  }

  read(t: Type): Loose {
    if (t.kind === "struct") {
      const value: Loose = {};
      for (const field of t.fields ?? []) value[field.name!] = this.read(field);
      return value;
    }
    const n = this.next();
    if (t.key) return new Map(Array.from({ length: n }, () => [this.read(t.key!), this.read(t.elem!)]));
    if (t.elem) return Array.from({ length: n }, () => this.read(t.elem!));
    if (t.kind === "string") return "a".repeat(n);
    return t.kind === "bool" ? n === 1 : n;
  }

  /** Throws unless the next number has the very same bits. */
  expect(got: unknown, what: string): void {
    const want = this.next();
    if (!Object.is(got, want)) throw new Mismatch(`${what} is ${got} here and ${want} in Go, at number ${this.#at}`);
  }

  expectValue(t: Type, value: Loose, what: string): void {
    if (t.kind === "struct") {
      for (const field of t.fields ?? []) this.expectValue(field, value[field.name!], field.name!);
    } else if (t.key) {
      this.expect(value.size, what);
      for (const key of [...value.keys()].sort((a, b) => (a < b ? -1 : 1))) {
        this.expectValue(t.key, key, what);
        this.expectValue(t.elem!, value.get(key), what);
      }
    } else if (t.elem) {
      this.expect(value.length, what);
      for (const item of value) this.expectValue(t.elem, item, what);
    } else if (t.kind === "string") this.expect(value.length, what);
    else this.expect(t.kind === "bool" ? Number(value) : value, what);
  }

  /** Checks an event or a spawn. */
  expectEffect(mark: number, list: Declaration[], name: string, value: Loose): void {
    const index = list.findIndex((d) => d.name === name);
    this.expect(mark, "the next effect");
    this.expect(index, name);
    this.expectValue(list[index].type, value, name);
  }
}
