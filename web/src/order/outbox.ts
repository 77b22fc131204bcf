import type { MessageSequence } from "../clock/domains.ts";
import type { Init } from "../wire/codec.ts";
import type { Message } from "../wire/messages.ts";
import { MalformedError } from "../wire/wire.ts";

/** These bound the reliable messages that one end has sent and not had acknowledged. */
export const MAX_OUTBOX = 1024;
export const MAX_OUTBOX_BYTES = 4 << 20;

/** Numbers reliable messages and keeps them until they are acknowledged, so that a new connection can repeat them. */
export class Outbox {
  #newest = 0 as MessageSequence;
  /** Their sequences are consecutive, and end at the newest. */
  #kept: Init<Message>[] = [];
  #keptBytes = 0;
  /** How many of them, from the oldest, have gone out on this connection. */
  #sent = 0;

  /** The sequence of the newest message. */
  get newest(): MessageSequence {
    return this.#newest;
  }

  /** The messages that have not been acknowledged, oldest first. */
  get kept(): readonly Init<Message>[] {
    return this.#kept;
  }

  /** Whether there is room for a message with a payload of this size. */
  fits(size: number): boolean {
    return this.#kept.length < MAX_OUTBOX && this.#keptBytes + size <= MAX_OUTBOX_BYTES;
  }

  /** Numbers a message and keeps it. Whether it fits is for the caller to ask. */
  add(message: Init<Message>): void {
    this.#newest = (this.#newest + 1) as MessageSequence;
    this.#kept.push({ ...message, messageSequence: this.#newest });
    this.#keptBytes += message.payload!.length;
  }

  /** Takes the oldest message that has not gone out on this connection. */
  next(): Init<Message> | undefined {
    const message = this.#kept.at(this.#sent);
    if (message) this.#sent += 1;
    return message;
  }

  /** Makes every kept message go out again, for a new connection. */
  rewind(): void {
    this.#sent = 0;
  }

  /** Forgets the messages up to a sequence. */
  acknowledge(sequence: number): void {
    if (sequence > this.#newest) {
      throw new MalformedError(`acknowledges message ${sequence}, and the newest sent is ${this.#newest}`);
    }
    const count = Math.max(0, this.#kept.length - (this.#newest - sequence));
    for (const { payload } of this.#kept.splice(0, count)) this.#keptBytes -= payload!.length;
    this.#sent = Math.max(0, this.#sent - count);
  }

  /** Like `acknowledge`, but the sequence may be past the newest: after a reload, only the server knows the count. */
  skipTo(sequence: number): void {
    this.acknowledge(Math.min(sequence, this.#newest));
    this.#newest = Math.max(this.#newest, sequence) as MessageSequence;
  }
}
