// Replays what Go's internal/tests/randomsteps recorded. It runs in Node and in a page.
import type { Loose } from "../src/loose.ts";
import type { Declaration, Schema } from "../src/state/schema.ts";
import { marks, type Steps, Tape } from "./random-tape.ts";
import { replayWorld } from "./random-world.ts";

const sharedEvery = 100;

/** Returns how many calls of each function did as Go's, and throws at the first that does not. */
export function replay(schema: Schema, recording: ArrayBuffer, steps: Steps): Record<string, number> {
  const tape = new Tape(recording);
  const counts: Record<string, number> = {};
  for (const input of schema.inputs) {
    const kind = schema.kinds.find(({ name }) => name === input.kind)!;
    if (kind.member) continue;
    counts[input.name] = replayCalls(schema, tape, kind, (step, entity) => {
      steps.inputs[input.name](step, entity, tape.read(input.type));
      return true;
    });
  }
  for (const kind of schema.kinds.filter(({ mode, member }) => mode === "moving" && !member)) {
    counts[kind.name] = replayCalls(schema, tape, kind, steps.motions[kind.name]);
  }
  if (schema.kinds.some(({ member }) => member)) counts["world step"] = replayWorld(schema, tape, steps);
  return counts;
}

function replayCalls(schema: Schema, tape: Tape, kind: Declaration, run: (step: Loose, entity: Loose) => boolean) {
  const shared: Loose = {};
  const effects = {
    shared: (name: string) => shared[name],
    emit: (name: string, value: Loose) => tape.expectEffect(marks.emitted, schema.events, name, value),
    spawn: (name: string, value: Loose) => {
      tape.expectEffect(marks.spawned, schema.kinds, name, value);
      return tape.next();
    },
    teleport: () => tape.expect(marks.teleported, "the next effect"),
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
