import type { Instant, MessageSequence } from "../clock/domains.ts";
import { SendError } from "../errors.ts";
import type { Loose } from "../loose.ts";
import { MAX_OUTBOX, MAX_OUTBOX_BYTES } from "../order/outbox.ts";
import type { Message, ServerEnvelope, Welcome } from "../wire/messages.ts";
import { joinTime } from "../wire/time.ts";
import { MalformedError } from "../wire/wire.ts";
import { maxPayload, type Payload, pack } from "./game.ts";
import { type Asker, Mail, sequenced } from "./mail.ts";
import { serverTimeAt } from "./readings.ts";
import type { Replica } from "./replica.ts";
import { send } from "./uplink.ts";
import { missed } from "./welcome.ts";

/** The time that a message carries. It is zero for a message with no stamp. */
export interface Stamp {
  /** On the client's own clock, that of `performance.now()`. */
  at: Instant;
  /** How long ago that was. */
  age: number;
}

/**
 * Bounds the callbacks that wait for dispatch. Past half of it unreliable messages are dropped. Reliable ones are
 * acknowledged only once dispatched, so the server's outbox keeps them inside the rest.
 */
const maxCalls = 8 * MAX_OUTBOX;
/** How far in the future a stamp may lie. */
const maxStampAhead = 1000;

/** Sends a message, stamped with a local instant if its type has a stamp. Unless it throws, an asker is answered. */
export function sendMessage(r: Replica, p: Payload, value: unknown, at: Instant, asker?: Asker): void {
  const { link, mail } = r;
  const payload = pack(p, value);
  if (link.ended) throw new SendError("not_joined", "the client is not in a zone");
  const stamp = serverTimeAt(r, at);
  if (p.stamped && stamp === undefined) throw new SendError("not_synchronised", "the server's time is not known yet");
  const message = mail.compose(p, payload, stamp);
  if (p.mode !== "unreliable" && (mail.requests.size >= MAX_OUTBOX || !mail.outbox.add(message))) {
    throw new SendError(
      "backlog",
      `${MAX_OUTBOX} messages or ${MAX_OUTBOX_BYTES} bytes are waiting to be acknowledged`,
    );
  }
  if (asker) mail.requests.set(mail.outbox.newest, asker);
  if (sequenced(p) && link.welcomed && !link.conn!.congested) send(r, false, { messages: [message] });
  else if (sequenced(p)) r.counters.droppedDatagrams++;
  flushMail(r);
}

/** Gives each message an envelope of its own, which keeps a frame inside the server's limit. */
export function flushMail(r: Replica): void {
  const { link, mail } = r;
  while (link.welcomed) {
    const message = mail.outbox.next();
    if (!message && !mail.owesAck) return;
    const messageAck = mail.owesAck ? { deliveredMessageSequence: mail.delivered } : undefined;
    mail.owesAck = false;
    send(r, true, { messageAck, messages: message && [message] });
  }
}

export function receiveMail(r: Replica, { messageAck, messages }: ServerEnvelope): void {
  const { mail, calls } = r;
  if (messageAck) mail.outbox.acknowledge(messageAck.deliveredMessageSequence);
  for (const message of messages) {
    const p = r.game.messages[message.type];
    const codec = message.requestId ? p?.replyCodec : p?.codec;
    if (!codec) throw new MalformedError(`unknown message type ${message.type}`);
    const { messageSequence: sequence, intentSequence, payload } = message;
    if (sequenced(p) ? !intentSequence : intentSequence || !sequence) {
      throw new MalformedError(`message "${p.name}" is not numbered as its mode requires`);
    }
    if (p.stamped && !message.stamp) throw new MalformedError(`message "${p.name}" lacks its stamp`);
    if (payload.length > maxPayload) throw new MalformedError(`message "${p.name}" has ${payload.length} bytes`);
    const value = message.requestId && message.error ? undefined : codec.unmarshal(payload);
    if (sequence > mail.received + 1) throw new MalformedError(`message ${sequence} follows ${mail.received}`);
    if (calls.length >= maxCalls) throw new Error(`${maxCalls} messages are waiting for the game`);
    if (!sequence && calls.length >= maxCalls / 2) r.counters.staleMessages++;
    else if (!sequence || sequence > mail.received) queueDelivery(r, sequence, deliveryOf(r, p, message, value));
  }
}

function deliveryOf(r: Replica, p: Payload, message: Message, value: Loose): (() => void) | undefined {
  const { mail, now: arrived } = r;
  const { requestId, error, stamp } = message;
  const asker = mail.requests.get(requestId);
  mail.requests.delete(requestId);
  // Nobody waits for the reply to what was asked before a reload.
  if (requestId && !error) return () => asker?.resolve(value);
  if (requestId)
    return () => asker?.reject(new SendError(message.outcomeUnknown ? "outcome_unknown" : "refused", error));

  const server = r.world.serverNow();
  const age = stamp && server < Infinity ? server - joinTime(stamp.networkTimeMs, stamp.networkTimeNs) : 0;
  if (-age > maxStampAhead) r.counters.refusedStamps++;
  else if (mail.overtaken(message)) r.counters.staleMessages++;
  else {
    return () => {
      const when = p.stamped ? { at: arrived - age, age: age + r.now - arrived } : { at: 0, age: 0 };
      r.onMessage.call(p.name, value, when as Stamp);
    };
  }
}

function queueDelivery({ mail, calls }: Replica, sequence: MessageSequence, deliver?: () => void): void {
  if (sequence > mail.received) mail.received = sequence;
  calls.push(() => {
    if (sequence > mail.delivered) {
      mail.delivered = sequence;
      mail.owesAck = true;
    }
    deliver?.();
  });
}

/** Goes on from where the server got to. */
export function resumeMail(r: Replica, welcome: Welcome): void {
  const { mail } = r;
  const { deliveredMessageSequence: handled, discardedMessageSequence: discarded } = welcome;
  // After a reload the outbox may not know how far the session had counted.
  mail.outbox.skipTo(handled);
  mail.lastIntent = Math.max(mail.lastIntent, welcome.intentSequence);
  if (discarded > mail.received) {
    queueDelivery(r, discarded);
    failRequests(r, handled);
    missed(r);
  }
}

/** Ends a session's correspondence. */
export function resetMail(r: Replica): void {
  failRequests(r, Infinity);
  r.mail = new Mail();
}

function failRequests({ mail: { requests }, calls }: Replica, upTo: number): void {
  for (const [id, asker] of requests) {
    if (id > upTo) return;
    requests.delete(id);
    const why = "outcome unknown: the session ended before the reply came";
    calls.push(() => asker.reject(new SendError("outcome_unknown", why)));
  }
}
