import type { Instant } from "./clock/domains.ts";
import { CloseError, messageOf } from "./errors.ts";
import { awaitLeavers, sendLeave, trackLeaver } from "./leaving.ts";
import type { ConnectOptions } from "./options.ts";
import type { Conn } from "./protocol/conn.ts";
import type { Dial } from "./replica/dialer.ts";
import { Listeners } from "./replica/listeners.ts";
import { Replica } from "./replica/replica.ts";
import type { Wish } from "./replica/wish.ts";
import type { SessionStore } from "./storage.ts";
import { addressOf } from "./transport/address.ts";
import { dial } from "./transport/dial.ts";

const defaultFps = 60;

export const now = () => performance.now() as Instant;

/** Is not zero, and is under 2 ** 53. `Math.random` will not do, since a game may seed it alike on every device. */
function randomClientId(): number {
  const [high, low] = crypto.getRandomValues(new Uint32Array(2));
  return (high >>> 11) * 2 ** 32 + low || 1;
}

const reportUncaught = (error: unknown) => (globalThis.reportError ?? console.error)(error);

/** Runs a replica by the real clock, on real connections, and through the life of a page. */
export class Driver {
  readonly replica: Replica;
  readonly onFrame: Listeners<[elapsed: number]>;
  #url: URL;
  #options: ConnectOptions;
  #store: SessionStore | undefined;
  /** An abort is to leave the session for the next client. */
  #keepsSession: boolean;
  /** Are called after everything that happens, even while the game's callbacks wait. */
  #waiters = new Set<() => void>();

  /** The caller has been given the client. */
  #handedOver = false;
  /** It has had time to add its callbacks, so they may run. */
  #started = false;
  /** The game is inside a callback, so the next ones wait. */
  #inCallback = false;

  /** Gives up the dial that is under way. */
  #dialling: AbortController | undefined;
  /** Resolves once the connection that took the newest hello has ended. */
  #disconnection: Promise<void> | undefined;
  /** The session as it was when the page was last hidden. */
  #savedAtHide: Uint8Array | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #timerAt = Infinity;
  /** When the game last asked for a frame or, before that, for the client. */
  #gameFrameCalledAt = now();
  #frameTimer: ReturnType<typeof setInterval> | undefined;

  /** Starts to connect. It throws a CloseError if the saved session is malformed. */
  constructor(url: URL, wish: Wish, options: ConnectOptions, store?: SessionStore, saved?: Uint8Array) {
    const onError = options.onError ?? reportUncaught;
    this.#url = url;
    this.#options = options;
    this.#store = store;
    this.#keepsSession = saved !== undefined;
    this.onFrame = new Listeners(onError);
    this.replica = new Replica(now(), wish, options, {
      // The query is left out, so that each page's own applies to a saved session and to a redirect.
      url: addressOf(url),
      clientId: randomClientId(),
      choosesTransport: this.#choosesTransport,
      random: Math.random,
      onError,
      warn: (text) => console.warn(text),
    });
    try {
      if (saved) this.replica.restore(saved);
    } catch (error) {
      throw new CloseError("malformed", `the saved session: ${messageOf(error)}`);
    }
    if (options.tap) this.replica.taps.add(options.tap);
    if (options.onQueue) this.replica.callbacks.onQueue.add(options.onQueue);
    this.replica.callbacks.onFinalState.add(() => this.onFrame.call(0));
    options.signal?.addEventListener("abort", this.#onAbort);
    globalThis.addEventListener?.("pagehide", this.#onPageHide);
    globalThis.addEventListener?.("pageshow", this.#onPageShow);
    this.#update();
  }

  /** Resolves once a condition holds, and rejects if the client closes first. */
  until(holds: () => boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      const check = () => {
        const { ended } = this.replica;
        if (!ended && !holds()) return;
        this.#waiters.delete(check);
        if (ended) reject(ended);
        else resolve();
      };
      this.#waiters.add(check);
      check();
    });
  }

  /** Is {@link until}, but rejects with the reason of an abort. */
  untilOrAborted(holds: () => boolean): Promise<void> {
    return this.until(holds).finally(() => this.#options.signal?.throwIfAborted());
  }

  /** Notes that the caller is being given the client. It has until the next task to add its callbacks. */
  handOver(): void {
    this.#handedOver = true;
    this.#keepsSession = false;
    setTimeout(() => this.#start());
  }

  /**
   * Runs a frame for the game's own loop. On the clock of `performance.now()`, a frame begins between the last call and
   * this one. Any other timestamp may be of another clock, which would hold the client back or stop it, so it is not used.
   */
  frameFromGame(at: number | undefined): void {
    const calledAt = now();
    const isOnOurClock = at !== undefined && at >= this.#gameFrameCalledAt && at <= calledAt;
    this.#gameFrameCalledAt = calledAt;
    this.#frame(isOnOurClock ? at : undefined);
  }

  #frame(at?: number): void {
    this.#start();
    if (this.replica.ended) return;
    this.#callGame(() => {
      this.replica.frame(now(), at as Instant | undefined);
      this.onFrame.call(this.replica.session?.view.frame?.elapsed ?? 0);
    });
    this.#update();
  }

  /** Closes the client, and frees its seat. */
  close(): void {
    this.#trackAbandonedHello();
    const leave = this.replica.close();
    if (leave) {
      // There is one attempt, so it takes WebSocket, which fails least.
      const done = sendLeave(leave, (url, signal) => this.#open(url, this.#choosesTransport, signal));
      trackLeaver(addressOf(this.#url), done);
    }
    this.#update();
  }

  /** Closes the client, and returns its session. */
  suspend(): Uint8Array | undefined {
    this.#trackAbandonedHello();
    const saved = this.replica.suspend();
    this.#update();
    return saved;
  }

  get #choosesTransport(): boolean {
    return (this.#options.transport ?? "auto") === "auto";
  }

  /** Lets the game's callbacks run, and starts its frames. */
  #start(): void {
    if (this.#started) return;
    this.#started = true;
    const { fps } = this.#options;
    if (fps === undefined && "requestAnimationFrame" in globalThis) {
      requestAnimationFrame(this.#onAnimationFrame);
    } else if (fps === undefined || fps > 0) {
      this.#frameTimer = setInterval(() => this.#frame(), 1000 / (fps ?? defaultFps));
    }
    this.#update();
  }

  /** Does what follows from anything that has happened: callbacks, a dial, the next timer, or cleaning up. */
  #update(): void {
    // To abort in a queue is to cancel, however the client got there.
    if (this.replica.status === "queued") this.#keepsSession = false;
    this.#callGame(() => this.replica.dispatch(now()));
    for (const check of this.#waiters) check();
    const wanted = this.replica.dial(now());
    if (wanted) this.#connect(wanted);
    this.#setTimer();
    if (this.replica.ended) this.#cleanUp();
  }

  #callGame(run: () => void): void {
    // The caller hears of a queue while it is still waiting for the client.
    const mayCall = this.#started || this.replica.session?.service === "queue";
    if (this.#inCallback || !mayCall) return;
    this.#inCallback = true;
    try {
      run();
    } finally {
      this.#inCallback = false;
    }
  }

  /**
   * A timer that fires early does no harm, so a pending one is replaced only by an earlier one. The exception is a dial.
   * A hidden tab may hold back for a minute a timer that another timer has set, which is longer than a session waits.
   */
  #setTimer(): void {
    const due = this.replica.deadline;
    if (due >= this.#timerAt && this.replica.socket.conn) return;
    clearTimeout(this.#timer);
    this.#timerAt = due;
    if (due < Infinity) this.#timer = setTimeout(this.#onTimer, Math.max(0, Math.ceil(due - now())));
  }

  #cleanUp(): void {
    this.#dialling?.abort();
    clearInterval(this.#frameTimer);
    this.#options.signal?.removeEventListener("abort", this.#onAbort);
    globalThis.removeEventListener?.("pagehide", this.#onPageHide);
    globalThis.removeEventListener?.("pageshow", this.#onPageShow);
  }

  async #connect({ url, webSocket }: Dial): Promise<void> {
    this.#dialling = new AbortController();
    const { signal } = this.#dialling;
    try {
      const token = await this.#getToken();
      await awaitLeavers(addressOf(this.#url));
      signal.throwIfAborted();
      const conn = await this.#open(url, webSocket, signal);
      if (signal.aborted) {
        conn.close();
        return;
      }
      this.#attach(conn, token);
    } catch (error) {
      if (!signal.aborted) this.replica.disconnected(now(), undefined, messageOf(error));
    }
    this.#update();
  }

  async #getToken(): Promise<string> {
    const { token = "" } = this.#options;
    try {
      return typeof token === "function" ? await token() : token;
    } catch (error) {
      throw new Error(`get a token: ${messageOf(error)}`);
    }
  }

  #open(url: string, webSocket: boolean, signal: AbortSignal): Promise<Conn> {
    const transport = webSocket ? "websocket" : this.#options.transport;
    const withQuery = url.includes("?") ? url : url + this.#url.search;
    return dial(withQuery, { transport, WebSocket: this.#options.WebSocket, signal });
  }

  #attach(conn: Conn, token: string): void {
    conn.onReceive = (bytes) => {
      this.replica.receive(now(), conn, bytes);
      this.#update();
    };
    const ended = new Promise<void>((resolve) => {
      conn.onClose = (reason) => {
        resolve();
        this.replica.disconnected(now(), conn, reason);
        this.#update();
      };
    });
    this.replica.connected(now(), conn, token);
    if (this.replica.socket.conn === conn) this.#disconnection = ended;
  }

  /** Makes later clients wait for a hello that this one is about to abandon, so that theirs cannot overtake it. */
  #trackAbandonedHello(): void {
    const { conn, isWelcomed } = this.replica.socket;
    const isJoining = conn && !(isWelcomed && this.#handedOver);
    if (isJoining && this.#disconnection) trackLeaver(addressOf(this.#url), this.#disconnection);
  }

  #onTimer = (): void => {
    this.#timerAt = Infinity;
    this.replica.poll(now());
    this.#update();
  };

  #onAnimationFrame = (at: number): void => {
    if (this.replica.ended) return;
    requestAnimationFrame(this.#onAnimationFrame);
    this.#frame(at);
  };

  #onAbort = (): void => {
    if (!this.#keepsSession) {
      this.close();
      return;
    }
    // The session was here before this client, and the next `connect` may follow in the same task.
    const saved = this.suspend();
    if (saved && !this.#options.saved) this.#store?.putBack(saved);
  };

  /** The page may be gone for good, or come back from the back/forward cache with this client still in it. */
  #onPageHide = (): void => {
    this.#dialling?.abort();
    this.#savedAtHide = this.replica.save();
    if (this.#savedAtHide) this.#store?.put(this.replica.seat.zone, this.#savedAtHide);
    this.replica.pause();
  };

  #onPageShow = ({ persisted }: PageTransitionEvent): void => {
    if (!persisted) return;
    const saved = this.#store?.take(this.replica.seat.zone);
    // A page that was shown meanwhile may have gone on with the session.
    if (saved && saved.join() !== this.#savedAtHide?.join()) this.replica.restore(saved);
    this.replica.unpause(now());
    this.#update();
  };
}
