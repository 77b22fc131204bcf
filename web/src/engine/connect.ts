import type { Epoch, Instant, SnapshotId } from "../clock/domains.ts";
import { CloseError } from "../errors.ts";
import { clamp } from "../math.ts";
import type { Connection, TransportKind } from "../transport/conn.ts";
import { unreachable } from "../transport/conn.ts";
import { decode, encode, type Init } from "../wire/codec.ts";
import { type Hello, type Redirect, type Resume, SavedSession } from "../wire/messages.ts";
import { maxRedirects } from "../wire/wire.ts";
import { flushMail, resetMail } from "./correspondence.ts";
import { showFinal } from "./final.ts";
import { Greeter } from "./greeter.ts";
import { Leave } from "./leave.ts";
import { playOut } from "./log.ts";
import type { Replica } from "./replica.ts";
import { send } from "./uplink.ts";
import { Watchdog } from "./watchdog.ts";
import { missed } from "./welcome.ts";

/** Where a client stands with its server. One that is on its way to another zone is "reconnecting". */
export type Status = "connecting" | "playing" | "reconnecting" | "closed";

/** The deadline of what is not due at all. */
export const never = Infinity as Instant;

const firstBackoff = 100;
const longestBackoff = 2000;
const defaultGiveUp = 120_000;
/** How long a first join goes on while the server says that it is unavailable. */
const joinPatience = 15_000;
const defaultTimeout = 10_000;

/** A connection that the driver is to make. */
export interface Dial {
  url: string;
  /** Rules out WebTransport, which has opened and then not carried. */
  webSocket: boolean;
  at: Instant;
  /** It is made beside a connection that has fallen silent. */
  isSpare: boolean;
}

/** How a replica gets and stays connected. */
export class Link {
  status: Status = "connecting";
  ended: CloseError | undefined;

  url: string;
  /** Of the server that has the session or takes the ticket, wherever attempts have led since. */
  homeUrl: string;
  zone: string;
  ticket = "";
  otherUrls: string[] = [];
  /** Of the newest hello. */
  token = "";
  secret: Uint8Array | undefined;
  /** From a saved session, until it has a world. */
  applied: SnapshotId | undefined;
  /** The saved session was over, or another account's, so the server began a new one. */
  savedRefused = false;
  playerId = 0;
  readonly greeter: Greeter;

  conn: Connection | undefined;
  transport: TransportKind = "websocket";
  /** On this connection. */
  welcomed = false;
  heardAt = 0;
  timeout = defaultTimeout;
  watchdog: Watchdog | undefined;
  /** Lasts from a fall-back until a connection is lost, so that a move does not wait for it again. */
  avoidWebTransport = false;

  /** Is `never` while dialling or connected. */
  dialAt: Instant;
  /** The one under way. There are never two. */
  dial: Dial | undefined;
  /** Or when the first join began. */
  lostAt: number;
  attempts = 0;
  redirects = 0;

  constructor(url: string, zone: string, clientId: number, now: Instant) {
    this.greeter = new Greeter(clientId);
    this.url = url;
    this.homeUrl = url;
    this.zone = zone;
    this.dialAt = now;
    this.lostAt = now;
  }

  /** When the driver will be asked to dial. */
  nextDialAt(): number {
    if (this.dial) return never;
    return this.conn ? (this.watchdog?.spareAt() ?? never) : this.dialAt;
  }

  isSilent(now: Instant): boolean {
    return now >= (this.watchdog?.silentAt() ?? never);
  }
}

export function setStatus(r: Replica, status: Status): void {
  if (r.link.status === status) return;
  r.link.status = status;
  r.tell(r.onStatus, "", status);
}

/** The connection that the driver should make now, if any. */
export function dialDue(r: Replica, now: Instant): Dial | undefined {
  const { link } = r;
  r.advance(now);
  if (link.nextDialAt() > r.now) return;
  const webSocket = link.avoidWebTransport || !!link.watchdog?.blamesTransport();
  link.dialAt = never;
  link.dial = { url: link.url, webSocket, at: r.now, isSpare: !!link.conn };
  return link.dial;
}

const wholeMs = (ms = 0) => clamp(Math.floor(ms), 0, 2 ** 32 - 1) || 0;

/** Gives the replica the connection that it asked for, and says hello. */
export function connected(r: Replica, now: Instant, conn: Connection, token: string): void {
  const { link } = r;
  r.advance(now);
  const dial = link.dial ?? { url: link.url, webSocket: false, at: r.now, isSpare: false };
  link.dial = undefined;
  const recovered = link.conn && !link.isSilent(r.now);
  if (link.ended || recovered || dial.url !== link.url) {
    conn.close();
    return;
  }
  if (link.conn) giveWay(r);
  link.conn = conn;
  link.heardAt = r.now;
  link.dialAt = never;
  link.avoidWebTransport = dial.webSocket;
  if (r.host.choosesTransport && conn.kind === "webtransport") {
    link.watchdog = new Watchdog(r.now, r.now - dial.at, dial.isSpare);
  }
  link.transport = conn.kind;
  if (conn.fellBack || dial.webSocket) r.counters.fallbacks++;
  adoptToken(r, token);
  send(r, true, { epoch: 0 as Epoch, hello: { ...nextHello(r), token: link.token } });
}

/**
 * Takes the token for a hello. Messages that were sent during a move belong to no session yet, so the server cannot
 * keep them from another account, and a new token may be another account's.
 */
function adoptToken(r: Replica, token: string): void {
  const { link } = r;
  if (token !== link.token && !link.secret && r.mail.outbox.kept.length) {
    // The move's ticket is fresh, so the old token will do.
    if (!link.attempts) return;
    resetMail(r);
    missed(r);
  }
  link.token = token;
}

/** Lets go of a silent connection, for its spare. */
function giveWay(r: Replica): void {
  if (r.link.welcomed) {
    // The server keeps a session only for a client that it has heard from, and the stream may still carry.
    r.mail.owesAck = true;
    flushMail(r);
  }
  interrupt(r);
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
  const { link } = r;
  r.advance(now);
  if (!conn) {
    const { dial } = link;
    link.dial = undefined;
    if (dial?.isSpare) {
      link.watchdog?.spareFailed(r.now);
      return;
    }
  }
  if (conn === link.conn && !link.ended) lose(r, why);
}

/** Decides whether to connect again. A first join mostly does not: its caller is waiting to hear why. */
function worthRetrying({ link, host, options, now }: Replica, why: CloseError): boolean {
  const waited = now - link.lostAt;
  const giveUp = options.giveUpAfter || defaultGiveUp;
  if (link.status === "playing") return true;
  if (link.status === "reconnecting") return waited < giveUp;
  if (why.code === "unavailable") return waited < Math.min(giveUp, joinPatience);
  // A saved session is worth a few attempts. So is a server that the client was sent on to: it may have died, and the
  // one that sent it there will know better by now.
  const hopeful = !!link.secret || !!link.ticket || link.url !== host.url;
  return link.avoidWebTransport || (hopeful && link.attempts < maxRedirects);
}

/** Lets go of the connection, and plans the next attempt if there is to be one. */
export function lose(r: Replica, why: CloseError): void {
  const { link, host } = r;
  const joining = link.status === "connecting";
  if (why.code === "shutdown") playOut(r);
  link.avoidWebTransport = (why.code === "unreachable" || why.code === "timeout") && !!link.watchdog?.blamesTransport();
  if (!worthRetrying(r, why)) {
    end(r, why);
    return;
  }
  interrupt(r);
  // The first attempt goes to the same server, and later ones round all that are known.
  const urls = [host.url, ...link.otherUrls];
  if (link.attempts || joining) link.url = urls[link.attempts % urls.length];
  const backoff = Math.min(firstBackoff * 2 ** link.attempts++, longestBackoff);
  link.dialAt = (r.now + backoff * (0.5 + host.random())) as Instant;
}

function disconnect({ link }: Replica): void {
  const { conn } = link;
  link.conn = undefined;
  link.welcomed = false;
  link.watchdog = undefined;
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
  const { link, world } = r;
  disconnect(r);
  link.ended = why;
  link.status = "closed";
  if (!world || why.code === "left") {
    resetMail(r);
    r.tell<[Status]>(r.onStatus, "", "closed");
    return;
  }
  r.calls.push(() => {
    // This queues calls of its own, and the game is to hear of the end after those.
    showFinal(world);
    r.tell(r.onFinal, "");
    r.tell<[Status]>(r.onStatus, "", "closed");
  });
  resetMail(r);
}

/** Leaves the zone for good. It returns what is left to do if there was no connection to say so on. */
export function close(r: Replica): Leave | undefined {
  const { link } = r;
  if (link.ended) return;
  const why = new CloseError("left", "the client left");
  if (link.welcomed) send(r, true, { goodbye: { code: why.code, reason: why.message } });
  // A session whose welcome has not come needs nothing: the server ends it with its connection.
  const told = link.welcomed && !link.isSilent(r.now);
  const leave = !told && (link.secret || link.ticket) ? new Leave(link.homeUrl, nextHello(r)) : undefined;
  end(r, why);
  return leave;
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
  link.homeUrl = link.url;
  link.ticket = ticket;
  link.secret = resume?.secret;
  link.applied = resume?.appliedSnapshotId;
  link.greeter.attempt = Math.max(link.greeter.attempt, resume?.attempt ?? 0);
  if (resume) mail.delivered = mail.received = resume.deliveredMessageSequence;
  if (!resume && outbox.length) {
    // These were sent during a move, and nothing says that the account is still the same.
    missed(r);
    return;
  }
  if (outbox.length) mail.outbox.skipTo(outbox[0].messageSequence - 1);
  for (const message of outbox) {
    mail.outbox.add(message);
    mail.lastIntent = Math.max(mail.lastIntent, message.intentSequence);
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
  link.homeUrl = link.url;
  link.ticket = to.ticket || link.ticket;
  link.dialAt = r.now;
}
