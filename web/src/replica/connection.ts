import type { Epoch, Instant } from "../clock/domains.ts";
import type { CloseError } from "../errors.ts";
import type { Conn } from "../protocol/conn.ts";
import type { Welcome } from "../wire/messages.ts";
import { type Callbacks, isJoined, type ReplicaStatus } from "./callbacks.ts";
import { type Dial, Dialer, type DialerOptions } from "./dialer.ts";
import { Fallback } from "./fallback.ts";
import type { Readings } from "./readings.ts";
import { Socket } from "./socket.ts";
import type { Tap } from "./tap.ts";

export interface ConnectionOptions extends DialerOptions {
  /** The driver can dial a WebSocket in place of WebTransport. */
  readonly choosesTransport?: boolean;
}

/** Keeps a client connected, through one socket after another, and says where it stands. */
export class Connection {
  readonly socket: Socket;
  #dialer: Dialer;
  #choosesTransport: boolean;
  #callbacks: Callbacks;
  #readings: Readings;
  #status: ReplicaStatus = "connecting";
  #ended: CloseError | undefined;

  constructor(
    now: Instant,
    options: ConnectionOptions,
    callbacks: Callbacks,
    readings: Readings,
    taps: ReadonlySet<Tap>,
  ) {
    this.socket = new Socket(readings.counters, taps);
    this.#dialer = new Dialer(now, options);
    this.#choosesTransport = options.choosesTransport ?? false;
    this.#callbacks = callbacks;
    this.#readings = readings;
  }

  get status(): ReplicaStatus {
    return this.#status;
  }

  /** Why the client has closed, if it has. */
  get ended(): CloseError | undefined {
    return this.#ended;
  }

  /** Where the client is connected, or will dial next. */
  get url(): string {
    return this.#dialer.url;
  }

  /** An attempt has failed since the last welcome. */
  get hasFailed(): boolean {
    return this.#dialer.hasFailed;
  }

  /** When the driver will be asked to dial. */
  get nextDialAt(): number {
    if (this.#dialer.isDialling) return Infinity;
    if (this.socket.conn) return this.socket.fallback?.spareAt() ?? Infinity;
    return this.#dialer.nextAt;
  }

  /** Returns the connection that the driver should make now, if any. */
  dial(now: Instant): Dial | undefined {
    if (this.nextDialAt > now) return undefined;
    const { conn, fallback } = this.socket;
    return this.#dialer.start(now, fallback?.blamesTransport() ?? false, conn !== undefined);
  }

  /** Notes that a dial has succeeded, and returns it unless its connection is no longer wanted. */
  dialSucceeded(now: Instant): Dial | undefined {
    const dial = this.#dialer.finish(now);
    // While the driver dialled, the client may have closed, heard from its old connection, or been sent elsewhere.
    const unwanted = this.#ended || this.socket.isResponsive(now) || dial.url !== this.#dialer.url;
    return unwanted ? undefined : dial;
  }

  /** Notes that a dial has failed. It returns true for a spare, whose failure leaves the old connection as it was. */
  dialFailed(now: Instant): boolean {
    const { isSpare } = this.#dialer.finish(now);
    if (isSpare) this.socket.fallback?.spareFailed(now);
    return isSpare;
  }

  /** Takes the connection that a dial has made, in place of any silent one. */
  open(now: Instant, conn: Conn, dial: Dial): void {
    if (this.socket.conn) this.#disconnect(now);
    this.#dialer.cancelNext();
    this.#dialer.avoidWebTransport(dial.webSocket);
    const canFallBack = this.#choosesTransport && conn.kind === "webtransport";
    this.socket.open(now, conn, canFallBack ? new Fallback(now, now - dial.at, dial.isSpare) : undefined);
    this.#readings.transport = conn.kind;
    if (conn.fellBack || dial.webSocket) this.#readings.counters.fallbacks += 1;
  }

  welcomed(epoch: Epoch, welcome: Welcome): void {
    this.socket.welcome(epoch, welcome.timeoutMs);
    this.#dialer.welcomed(welcome.otherUrls);
  }

  /** Notes that the connection has brought what the client came for: the world, a place in a queue, or the rooms. */
  joined(status: "playing" | "queued" | "browsing"): void {
    this.#setStatus(status);
  }

  /** Notes that a part of a large state has come. A client that is still loading is not failing to reconnect. */
  noteProgress(now: Instant): void {
    this.#dialer.startGiveUpTimer(now);
  }

  /** Lets go of a lost connection, and plans the next attempt. It returns false, and does neither, if there is to be none. */
  retry(now: Instant, why: CloseError, hasSeat: boolean): boolean {
    const gotNoAnswer = why.code === "unreachable" || why.code === "timeout";
    this.#dialer.avoidWebTransport(gotNoAnswer && (this.socket.fallback?.blamesTransport() ?? false));
    if (!this.#dialer.shouldRetry(now, why, this.#status, hasSeat)) return false;
    this.#disconnect(now);
    this.#dialer.backOff(now, this.#status === "connecting");
    return true;
  }

  /** Plans an attempt at once, to the same server if the URL is empty. It returns false for one too many in a row. */
  redirect(now: Instant, url: string): boolean {
    const allowed = this.#dialer.allowRedirect();
    if (!allowed) return false;
    this.#disconnect(now);
    this.#dialer.setUrl(url);
    this.#dialer.dialNow(now);
    return true;
  }

  /** Sends the next attempt to where a saved session is, unless the URL is empty. */
  restore(url: string): void {
    this.#dialer.setUrl(url);
  }

  /** Lets go of the connection and of any dial, and makes no attempt until `unpause`. */
  pause(now: Instant): void {
    this.#dialer.finish(now);
    this.#disconnect(now);
  }

  unpause(now: Instant): void {
    this.#dialer.startGiveUpTimer(now);
    this.#dialer.dialNow(now);
  }

  /** Closes for good. The caller tells the game, once that has heard everything else. */
  end(why: CloseError): void {
    this.socket.close();
    this.#dialer.cancelNext();
    this.#ended = why;
    this.#status = "closed";
  }

  /** Closes a connection that another is to follow. If the client had joined, its time to reconnect starts. */
  #disconnect(now: Instant): void {
    this.socket.close();
    this.#dialer.cancelNext();
    if (!isJoined(this.#status)) return;
    this.#dialer.startGiveUpTimer(now);
    this.#setStatus("reconnecting");
  }

  #setStatus(status: ReplicaStatus): void {
    if (this.#status === status) return;
    this.#status = status;
    this.#callbacks.queueStatus(status);
  }
}
