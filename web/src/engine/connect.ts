import type { Epoch, Instant, SnapshotId } from "../clock/domains.ts";
import { CloseError } from "../errors.ts";
import { clamp, floor, max, min } from "../math.ts";
import type { Connection, TransportKind } from "../transport/conn.ts";
import { unreachable } from "../transport/conn.ts";
import { decode, encode, type Init } from "../wire/codec.ts";
import { type Hello, type Redirect, type Resume, SavedSession } from "../wire/messages.ts";
import { resetMail } from "./correspondence.ts";
import { Greeter } from "./greeter.ts";
import { playOut } from "./log.ts";
import type { Replica } from "./replica.ts";
import { send } from "./uplink.ts";

/** Where a client stands with its server. One that is on its way to another zone is "reconnecting". */
export type Status = "connecting" | "playing" | "reconnecting" | "closed";

/** The deadline of what is not due at all. */
export const never = Infinity as Instant;

const firstBackoff = 100;
const longestBackoff = 2000;
const defaultGiveUp = 120_000;
const defaultTimeout = 10_000;
/** Bounds those followed at once, one after another. Past it they count as failed attempts. */
const maxRedirects = 4;

/** How a replica gets and stays connected. */
export class Link {
  status: Status = "connecting";
  ended: CloseError | undefined;

  url: string;
  zone: string;
  ticket = "";
  otherUrls: string[] = [];
  secret: Uint8Array | undefined;
  /** From a saved session, until it has a world. */
  applied: SnapshotId | undefined;
  playerId = 0;
  readonly greeter: Greeter;

  conn: Connection | undefined;
  transport: TransportKind = "websocket";
  /** On this connection. */
  welcomed = false;
  heardAt = 0;
  timeout = defaultTimeout;

  /** Is `never` while dialling or connected. */
  dialAt: Instant;
  lostAt = 0;
  attempts = 0;
  redirects = 0;

  constructor(url: string, zone: string, clientId: number, now: Instant) {
    this.greeter = new Greeter(clientId);
    this.url = url;
    this.zone = zone;
    this.dialAt = now;
  }
}

export function setStatus(r: Replica, status: Status): void {
  if (r.link.status === status) return;
  r.link.status = status;
  r.tell(r.onStatus, "", status);
}

/** The URL to which the driver should make a connection now, if any. */
export function dialDue(r: Replica, now: Instant): string | undefined {
  r.advance(now);
  if (r.link.dialAt > r.now) return;
  r.link.dialAt = never;
  return r.link.url;
}

const wholeMs = (ms = 0) => clamp(floor(ms), 0, 2 ** 32 - 1) || 0;

/** Gives the replica the connection that it asked for, and says hello. */
export function connected(r: Replica, now: Instant, conn: Connection, token: string): void {
  const { link } = r;
  r.advance(now);
  if (link.ended) {
    conn.close();
    return;
  }
  link.conn = conn;
  link.heardAt = r.now;
  link.transport = conn.kind;
  if (conn.fellBack) r.counters.fallbacks++;
  send(r, true, { epoch: 0 as Epoch, hello: { ...nextHello(r), token } });
}

/** Returns the next hello, without a token. */
function nextHello(r: Replica): Init<Hello> {
  const { link, options } = r;
  return {
    ...link.greeter.next(),
    schemaHash: options.schemaHash,
    zone: link.zone,
    createRoom: !link.zone && !!options.createRoom,
    ticket: link.ticket,
    inputWindowMs: wholeMs(options.inputWindow),
    reorderGraceMs: wholeMs(options.reorderGrace),
    resume: resumption(r),
  };
}

function resumption({ link: { secret, applied, greeter }, world, mail }: Replica): Resume | undefined {
  if (!secret) return;
  const appliedSnapshotId = applied ?? world.stage.floor;
  return { secret, appliedSnapshotId, deliveredMessageSequence: mail.delivered, attempt: greeter.attempt };
}

/** Says that a connection has ended or, without one, that dialling failed. One that the replica let go of is ignored. */
export function disconnected(r: Replica, now: Instant, conn: Connection | undefined, why: CloseError): void {
  r.advance(now);
  if (conn === r.link.conn && !r.link.ended) lose(r, why);
}

/**
 * Lets go of the connection, and plans the next attempt if there is to be one. A first join is not retried: its caller
 * is waiting to hear why.
 */
export function lose(r: Replica, why: CloseError): void {
  const { link, host } = r;
  const joining = link.status === "connecting";
  const tired = link.status === "reconnecting" && r.now - link.lostAt >= (r.options.giveUpAfter || defaultGiveUp);
  // A saved session is worth a few attempts. So is a server that the client was sent on to: it may have died, and the
  // one that sent it there will know better by now.
  const hopeful = (link.secret || link.url !== host.url) && link.attempts < maxRedirects;
  if (why.code === "shutdown") playOut(r);
  if ((joining && !hopeful) || tired) {
    end(r, why);
    return;
  }
  interrupt(r);
  // The first attempt goes to the same server, and later ones round all that are known.
  const urls = [host.url, ...link.otherUrls];
  if (link.attempts || joining) link.url = urls[link.attempts % urls.length];
  const backoff = min(firstBackoff * 2 ** link.attempts++, longestBackoff);
  link.dialAt = (r.now + backoff * (0.5 + host.random())) as Instant;
}

function disconnect({ link }: Replica): void {
  const { conn } = link;
  link.conn = undefined;
  link.welcomed = false;
  link.dialAt = never;
  conn?.close();
}

/** Lets go of the connection, and starts the time that reconnecting may take. It plans no attempt. */
export function interrupt(r: Replica): void {
  disconnect(r);
  if (r.link.status !== "playing") return;
  r.link.lostAt = r.now;
  setStatus(r, "reconnecting");
}

export function end(r: Replica, why: CloseError): void {
  disconnect(r);
  if (why.code !== "left") playOut(r);
  r.link.ended = why;
  resetMail(r);
  setStatus(r, "closed");
}

/** Leaves the zone for good. */
export function close(r: Replica): void {
  if (r.link.ended) return;
  const why = new CloseError("left", "the client left");
  if (r.link.welcomed) send(r, true, { goodbye: { code: why.code, reason: why.message } });
  end(r, why);
}

/** What another replica needs to go on with the session, if there is one. The bytes hold its secret. */
export function save(r: Replica): Uint8Array | undefined {
  const { ended, zone, url, ticket, secret } = r.link;
  if (ended || !(secret || ticket)) return;
  return encode(SavedSession, { zone, url, ticket, resume: resumption(r), outbox: r.mail.outbox.kept });
}

/** Closes the replica without leaving the zone, and returns what `save` does. */
export function suspend(r: Replica): Uint8Array | undefined {
  const saved = save(r);
  if (!r.link.ended) end(r, new CloseError("left", "the client was suspended"));
  return saved;
}

/** Forgets the replica's session, and takes up a saved one if there is any. It throws if the bytes are malformed. */
export function restore(r: Replica, bytes: Iterable<number> = []): void {
  const { zone, url, ticket, resume, outbox } = decode(SavedSession, Uint8Array.from(bytes));
  resetMail(r);
  const { link, mail } = r;
  link.zone = zone || link.zone;
  link.url = url || link.url;
  link.ticket = ticket;
  link.secret = resume?.secret;
  link.applied = resume?.appliedSnapshotId;
  link.greeter.attempt = max(link.greeter.attempt, resume?.attempt ?? 0);
  if (resume) mail.delivered = mail.received = resume.deliveredMessageSequence;
  if (outbox.length) mail.outbox.newest = outbox[0].messageSequence - 1;
  for (const message of outbox) {
    mail.outbox.add(message);
    mail.lastIntent = max(mail.lastIntent, message.intentSequence);
  }
}

export function receiveRedirect(r: Replica, to: Redirect): void {
  const { link } = r;
  if (++link.redirects > maxRedirects) {
    link.redirects = 0;
    lose(r, unreachable(`redirected more than ${maxRedirects} times in a row`));
    return;
  }
  interrupt(r);
  if (to.moved) {
    restore(r);
    link.greeter.reconnecting = true;
  }
  link.zone = to.zone || link.zone;
  link.url = to.url || link.url;
  link.ticket = to.ticket || link.ticket;
  link.dialAt = r.now;
}
