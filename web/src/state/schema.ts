import { malformed } from "./bits.ts";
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
}

/** Everything that a game declares. The wire refers to a declaration by its index. */
export interface Schema {
  game: string;
  kinds: Declaration[];
  inputs: Declaration[];
  events: Declaration[];
  messages: Declaration[];
}

/** Reads and checks a peer's schema, or throws a MalformedError. */
export function parseSchema(text: string): Schema {
  try {
    const schema: Schema = JSON.parse(text);
    let fields = 0;
    for (const list of ["kinds", "inputs", "events", "messages"] as const) {
      schema[list] ??= [];
      for (const d of schema[list]) {
        fields += validate(d.type, d.name);
        if (d.mode === "request" || d.reply) validate(d.reply, d.name);
        if (list === "inputs" && index(schema.kinds, d.kind) < 0) throw new Error(`${d.name} steps an unknown kind`);
      }
    }
    if (fields > 16 * MAX_FIELDS) throw new Error("too many fields");
    return schema;
  } catch (error) {
    return malformed(`schema: ${(error as Error).message}`);
  }
}

/** The place of a name in a list, or -1. */
export const index = (list: Declaration[], name?: string): number => list.findIndex((d) => d.name === name);
