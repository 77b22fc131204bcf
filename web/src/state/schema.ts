import { invalidField } from "./faults.ts";
import { EXACT, type Form, MEMBER_EXACT, MEMBER_VIEWED, VIEWED } from "./layout.ts";
import { MAX_FIELDS, type Type, validate } from "./type.ts";

/** A named struct. */
export interface Declaration {
  name: string;
  mode?: "shared" | "moving" | "reliable" | "unreliable" | "intent" | "request";
  type: Type;
  /** The reply of a request. */
  reply?: Type;
  /** The kind that an input steps. */
  kind?: string;
  /** Marks a message that carries a time. */
  stamped?: boolean;
  /** Marks a kind that the world step covers. */
  member?: boolean;
}

/** The forms in which a kind travels: to every viewer, and to an entity's owner. */
export function formsOf({ member, mode }: Declaration): { viewed: Form; exact: Form } {
  if (member) return { viewed: MEMBER_VIEWED, exact: MEMBER_EXACT };
  // Steps read a shared state, so every client needs every bit.
  return { viewed: mode === "shared" ? EXACT : VIEWED, exact: EXACT };
}

/** Everything that a game declares. The wire refers to a declaration by its index. */
export interface Schema {
  game: string;
  kinds: Declaration[];
  inputs: Declaration[];
  events: Declaration[];
  messages: Declaration[];
  /** The join data, the zones' parameters and the listing, of those that the game has. */
  data: Declaration[];
  /** Only their names count. */
  queues: Declaration[];
}

/** Reads and checks a peer's schema, or throws. */
export function parseSchema(text: string): Schema {
  const schema: Schema = JSON.parse(text);
  let fields = 0;
  for (const list of ["kinds", "inputs", "events", "messages", "data", "queues"] as const) {
    schema[list] ??= [];
    for (const d of schema[list]) {
      fields += validate(d.type, d.name);
      if (d.mode === "request" || d.reply) validate(d.reply, d.name);
      if (list === "inputs" && !schema.kinds.some(({ name }) => name === d.kind)) {
        throw invalidField(d.name, `steps the unknown kind "${d.kind}"`);
      }
    }
  }
  if (fields > 16 * MAX_FIELDS) throw new Error(`it has ${fields} fields, and the limit is ${16 * MAX_FIELDS}`);
  return schema;
}
