import { fromBinaryString } from "../bytes.ts";
import type { AnyGame, Game, Motion, Move, Name, Part, Step } from "../game/types.ts";
import type { Loose } from "../loose.ts";
import { Reader } from "../state/bits.ts";
import { Codec } from "../state/codec.ts";
import { checkFields } from "../state/fields.ts";
import { type Form, INPUT, Layout } from "../state/layout.ts";
import { load, readDelta } from "../state/record.ts";
import { type Declaration, formsOf, parseSchema, type Schema } from "../state/schema.ts";
import { compare } from "./compare.ts";

/** The functions to check. Recorded calls of any others are passed over. */
export interface ReplayOptions<G extends Game = AnyGame> {
  /** Step functions, by the name of their input. */
  inputs?: { [N in Name<G, "inputs">]?: Move<G, Part<G["inputs"][N], "entity">, Part<G["inputs"][N], "input">> };
  /** Motions, by the name of their kind. */
  motions?: { [N in Name<G, "kinds">]?: Motion<G, G["kinds"][N]> };
  /** How far a float may be from Go's; above 1, as a share of its size. The default is 1e-6. */
  tolerance?: number;
}

/** What Go's `Steps.JSON` holds. Structs are packed as on the wire, in base64. */
interface Recording {
  schema: string;
  shared: (Packed[] | null)[];
  calls: Call[];
}

interface Packed {
  name: string;
  value: string | null;
}

interface Call extends Pick<Step, "tick" | "now" | "dt" | "entity"> {
  input?: string;
  kind: string;
  shared: number;
  before: string;
  applied?: string;
  after: string;
  ended?: boolean;
  teleported?: boolean;
  events?: Packed[];
  spawns?: Packed[];
  spawnIds?: number[];
}

/**
 * Replays the calls that netsim's `World.RecordSteps` recorded, given as JSON text or parsed, and returns how many it
 * checked. It throws at the first call that does not do what Go's did, naming the call and the field; and also for a
 * function of which no call was recorded, since nothing would be checked.
 */
export function replaySteps<G extends Game = AnyGame>(json: string | object, options: ReplayOptions<G>): number {
  const { inputs = {}, motions = {}, tolerance = 1e-6 } = options as ReplayOptions;
  const recording: Recording = typeof json === "string" ? JSON.parse(json.trimStart()) : json;
  if (!Array.isArray(recording?.calls)) throw new Error("not a recording of steps: give the text of Steps.JSON");
  const schema = parseSchema(recording.schema);
  const label = (input: string | undefined, kind?: string) => (input ? `input "${input}"` : `motion "${kind}"`);
  const functions = new Map<string, Loose>([
    ...Object.entries(inputs).map(([name, move]) => [label(name), move] as const),
    ...Object.entries(motions).map(([name, motion]) => [label(undefined, name), motion] as const),
  ]);
  const names = recording.calls.map((call) => label(call.input, call.kind));
  if (!functions.size) throw new Error("nothing to check: give inputs or motions");
  for (const name of functions.keys()) {
    if (!names.includes(name)) {
      throw new Error(`no call of ${name} was recorded; the recording has ${[...new Set(names)].join(", ") || "none"}`);
    }
  }
  recording.calls.forEach((call, i) => {
    if (!functions.has(names[i])) return;
    const given: Record<string, unknown> = {};
    try {
      replay(schema, call, recording.shared[call.shared] ?? [], functions.get(names[i]), tolerance, given);
    } catch (cause) {
      const where = `step vector ${i}, ${names[i]}, entity ${call.entity}, tick ${call.tick}`;
      const values = JSON.stringify(given, (_, v) => (v instanceof Map ? Object.fromEntries(v) : v));
      throw new Error(`${where}: ${(cause as Error).message}\ngiven ${values}`, { cause });
    }
  });
  return names.filter((name) => functions.has(name)).length;
}

/** Throws if a call differs. It notes in `given` what the function started from. */
function replay(schema: Schema, call: Call, shared: Packed[], f: Loose, tolerance: number, given: Loose) {
  const { tick, now, dt } = call;
  const kind = named(schema.kinds, call.kind);
  const entity = unpackEntity(kind, call.before);
  const input = call.input && unpack(named(schema.inputs, call.input), INPUT, call.applied);
  Object.assign(given, structuredClone({ now, dt, entity, input }));

  const did = { events: [] as Packed[], spawns: [] as Packed[], teleported: false };
  const step: Pick<Step, "tick" | "now" | "dt" | "entity" | "shared" | "emit" | "spawn" | "teleport"> = {
    tick,
    now,
    dt,
    entity: call.entity,
    shared: (name) => {
      const declared = named(schema.kinds, name);
      return unpack(declared, formsOf(declared).viewed, named(shared, name).value);
    },
    emit: (name, value) => did.events.push({ name, value: structuredClone(value) }),
    spawn: (name, value) => {
      did.spawns.push({ name, value: structuredClone(value) });
      return call.spawnIds?.[did.spawns.length - 1] ?? 0;
    },
    teleport: () => {
      did.teleported = true;
    },
  };
  const alive = f(step, entity, input);
  checkFields(kind, entity);

  const fail = (fault?: string) => {
    if (fault) throw new Error(fault);
  };
  const same = (what: string, got: unknown, want: unknown) =>
    fail(compare({ kind: "string" }, got, want, what, tolerance));
  fail(compare(kind.type, entity, unpackEntity(kind, call.after), kind.name, tolerance));
  if (!call.input) same("the result", !!alive, !call.ended);
  same("teleported", did.teleported, !!call.teleported);
  for (const group of ["events", "spawns"] as const) {
    const want = call[group] ?? [];
    same(`the list of ${group}`, did[group].map((e) => e.name).join(), want.map((e) => e.name).join());
    want.forEach(({ name, value }, i) => {
      const event = group === "events";
      const d = named(event ? schema.events : schema.kinds, name);
      const wanted = event ? new Codec(d.type, d.name).unmarshal(bytesOf(value)) : unpackEntity(d, value);
      fail(compare(d.type, did[group][i].value, wanted, `${group}[${i}]: ${name}`, tolerance, event));
    });
  }
}

function named<T extends { name: string }>(list: T[], name: string): T {
  const found = list.find((item) => item.name === name);
  if (!found) throw new Error(`the game does not declare "${name}"`);
  return found;
}

const bytesOf = (base64?: string | null) => fromBinaryString(atob(base64 ?? ""));

const unpackEntity = (d: Declaration, base64: string | null): Loose => unpack(d, formsOf(d).exact, base64);

function unpack(d: Declaration, form: Form, base64?: string | null): Loose {
  const layout = new Layout(d.type, d.name, form);
  // A recording holds each slice or map whole, as an input does.
  for (const f of layout.leaves) f.patched = false;
  const record = layout.newRecord();
  readDelta(layout, new Reader(bytesOf(base64)), record);
  return load(layout, record);
}
