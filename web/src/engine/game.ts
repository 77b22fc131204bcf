import { Codec } from "../state/codec.ts";
import { EXACT, INPUT, Layout, VIEWED } from "../state/layout.ts";
import { type Declaration, parseSchema } from "../state/schema.ts";

/** The most bytes in one packed event, message, request or reply. */
export const maxPayload = 64 << 10;

interface Declared {
  name: string;
  index: number;
}

/** A type of entity, or a shared state. */
export interface Kind extends Declared {
  mode: Declaration["mode"];
  viewed: Layout;
  exact: Layout;
}

export interface Input extends Declared {
  steps: Kind;
  layout: Layout;
}

/** A type of event or message. */
export interface Payload extends Declared {
  mode: Declaration["mode"];
  stamped: boolean | undefined;
  codec: Codec;
  replyCodec: Codec | undefined;
}

export type Game = ReturnType<typeof gameOf>;

/** Builds a game from a server's schema. Its functions find a declaration by name, or throw. */
export function gameOf(schema: string) {
  const s = parseSchema(schema);
  const payload = ({ name, mode, type, reply, stamped }: Declaration, index: number): Payload => ({
    name,
    mode,
    index,
    stamped,
    codec: new Codec(type, name),
    replyCodec: reply && new Codec(reply, name),
  });
  const kinds = s.kinds.map(
    ({ name, mode, type }, index): Kind => ({
      name,
      mode,
      index,
      viewed: new Layout(type, name, VIEWED),
      exact: new Layout(type, name, EXACT),
    }),
  );
  const inputs = s.inputs.map(
    ({ name, kind, type }, index): Input => ({
      name,
      index,
      steps: kinds.find(({ name }) => name === kind)!,
      layout: new Layout(type, name, INPUT),
    }),
  );
  const events = s.events.map(payload);
  const messages = s.messages.map(payload);

  const finder =
    <T extends Declared>(noun: string, list: T[], fits = (_: T) => true) =>
    (name: string): T => {
      const found = list.find((d) => d.name === name && fits(d));
      if (found) return found;
      const names = list.filter(fits).map((d) => `"${d.name}"`);
      throw new Error(`the game "${s.game}" has no ${noun} "${name}": it has ${names.join(", ") || "none"}`);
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
  const bytes = codec.marshal(value);
  if (bytes.length > maxPayload)
    throw new RangeError(`"${name}" has ${bytes.length} bytes, and its bound is ${maxPayload}`);
  return bytes;
}
