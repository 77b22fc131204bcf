import type { MessageSequence } from "../clock/domains.ts";
import { MalformedError } from "../wire/wire.ts";

/** These bound the reliable messages that one end has sent and not had acknowledged. */
export const MAX_OUTBOX = 1024;
export const MAX_OUTBOX_BYTES = 4 << 20;

/** Numbers reliable messages and keeps them until they are acknowledged, so that a new connection can repeat them. */
export class Outbox<T> {
  newest = 0 as MessageSequence;
  /** Their sequences are consecutive, and end at the newest. */
  #kept: [value: T, size: number][] = [];
  #bytes = 0;
  /** How many at the back have not gone out on this connection. */
  #unsent = 0;

  /** Whether there is room for a message of this size. */
  fits(size: number): boolean {
    return this.#kept.length < MAX_OUTBOX && this.#bytes + size <= MAX_OUTBOX_BYTES;
  }

  /** Keeps a message that fits, whose sequence is one more than the newest was. */
  add(value: T, size: number) {
    this.newest++;
    this.#kept.push([value, size]);
    this.#bytes += size;
    this.#unsent++;
  }

  /** The oldest message that has not gone out on this connection. */
  next(): T | undefined {
    return this.#unsent ? this.#kept.at(-this.#unsent--)![0] : undefined;
  }

  /** Makes everything kept go out again. */
  rewind() {
    this.#unsent = this.#kept.length;
  }

  /** Forgets the messages up to a sequence. */
  acknowledge(sequence: number) {
    if (sequence > this.newest) {
      throw new MalformedError(`acknowledges message ${sequence}, and the newest sent is ${this.newest}`);
    }
    while (this.forgotten() < sequence) this.#bytes -= this.#kept.shift()![1];
    this.#unsent = Math.min(this.#unsent, this.#kept.length);
  }

  /** The newest sequence that is no longer kept. */
  forgotten(): MessageSequence {
    return (this.newest - this.#kept.length) as MessageSequence;
  }

  /** The messages that have not been acknowledged. */
  kept(): T[] {
    return this.#kept.map(([value]) => value);
  }
}
