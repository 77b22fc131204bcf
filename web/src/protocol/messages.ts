import type { IntentSequence, MessageSequence, NetworkTime } from "../clock/domains.ts";
import type { Game, Payload } from "../game/game.ts";
import type { Loose } from "../loose.ts";
import { Outbox } from "../order/outbox.ts";
import type { Init } from "../wire/codec.ts";
import type { Message, MessageAck } from "../wire/messages.ts";
import { splitTime } from "../wire/time.ts";
import { MalformedError } from "../wire/wire.ts";

/** The most bytes in one packed event, message, request or reply. */
const maxPayload = 64 << 10;
/** How far in the future a message's stamp may lie. */
export const maxStampAhead = 1000;

/** Packs an event or message, or throws a RangeError that names what cannot travel. */
export function pack({ name, codec }: Payload, value: unknown): Uint8Array {
  const bytes = codec.marshal(value);
  if (bytes.length > maxPayload) {
    throw new RangeError(`"${name}" has ${bytes.length} bytes, and its bound is ${maxPayload}`);
  }
  return bytes;
}

// An intent takes both channels: the datagram is not held up by an earlier loss, and the reliable copy makes sure of it.
export const takesDatagram = ({ mode }: Payload): boolean => mode === "unreliable" || mode === "intent";
export const takesStream = ({ mode }: Payload): boolean => mode !== "unreliable";

/** Checks a message against the schema, and returns its declaration and its value. A failed request has no value. */
export function unpack(game: Game, message: Message): { payload: Payload; value: Loose } {
  const { type, requestId, messageSequence, intentSequence } = message;
  const payload = game.messages.at(type);
  if (!payload) throw new MalformedError(`message type ${type}, and the game has ${game.messages.length}`);
  const { name, mode, stamped } = payload;
  const codec = requestId ? payload.replyCodec : payload.codec;
  const wellNumbered = takesDatagram(payload) ? intentSequence > 0 : intentSequence === 0 && messageSequence > 0;
  if (!codec || !wellNumbered) {
    throw new MalformedError(`message "${name}" is not numbered as its mode, ${mode}, requires`);
  }
  if (stamped && !message.stamp) throw new MalformedError(`message "${name}" lacks its stamp`);
  if (message.payload.length > maxPayload) {
    throw new MalformedError(`message "${name}" has ${message.payload.length} bytes, and the limit is ${maxPayload}`);
  }
  return { payload, value: requestId && message.error ? undefined : codec.unmarshal(message.payload) };
}

/** The client's numbering of one session's messages. */
export class MessageChannel {
  /** The reliable messages that were sent and are not acknowledged. */
  readonly outbox = new Outbox();
  /** The newest sequence of an unreliable message or intent that was sent. */
  #sentIntent = 0;
  /** The newest such sequence that was received, for each type of message. */
  #receivedByType: number[] = [];
  #delivered: MessageSequence;
  #owesAck = false;

  constructor(delivered = 0 as MessageSequence) {
    this.#delivered = delivered;
  }

  /** The newest reliable message that has reached the game. */
  get delivered(): MessageSequence {
    return this.#delivered;
  }

  /** Makes a message. The outbox gives a reliable one its sequence. */
  compose(payload: Payload, bytes: Uint8Array, stamp: NetworkTime | undefined): Init<Message> {
    const message: Init<Message> = { type: payload.index, payload: bytes };
    if (payload.stamped) {
      const [networkTimeMs, networkTimeNs] = splitTime(stamp!);
      message.stamp = { networkTimeMs, networkTimeNs };
    }
    if (takesDatagram(payload)) {
      this.#sentIntent += 1;
      message.intentSequence = this.#sentIntent as IntentSequence;
    }
    return message;
  }

  /** Makes sure that later intents are numbered after one that the session has used. */
  skipIntentsTo(sequence: IntentSequence): void {
    this.#sentIntent = Math.max(this.#sentIntent, sequence);
  }

  /** Notes a message that has arrived. It returns false for an unreliable one or an intent that has been overtaken. */
  takeIfNewest({ intentSequence, type }: Message): boolean {
    if (!intentSequence) return true;
    if (intentSequence <= (this.#receivedByType[type] ?? 0)) return false;
    this.#receivedByType[type] = intentSequence;
    return true;
  }

  /** Notes that a reliable message has reached the game. */
  markDelivered(sequence: MessageSequence): void {
    this.#delivered = sequence;
    this.#owesAck = true;
  }

  /** Has the last acknowledgement sent again. */
  oweAck(): void {
    this.#owesAck = true;
  }

  /** Returns the acknowledgement to send, if one is owed. */
  takeAck(): MessageAck | undefined {
    if (!this.#owesAck) return undefined;
    this.#owesAck = false;
    return { deliveredMessageSequence: this.#delivered };
  }
}

/** Refuses to send a message that must arrive with a stamp that its receiver would not believe. */
export function checkStamp(payload: Payload, ahead: number): void {
  if (payload.stamped && takesStream(payload) && ahead > maxStampAhead) {
    throw new RangeError(`the stamp of "${payload.name}" is ${ahead} ms ahead, and the limit is ${maxStampAhead} ms`);
  }
}
