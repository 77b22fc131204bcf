// Replays what Go's internal/tests/randomsteps recorded. It runs in Node and in a page.
import type { Step } from "../src/game/types.ts";
import type { Loose } from "../src/loose.ts";
import type { Declaration, Schema } from "../src/state/schema.ts";
import type { Type } from "../src/state/type.ts";

const sharedEvery = 100;
const [emitted, spawned, teleported] = [1, 2, 3];

/** The export `steps` of a generated module. */
export type Steps = Record<"inputs" | "motions", Record<string, Loose>>;

class Tape {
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
    if (!Object.is(got, want)) throw new Error(`${what} is ${got} here and ${want} in Go, at number ${this.#at}`);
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
}

/** Returns how many calls of each function did as Go's, and throws at the first that does not. */
export function replay(schema: Schema, recording: ArrayBuffer, steps: Steps): Record<string, number> {
  const tape = new Tape(recording);
  const counts: Record<string, number> = {};
  for (const input of schema.inputs) {
    const kind = schema.kinds.find(({ name }) => name === input.kind)!;
    counts[input.name] = replayCalls(schema, tape, kind, (step, entity) => {
      steps.inputs[input.name](step, entity, tape.read(input.type));
      return true;
    });
  }
  for (const kind of schema.kinds.filter(({ mode }) => mode === "moving")) {
    counts[kind.name] = replayCalls(schema, tape, kind, steps.motions[kind.name]);
  }
  return counts;
}

function replayCalls(schema: Schema, tape: Tape, kind: Declaration, run: (step: Step, entity: Loose) => boolean) {
  const shared: Loose = {};
  const effect = (mark: number, list: Declaration[]) => (name: string, value: Loose) => {
    const index = list.findIndex((d) => d.name === name);
    tape.expect(mark, "the next effect");
    tape.expect(index, name);
    tape.expectValue(list[index].type, value, name);
    return 0;
  };
  const effects = {
    shared: (name: string) => shared[name],
    emit: effect(emitted, schema.events),
    spawn: effect(spawned, schema.kinds),
    teleport: () => tape.expect(teleported, "the next effect"),
  };
  const calls = tape.next();
  for (let i = 0; i < calls; i++) {
    const step: Loose = { tick: tape.next(), now: tape.next(), dt: tape.next(), entity: tape.next(), ...effects };
    for (const k of schema.kinds) {
      if (k.mode === "shared" && i % sharedEvery === 0) shared[k.name] = tape.read(k.type);
    }
    const entity = tape.read(kind.type);
    tape.expect(Number(run(step, entity)), "the result");
    tape.expectValue(kind.type, entity, kind.name);
  }
  return calls;
}
