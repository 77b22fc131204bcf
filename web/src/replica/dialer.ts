import type { Instant } from "../clock/domains.ts";
import type { CloseError } from "../errors.ts";
import { maxRedirects } from "../protocol/hello.ts";
import { isJoined, type ReplicaStatus } from "./callbacks.ts";

const firstBackoff = 100;
const longestBackoff = 2000;
const defaultGiveUp = 120_000;
/** How long a first join goes on while the server says that it is unavailable. */
const joinPatience = 15_000;
/** Bounds the further attempts of a first join that has reason to expect a server. */
const maxJoinRetries = 4;

/** A connection that the driver is to make. */
export interface Dial {
  readonly url: string;
  /** Rules out WebTransport, which has opened and then carried nothing. */
  readonly webSocket: boolean;
  readonly at: Instant;
  /** It is made beside a connection that has fallen silent. */
  readonly isSpare: boolean;
}

export interface DialerOptions {
  /** Where the driver is asked to dial first. */
  readonly url: string;
  readonly giveUpAfter?: number;
  /** Gives numbers from 0 to 1, which spread the attempts of many clients over time. */
  readonly random: () => number;
}

/** Decides when and where to connect, and when to give up. */
export class Dialer {
  #options: DialerOptions;
  #url: string;
  /** Of the cluster's other servers. */
  #otherUrls: string[] = [];
  /** Lasts from a fallback until a connection is lost, so that a move does not wait for the fallback again. */
  #avoidWebTransport = false;
  #nextAt: number;
  /** The dial under way. There are never two. */
  #current: Dial | undefined;
  /** When the connection was lost, or the first join began. */
  #since: Instant;
  #attempts = 0;
  #redirects = 0;

  /** The first attempt is due at once. */
  constructor(now: Instant, options: DialerOptions) {
    this.#options = options;
    this.#url = options.url;
    this.#nextAt = now;
    this.#since = now;
  }

  /** Where the next attempt goes. */
  get url(): string {
    return this.#url;
  }

  /** When it is due. That is Infinity while dialling or connected. */
  get nextAt(): number {
    return this.#nextAt;
  }

  get isDialling(): boolean {
    return this.#current !== undefined;
  }

  /** An attempt has failed since the last welcome. */
  get hasFailed(): boolean {
    return this.#attempts > 0;
  }

  start(now: Instant, webSocket: boolean, isSpare: boolean): Dial {
    this.cancelNext();
    this.#current = { url: this.#url, webSocket: webSocket || this.#avoidWebTransport, at: now, isSpare };
    return this.#current;
  }

  /** Returns the dial that was under way. A driver that connects unasked is taken to have dialled just now. */
  finish(now: Instant): Dial {
    const dial = this.#current ?? { url: this.#url, webSocket: false, at: now, isSpare: false };
    this.#current = undefined;
    return dial;
  }

  cancelNext(): void {
    this.#nextAt = Infinity;
  }

  /** Plans an attempt at once. */
  dialNow(now: Instant): void {
    this.#nextAt = now;
  }

  /** Sends the next attempt elsewhere, unless the URL is empty. */
  setUrl(url: string): void {
    if (url) this.#url = url;
  }

  avoidWebTransport(avoid: boolean): void {
    this.#avoidWebTransport = avoid;
  }

  /** Starts the time that reconnecting may take. */
  startGiveUpTimer(now: Instant): void {
    this.#since = now;
  }

  welcomed(otherUrls: string[]): void {
    this.#attempts = 0;
    this.#redirects = 0;
    this.#otherUrls = otherUrls;
  }

  /** Decides whether to connect again. A first join mostly does not, since its caller is waiting to hear why. */
  shouldRetry(now: Instant, why: CloseError, status: ReplicaStatus, hasSeat: boolean): boolean {
    const waited = now - this.#since;
    const giveUpAfter = this.#options.giveUpAfter || defaultGiveUp;
    if (isJoined(status)) return true;
    if (status === "reconnecting") return waited < giveUpAfter;
    if (why.code === "unavailable") return waited < Math.min(giveUpAfter, joinPatience);
    if (this.#avoidWebTransport) return true;
    // A saved session is worth a few attempts. So is a redirect: its server may have died, and the one that sent the
    // client there will know better by now.
    const wasRedirected = this.#url !== this.#options.url;
    return (hasSeat || wasRedirected) && this.#attempts < maxJoinRetries;
  }

  /** Plans the next attempt. The first to reconnect goes to the same server, and the rest round all that are known. */
  backOff(now: Instant, joining: boolean): void {
    if (this.#attempts > 0 || joining) {
      const urls = [this.#options.url, ...this.#otherUrls];
      this.#url = urls[this.#attempts % urls.length];
    }
    const backoff = Math.min(firstBackoff * 2 ** this.#attempts, longestBackoff);
    this.#nextAt = now + backoff * (0.5 + this.#options.random());
    this.#attempts += 1;
  }

  /** Counts a redirect. It returns false for one too many in a row. */
  allowRedirect(): boolean {
    const allowed = this.#redirects < maxRedirects;
    this.#redirects = allowed ? this.#redirects + 1 : 0;
    return allowed;
  }
}
