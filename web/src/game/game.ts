import { Codec } from "../state/codec.ts";
import { EXACT, INPUT, Layout, RELAYED } from "../state/layout.ts";
import { type Declaration, formsOf, parseSchema } from "../state/schema.ts";
import { type Snap, snapOf } from "../state/snap.ts";
import type { Type } from "../state/type.ts";

interface Declared {
  readonly name: string;
  /** Its place in the schema's list, by which the wire refers to it. */
  readonly index: number;
}

/** A type of entity, or a shared state. */
export interface Kind extends Declared {
  readonly mode: Declaration["mode"];
  readonly type: Type;
  /** What every player is sent. */
  readonly viewed: Layout;
  /** What the owner is sent. Both layouts put a field in the same slot, so this one can load a record of either. */
  readonly exact: Layout;
  /** Is `exact` with no grid, and so holds whatever Go's struct does in the middle of a tick. */
  readonly whole: Layout;
  /** The world step covers it. */
  readonly member: boolean;
  /** Rounds an entity after a step, to what Go's struct would hold. */
  readonly settle: Snap;
  /** Does so at the end of a world step's tick, and rounds it to a member's grid too. */
  readonly snap: Snap;
}

/** A type of input. */
export interface Input extends Declared {
  /** The kind of entity that it steers. */
  readonly kind: Kind;
  readonly layout: Layout;
  /** What other players get of it, if it steers a member of the world step. */
  readonly relayed: Layout;
}

/** A type of event, message, request or listing. */
export interface Payload extends Declared {
  readonly mode: Declaration["mode"];
  readonly stamped: boolean;
  /** All that the schema says of it, as JSON. */
  readonly declaration: string;
  readonly codec: Codec;
  /** Only a request has one. */
  readonly replyCodec: Codec | undefined;
}

/** A game's declarations, built from the server's schema. Its methods find one by name, or throw. */
export class Game {
  /** The text that the server sent. */
  readonly schema: string;
  readonly kinds: readonly Kind[];
  /** The kinds and shared states that the world step covers. */
  readonly members: readonly Kind[];
  readonly inputs: readonly Input[];
  readonly events: readonly Payload[];
  readonly messages: readonly Payload[];
  /** What a listed room says of itself, if the game lists any. */
  readonly listing: Payload | undefined;
  #name: string;
  #inputsJson: string;

  /** Throws if the schema is not valid. */
  constructor(schema: string) {
    const declared = parseSchema(schema);
    this.schema = schema;
    this.#name = declared.game;
    this.#inputsJson = JSON.stringify(declared.inputs);
    this.kinds = declared.kinds.map(kindOf);
    this.members = this.kinds.filter((kind) => kind.member);
    this.inputs = declared.inputs.map(({ name, kind, type }, index) => ({
      name,
      index,
      kind: this.kinds.find((candidate) => candidate.name === kind)!,
      layout: new Layout(type, name, INPUT),
      relayed: new Layout(type, name, RELAYED),
    }));
    this.events = declared.events.map(payloadOf);
    this.messages = declared.messages.map(payloadOf);
    this.listing = declared.data.map(payloadOf).find(({ name }) => name === "listing");
  }

  /** Whether what was set for this game's inputs holds for another's. */
  hasSameInputs(other: Game): boolean {
    return this.#inputsJson === other.#inputsJson;
  }

  kind(name: string): Kind {
    return this.#find("kind", name, this.kinds, (kind) => kind.mode !== "shared");
  }

  movingKind(name: string): Kind {
    return this.#find("moving kind", name, this.kinds, (kind) => kind.mode === "moving");
  }

  shared(name: string): Kind {
    return this.#find("shared state", name, this.kinds, (kind) => kind.mode === "shared");
  }

  input(name: string): Input {
    return this.#find("input", name, this.inputs);
  }

  event(name: string): Payload {
    return this.#find("event", name, this.events);
  }

  message(name: string): Payload {
    return this.#find("message", name, this.messages, (payload) => payload.mode !== "request");
  }

  request(name: string): Payload {
    return this.#find("request", name, this.messages, (payload) => payload.mode === "request");
  }

  #find<T extends Declared>(noun: string, name: string, list: readonly T[], fits = (_: T) => true): T {
    for (const declared of list) {
      if (declared.name === name && fits(declared)) return declared;
    }
    const names = list.filter(fits).map((declared) => `"${declared.name}"`);
    throw new Error(`the game "${this.#name}" has no ${noun} "${name}": it has ${names.join(", ") || "none"}`);
  }
}

function kindOf(declared: Declaration, index: number): Kind {
  const { name, mode, type, member = false } = declared;
  const forms = formsOf(declared);
  const exact = new Layout(type, name, forms.exact);
  return {
    name,
    index,
    mode,
    type,
    member,
    viewed: new Layout(type, name, forms.viewed),
    exact,
    whole: member ? new Layout(type, name, EXACT) : exact,
    settle: snapOf(type, "whole"),
    snap: snapOf(type, "gridded"),
  };
}

function payloadOf(declared: Declaration, index: number): Payload {
  const { name, mode, type, reply, stamped = false } = declared;
  const declaration = JSON.stringify(declared);
  return {
    name,
    index,
    mode,
    stamped,
    declaration,
    codec: new Codec(type, name),
    replyCodec: reply && new Codec(reply, name),
  };
}
