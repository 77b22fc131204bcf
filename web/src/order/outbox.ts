import type { MessageSequence } from "../clock/domains.ts";
import type { Init } from "../wire/codec.ts";
import type { Message } from "../wire/messages.ts";
import { malformed } from "../wire/wire.ts";

/** These bound the reliable messages that one end has sent and not had acknowledged. */
export const MAX_OUTBOX = 1024;
export const MAX_OUTBOX_BYTES = 4 << 20;

/** Numbers reliable messages and keeps them until they are acknowledged, so that a new connection can repeat them. */
export class Outbox {
  newest = 0;
  /** The newest that has gone out on this connection. */
  flushed = 0;
  kept: Init<Message>[] = [];

  /** Keeps a message, if there is room. */
  add(message: Init<Message>): boolean {
    const bytes = [...this.kept, message].reduce((sum, { payload }) => sum + payload!.length, 0);
    if (this.kept.length >= MAX_OUTBOX || bytes > MAX_OUTBOX_BYTES) return false;
    this.kept.push({ ...message, messageSequence: ++this.newest as MessageSequence });
    return true;
  }

  /** The oldest message that has not gone out on this connection. */
  next(): Init<Message> | undefined {
    if (this.flushed === this.newest) return;
    const message = this.kept.find(({ messageSequence }) => messageSequence! > this.flushed);
    this.flushed = message?.messageSequence ?? this.newest;
    return message;
  }

  /** Forgets the messages up to a sequence. */
  acknowledge(sequence: number): void {
    if (sequence > this.newest) malformed(`acknowledges message ${sequence} of ${this.newest}`);
    this.kept = this.kept.filter(({ messageSequence }) => messageSequence! > sequence);
  }
}
