import type { IntentSequence, MessageSequence, NetworkTime } from "../clock/domains.ts";
import type { Loose } from "../loose.ts";
import { Outbox } from "../order/outbox.ts";
import type { Init } from "../wire/codec.ts";
import type { Message } from "../wire/messages.ts";
import { splitTime } from "../wire/time.ts";
import type { Payload } from "./game.ts";

/** Is given a request's outcome, once. */
export interface Asker {
  resolve(reply: Loose): void;
  reject(error: Error): void;
}

/** Says whether a message travels as a datagram. An intent takes the stream too, which makes sure of it. */
export const sequenced = ({ mode }: Payload): boolean => mode === "unreliable" || mode === "intent";

/** The client's half of one session's messages. */
export class Mail {
  readonly outbox = new Outbox();
  /** By rising ID. */
  readonly requests = new Map<number, Asker>();
  lastIntent = 0;

  /** Reliable messages up to here are delivered or in the queue of calls. */
  received = 0 as MessageSequence;
  delivered = 0 as MessageSequence;
  owesAck = false;
  #newestByType: number[] = [];

  /** Numbers a message. */
  compose(p: Payload, payload: Uint8Array, stamp: NetworkTime | undefined): Init<Message> {
    const message: Init<Message> = { type: p.index, payload };
    if (p.stamped) {
      const [networkTimeMs, networkTimeNs] = splitTime(stamp!);
      message.stamp = { networkTimeMs, networkTimeNs };
    }
    if (sequenced(p)) message.intentSequence = ++this.lastIntent as IntentSequence;
    return message;
  }

  /** Whether a newer message of the same type has been seen. If not, it notes this one. */
  overtaken({ intentSequence, type }: Message): boolean {
    if (!intentSequence) return false;
    if (intentSequence <= this.#newestByType[type]) return true;
    this.#newestByType[type] = intentSequence;
    return false;
  }
}
