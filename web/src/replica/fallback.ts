/**
 * How long WebTransport may go unanswered: eight pings. The time that its dial took is added, up to as much again,
 * since that grows with the round trip.
 */
const basePatience = 2000;
/** How long a connection that replaced a silent one must work for WebTransport to be trusted again. */
const probation = 10_000;

/**
 * Notices a WebTransport connection that is open and carries nothing. The welcome shows that the stream works both ways,
 * and a pong that datagrams do.
 *
 * Silence alone may be an outage, so the connection is kept, and a spare one is dialled beside it. The spare takes over
 * only if it opens while the silence lasts.
 */
export class Fallback {
  #patience: number;
  #openedAt: number;
  /** The connection replaced a silent one. */
  #isSpare: boolean;

  /** When the oldest unanswered hello or ping was sent, or Infinity. */
  #askedAt: number;
  /** No spare is dialled before this. */
  #retryAt = 0;
  /** A pong has come. */
  #proven = false;
  /** A spare has failed in this silence. */
  #outage = false;

  /** Watches a connection whose hello leaves now. */
  constructor(now: number, dialTook: number, isSpare: boolean) {
    this.#patience = basePatience + Math.min(dialTook, basePatience);
    this.#openedAt = now;
    this.#isSpare = isSpare;
    this.#askedAt = now;
  }

  pinged(now: number): void {
    this.#askedAt = Math.min(this.#askedAt, now);
  }

  /** Notes that the server has the hello. */
  answered(): void {
    this.#askedAt = Infinity;
    this.#outage = false;
  }

  ponged(): void {
    this.answered();
    this.#proven = true;
  }

  spareFailed(now: number): void {
    this.#retryAt = now + basePatience / 2;
    this.#outage = true;
  }

  /** When the connection counts as silent, unless an answer comes first. */
  silentAt(): number {
    return this.#askedAt + this.#patience;
  }

  /** When to dial a spare. */
  spareAt(): number {
    return Math.max(this.silentAt(), this.#retryAt);
  }

  /**
   * Whether the next connection should be a WebSocket. WebTransport gets another chance if it has worked, or if nothing
   * else got through either.
   */
  blamesTransport(): boolean {
    if (!this.#proven) return this.#isSpare || !this.#outage;
    return this.#isSpare && !this.#outage && this.#askedAt < this.#openedAt + probation;
  }
}
