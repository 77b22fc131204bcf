import type { Instant, MessageSequence, NetworkTime } from "../clock/domains.ts";
import { SendError } from "../errors.ts";
import type { Game, Payload } from "../game/game.ts";
import type { Loose } from "../loose.ts";
import { MAX_OUTBOX, MAX_OUTBOX_BYTES } from "../order/outbox.ts";
import { NO_CLOCK } from "../order/stage.ts";
import { MessageChannel, maxStampAhead, takesDatagram, takesStream, unpack } from "../protocol/messages.ts";
import type { Counters } from "../stats.ts";
import type { Init } from "../wire/codec.ts";
import type { Message, ServerEnvelope, Welcome } from "../wire/messages.ts";
import { joinTime } from "../wire/time.ts";
import { MalformedError } from "../wire/wire.ts";
import type { Callbacks, Stamp } from "./callbacks.ts";
import type { Socket } from "./socket.ts";

/**
 * Bounds the callbacks that wait for dispatch. Past half of it unreliable messages are dropped. Reliable ones are
 * acknowledged only once dispatched, so the server's outbox keeps them inside the rest.
 */
export const maxBacklog = 8 * MAX_OUTBOX;

/** Is given a request's outcome, once. */
export interface Requester {
  resolve(reply: Loose): void;
  reject(error: Error): void;
}

type Delivery = (now: Instant) => void;

/** The client's end of messages and requests. */
export class Messages {
  #channel = new MessageChannel();
  /** The newest reliable message that has been delivered, or is queued for that. */
  #received = 0;
  /** Those that wait for a reply, by rising ID. A request's ID is its message's sequence. */
  #requests = new Map<number, Requester>();
  #callbacks: Callbacks;
  #counters: Counters;

  constructor(callbacks: Callbacks, counters: Counters) {
    this.#callbacks = callbacks;
    this.#counters = counters;
  }

  /** The newest reliable message that has reached the game. */
  get delivered(): MessageSequence {
    return this.#channel.delivered;
  }

  get unacknowledged(): readonly Init<Message>[] {
    return this.#channel.outbox.kept;
  }

  /**
   * Whether the end of the session may lose a message unnoticed. A request would fail, and an intent matters only while
   * its session lasts.
   */
  get hasUndelivered(): boolean {
    return this.unacknowledged.some((sent) => !this.#requests.has(sent.messageSequence ?? 0) && !sent.intentSequence);
  }

  /** Sends a packed message, or keeps a reliable one for the next connection. Unless it throws, a requester is answered. */
  send(
    socket: Socket,
    payload: Payload,
    bytes: Uint8Array,
    stamp: NetworkTime | undefined,
    requester?: Requester,
  ): void {
    const { outbox } = this.#channel;
    const message = this.#channel.compose(payload, bytes, stamp);
    if (takesStream(payload)) {
      if (this.#requests.size >= MAX_OUTBOX || !outbox.fits(bytes.length)) {
        const reason = `${MAX_OUTBOX} messages or ${MAX_OUTBOX_BYTES} bytes are waiting to be acknowledged`;
        throw new SendError("backlog", reason);
      }
      outbox.add(message);
      if (requester) this.#requests.set(outbox.newest, requester);
    }
    if (takesDatagram(payload)) {
      if (socket.isClear) socket.send("datagram", { messages: [message] });
      else this.#counters.droppedDatagrams += 1;
    }
    this.flush(socket);
  }

  /** Sends what is waiting. Each message has an envelope of its own, which keeps a frame inside the server's limit. */
  flush(socket: Socket): void {
    while (socket.isWelcomed) {
      const message = this.#channel.outbox.next();
      const messageAck = this.#channel.takeAck();
      if (!message && !messageAck) return;
      socket.send("reliable", { messageAck, messages: message && [message] });
    }
  }

  /** Has every unacknowledged message sent again, for a new connection. */
  resendAll(): void {
    this.#channel.outbox.rewind();
  }

  /**
   * Readies what was sent during a move for a server with another schema. If that one has changed or removed any of them,
   * it gives them all up and returns false, since each is promised to arrive after those before it.
   */
  renumber(from: Game, to: Game): boolean {
    for (const message of this.#channel.outbox.kept) {
      const { declaration } = from.messages[message.type!];
      const same = to.messages.find((payload) => payload.declaration === declaration);
      if (!same) {
        this.reset();
        return false;
      }
      message.type = same.index;
    }
    return true;
  }

  /** Has the next flush send an acknowledgement, even if it says nothing new. */
  oweAck(): void {
    this.#channel.oweAck();
  }

  /** Queues an envelope's messages and replies for the game. `serverTime` is the estimate now, or NO_CLOCK. */
  receive(now: Instant, serverTime: NetworkTime, game: Game, { messageAck, messages }: ServerEnvelope): void {
    if (messageAck) this.#channel.outbox.acknowledge(messageAck.deliveredMessageSequence);
    for (const message of messages) {
      const { payload, value } = unpack(game, message);
      const sequence = message.messageSequence;
      if (sequence > this.#received + 1) {
        throw new MalformedError(`reliable message ${sequence} follows ${this.#received}`);
      }
      const { backlog } = this.#callbacks;
      if (backlog >= maxBacklog) throw new Error(`${maxBacklog} messages are waiting for the game to take them`);
      const isReliable = sequence > 0;
      if (isReliable && sequence <= this.#received) continue;
      if (!isReliable && backlog >= maxBacklog / 2) {
        this.#counters.staleMessages += 1;
        continue;
      }
      const deliver = message.requestId
        ? this.#takeReply(message, value)
        : this.#takeMessage(now, serverTime, payload, message, value);
      this.#queueDelivery(sequence, deliver);
    }
  }

  /** Goes on from where the server got to. It returns true if the server has discarded messages that never came. */
  resume({ deliveredMessageSequence, discardedMessageSequence, intentSequence }: Welcome): boolean {
    this.#channel.outbox.skipTo(deliveredMessageSequence);
    this.#channel.skipIntentsTo(intentSequence);
    if (discardedMessageSequence <= this.#received) return false;
    this.#queueDelivery(discardedMessageSequence, undefined);
    // The replies to the requests that the server has handled may be among those discarded.
    this.#failRequests(deliveredMessageSequence);
    return true;
  }

  /** Forgets a session that has ended, and fails its requests. */
  reset(): void {
    this.restore(0 as MessageSequence, []);
  }

  /** Forgets the session, and takes over from a suspended client. */
  restore(delivered: MessageSequence, unacknowledged: Message[]): void {
    this.#failRequests(Infinity);
    this.#channel = new MessageChannel(delivered);
    this.#received = delivered;
    if (unacknowledged.length) this.#channel.outbox.skipTo(unacknowledged[0].messageSequence - 1);
    for (const message of unacknowledged) {
      this.#channel.outbox.add(message);
      this.#channel.skipIntentsTo(message.intentSequence);
    }
  }

  #takeReply({ requestId, error, outcomeUnknown }: Message, value: Loose): Delivery | undefined {
    const requester = this.#requests.get(requestId);
    // Nobody waits for the reply to what was asked before a reload.
    if (!requester) return undefined;
    this.#requests.delete(requestId);
    if (!error) return () => requester.resolve(value);
    return () => requester.reject(new SendError(outcomeUnknown ? "outcome_unknown" : "refused", error));
  }

  #takeMessage(
    arrivedAt: Instant,
    serverTime: NetworkTime,
    payload: Payload,
    message: Message,
    value: Loose,
  ): Delivery | undefined {
    const { stamp } = message;
    const age = stamp && serverTime !== NO_CLOCK ? serverTime - joinTime(stamp.networkTimeMs, stamp.networkTimeNs) : 0;
    if (-age > maxStampAhead) {
      this.#counters.refusedStamps += 1;
      return undefined;
    }
    const isNewest = this.#channel.takeIfNewest(message);
    if (!isNewest) {
      this.#counters.staleMessages += 1;
      return undefined;
    }
    return (now) => {
      const when = payload.stamped ? { at: arrivedAt - age, age: age + now - arrivedAt } : { at: 0, age: 0 };
      this.#callbacks.onMessage.callNamed(payload.name, value, when as Stamp);
    };
  }

  /** A reliable message is acknowledged only once the game has it, so that a reload cannot lose it. */
  #queueDelivery(sequence: MessageSequence, deliver: Delivery | undefined): void {
    // By the time of the call, another session's channel may have taken this one's place.
    const channel = this.#channel;
    this.#received = Math.max(this.#received, sequence);
    this.#callbacks.later((now) => {
      if (sequence > channel.delivered) channel.markDelivered(sequence);
      deliver?.(now);
    });
  }

  #failRequests(upTo: number): void {
    const reason = "outcome unknown: the session ended before the reply came";
    for (const [id, requester] of this.#requests) {
      if (id > upTo) return;
      this.#requests.delete(id);
      this.#callbacks.later(() => requester.reject(new SendError("outcome_unknown", reason)));
    }
  }
}
