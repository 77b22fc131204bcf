import { Codec } from "../state/codec.ts";
import { EXACT, INPUT, Layout, VIEWED } from "../state/layout.ts";
import { type Declaration, index, parseSchema } from "../state/schema.ts";

/** The most bytes in one packed event, message, request or reply. */
export const maxPayload = 64 << 10;

interface Declared extends Declaration {
  index: number;
}

/** A type of entity, or a shared state. */
export interface Kind extends Declared {
  viewed: Layout;
  exact: Layout;
}

export interface Input extends Declared {
  steps: Kind;
  layout: Layout;
}

/** A type of event or message. */
export interface Payload extends Declared {
  codec: Codec;
  replyCodec: Codec | undefined;
}

export type Game = ReturnType<typeof gameOf>;

/** Builds a game from a server's schema. Its functions find a declaration by name, or throw. */
export function gameOf(schema: string) {
  const s = parseSchema(schema);
  const payload = (d: Declaration, index: number): Payload => ({
    ...d,
    index,
    codec: new Codec(d.type),
    replyCodec: d.reply && new Codec(d.reply),
  });
  const kinds = s.kinds.map(
    (d, index): Kind => ({ ...d, index, viewed: new Layout(d.type, VIEWED), exact: new Layout(d.type, EXACT) }),
  );
  const inputs = s.inputs.map(
    (d, i): Input => ({ ...d, index: i, steps: kinds[index(s.kinds, d.kind)], layout: new Layout(d.type, INPUT) }),
  );
  const events = s.events.map(payload);
  const messages = s.messages.map(payload);

  const finder = <T extends Declared>(noun: string, list: T[], fits = (_: T) => true) => {
    const byName = new Map(list.filter(fits).map((d) => [d.name, d]));
    return (name: string): T => {
      const found = byName.get(name);
      if (found) return found;
      const names = [...byName.keys()].map((known) => `"${known}"`).join(", ");
      throw new Error(`the game "${s.game}" has no ${noun} "${name}": it has ${names || "none"}`);
    };
  };
  return {
    schema,
    kinds,
    inputs,
    events,
    messages,
    kind: finder("kind", kinds, (d) => d.mode !== "shared"),
    moving: finder("moving kind", kinds, (d) => d.mode === "moving"),
    shared: finder("shared state", kinds, (d) => d.mode === "shared"),
    input: finder("input", inputs),
    event: finder("event", events),
    message: finder("message", messages, (d) => d.mode !== "request"),
    request: finder("request", messages, (d) => d.mode === "request"),
  };
}

/** Packs a value, or throws a RangeError that names what cannot travel. */
export function pack({ name, codec }: Payload, value: unknown): Uint8Array {
  try {
    const bytes = codec.marshal(value);
    if (bytes.length > maxPayload) throw new Error(`it packs to ${bytes.length} bytes, and the limit is ${maxPayload}`);
    return bytes;
  } catch (error) {
    throw new RangeError(`"${name}": ${(error as Error).message}`);
  }
}
