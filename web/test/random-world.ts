// Replays the ticks of a world step that Go's internal/tests/randomsteps recorded.
import type { Step } from "../src/game/types.ts";
import type { Loose } from "../src/loose.ts";
import type { Declaration, Schema } from "../src/state/schema.ts";
import type { Type } from "../src/state/type.ts";
import { Mismatch, marks, type Steps, type Tape } from "./random-tape.ts";

interface Member {
  value: Loose;
  /** What steers it, if anything does. */
  input?: Declaration;
  applied?: Loose;
}

/** Returns how many ticks finished as Go's did, and throws at the first that differs. */
export function replayWorld(schema: Schema, tape: Tape, steps: Steps): number {
  const world = new World(schema, tape, steps);
  const ticks = tape.next();
  let finished = 0;
  while (finished < ticks) finished += Number(world.tick());
  return finished;
}

class World {
  #schema: Schema;
  #tape: Tape;
  #steps: Steps;
  #shared: Record<string, Loose> = {};
  /** By the name of their kind, and then by ID, oldest first. */
  #members = new Map<string, Map<number, Member>>();

  constructor(schema: Schema, tape: Tape, steps: Steps) {
    this.#schema = schema;
    this.#tape = tape;
    this.#steps = steps;
  }

  /** Returns false if the tick threw, as Go's panicked. */
  tick(): boolean {
    const tape = this.#tape;
    const step = this.#newStep(tape.next(), tape.next(), tape.next());
    if (tape.next() === 1) this.#populate();
    for (const members of this.#members.values()) {
      for (const member of members.values()) member.applied = member.input && tape.read(member.input.type);
    }
    try {
      this.#stepMembers(step);
      this.#steps.world(step);
    } catch (error) {
      if (error instanceof Mismatch || tape.next() !== marks.panicked) throw error;
      return false;
    }
    tape.expect(marks.finished, "the next effect");
    for (const { name, mode, type, member } of this.#schema.kinds) {
      if (member && mode === "shared") tape.expectValue(type, this.#shared[name], name);
      for (const { value } of this.#members.get(name)?.values() ?? []) tape.expectValue(type, value, name);
    }
    return true;
  }

  #populate(): void {
    const tape = this.#tape;
    for (const { name, mode, type, member } of this.#schema.kinds) {
      if (mode === "shared") {
        this.#shared[name] = tape.read(type);
      } else if (member) {
        const read = () => [tape.next(), { input: this.#schema.inputs[tape.next()], value: tape.read(type) }] as const;
        this.#members.set(name, new Map(Array.from({ length: tape.next() }, read)));
      }
    }
  }

  #stepMembers(step: Step): void {
    for (const kind of this.#members.keys()) {
      for (const [entity, value] of step.all(kind)) {
        const { input, applied } = this.#find(kind, entity)!;
        if (input) this.#steps.inputs[input.name]?.({ ...step, entity }, value, copyOf(applied));
        else if (this.#steps.motions[kind]?.({ ...step, entity }, value) === false) step.despawn(kind, entity);
      }
    }
  }

  #find(kind: string, id: number): Member | undefined {
    return this.#members.get(kind)!.get(id);
  }

  *#all(kind: string): Iterable<[number, Loose]> {
    for (const id of [...this.#members.get(kind)!.keys()]) {
      const member = this.#find(kind, id);
      if (member) yield [id, member.value];
    }
  }

  #newStep(tick: number, now: number, dt: number): Step {
    const tape = this.#tape;
    const { kinds, events, inputs } = this.#schema;
    const about = (mark: number, id: number) => {
      tape.expect(mark, "the next effect");
      tape.expect(id, "the effect's entity");
    };
    return {
      tick,
      now,
      dt,
      entity: 0,
      shared: (name) => this.#shared[name],
      sharedMember: (name) => this.#shared[name],
      all: (kind) => this.#all(kind),
      get: (kind, id) => this.#find(kind, id)?.value,
      count: (kind) => this.#members.get(kind)!.size,
      input: (name, id) => {
        const input = inputs.find((d) => d.name === name)!;
        const member = this.#find(input.kind!, id);
        return member?.input === input ? copyOf(member.applied) : zeroOf(input.type);
      },
      emit: (name, value) => tape.expectEffect(marks.emitted, events, name, value),
      emitAbout: (id, name, value) => {
        about(marks.emittedAbout, id);
        tape.expectEffect(marks.emitted, events, name, value);
      },
      spawn: (kind, value) => {
        tape.expectEffect(marks.spawned, kinds, kind, value);
        const id = tape.next();
        this.#members.get(kind)?.set(id, { value });
        return id;
      },
      despawn: (kind, id) => {
        about(marks.despawned, id);
        this.#members.get(kind)!.delete(id);
      },
      teleport: () => tape.expect(marks.teleported, "the next effect"),
      teleportEntity: (_, id) => about(marks.teleportedEntity, id),
    };
  }
}

/** Most inputs are flat, and structuredClone would take most of the test's time. */
function copyOf(input: Loose): Loose {
  return Object.values(input).some((field) => typeof field === "object") ? structuredClone(input) : { ...input };
}

function zeroOf(t: Type): Loose {
  if (t.kind === "struct") return Object.fromEntries((t.fields ?? []).map((field) => [field.name, zeroOf(field)]));
  if (t.key) return new Map();
  if (t.elem) return Array.from({ length: t.kind === "array" ? t.len! : 0 }, () => zeroOf(t.elem!));
  if (t.kind === "string") return "";
  return t.kind === "bool" ? false : 0;
}
