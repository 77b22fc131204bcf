import type { Instant } from "./clock/domains.ts";
import { connected, dialDue, disconnected, interrupt, restore, save } from "./engine/connect.ts";
import { receive } from "./engine/downlink.ts";
import type { Listeners } from "./engine/listeners.ts";
import { type JoinOptions, Replica, type Tap } from "./engine/replica.ts";
import { deadline, poll } from "./engine/uplink.ts";
import { CloseError, messageOf } from "./errors.ts";
import { type SessionStorage, Shelf } from "./storage.ts";
import { tapKey } from "./tap.ts";
import { type DialOptions, dial } from "./transport/dial.ts";

/** The choices of `connect`. All times are in milliseconds. */
export interface ConnectOptions extends JoinOptions, DialOptions {
  /** What the server turns into an account. A function is called for each connection, so it can renew the token. */
  token?: string | (() => string | Promise<string>);
  /**
   * Frames a second, by a timer. With 0 the game calls `client.frame()` from its own loop. The default is
   * `requestAnimationFrame`, or 60 where there is none.
   */
  fps?: number;
  /** Where the session waits while the page reloads: `sessionStorage` unless set. With false, a reload joins anew. */
  storage?: SessionStorage | false;
  /** From `client.suspend()`: the session to go on with. */
  saved?: Uint8Array;
  /** Is given what a callback or a step function throws. The default reports it as the host does uncaught errors. */
  onError?: (error: unknown) => void;
  /** @internal */
  [tapKey]?: Tap;
}

export const now = () => performance.now() as Instant;

export const unreachable = (cause: string) => new CloseError("unreachable", cause);

/** Runs a replica by the real clock, on real connections, and through the life of a page. */
export class Driver {
  readonly replica: Replica;
  readonly onFrame: Listeners<[elapsed: number]>;
  /** Are called after everything that happens, whether or not the game's callbacks are held. */
  readonly waiters = new Set<() => void>();
  #options: ConnectOptions;
  #query: string;
  #shelf: Shelf;

  /** The game's callbacks wait, since it has yet to add them or is inside one. */
  #held = true;
  #started = false;
  /** Counts the dials, so that one which the page's hiding has cut across is let go of. */
  #dials = 0;
  #hidden: Uint8Array | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #timerAt = Infinity;
  #frames: ReturnType<typeof setInterval> | undefined;

  constructor(game: URL, options: ConnectOptions, saved: Uint8Array | undefined) {
    // The query is left out of the replica's URLs, so that each page's own applies to a saved session and a redirect.
    const url = addressOf(game);
    const report = options.onError ?? ((error: unknown) => (globalThis.reportError ?? console.error)(error));
    const r = new Replica(options, { url, random: Math.random, report }, now());
    try {
      restore(r, saved);
    } catch (error) {
      throw new CloseError("malformed", `the saved session: ${messageOf(error)}`);
    }
    if (options[tapKey]) r.taps.add(options[tapKey]);
    this.replica = r;
    this.onFrame = r.listeners();
    this.#options = options;
    this.#query = game.search;
    this.#shelf = new Shelf(url, options);
    globalThis.addEventListener?.("pagehide", this.#hide);
    globalThis.addEventListener?.("pageshow", this.#show);
    this.settle();
  }

  /** Resolves once a condition holds, and rejects if the client closes first. */
  until(holds: () => boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      const check = () => {
        const { ended } = this.replica.link;
        if (ended) reject(ended);
        else if (holds()) resolve();
        else return;
        this.waiters.delete(check);
      };
      this.waiters.add(check);
      check();
    });
  }

  /** Lets the game's callbacks run, and starts its frames. */
  start(): void {
    if (this.#started) return;
    this.#started = true;
    this.#held = false;
    const { fps = "requestAnimationFrame" in globalThis ? undefined : 60 } = this.#options;
    const animate = (at: number) => {
      if (this.replica.link.ended) return;
      requestAnimationFrame(animate);
      this.frame(at);
    };
    if (fps === undefined) requestAnimationFrame(animate);
    else if (fps > 0) this.#frames = setInterval(() => this.frame(), 1000 / fps);
    this.settle();
  }

  frame(at?: number): void {
    const r = this.replica;
    this.start();
    if (r.link.ended) return;
    this.#callGame(() => {
      r.frame(now(), at as Instant | undefined);
      this.onFrame.call("", r.world.view.frame?.elapsed ?? 0);
    });
    this.settle();
  }

  /** Does what follows from anything that has happened: callbacks, a dial, the next timer, or the end of all three. */
  settle(): void {
    const r = this.replica;
    this.#callGame(() => r.dispatch(now()));
    for (const check of this.waiters) check();
    const url = dialDue(r, now());
    if (url) this.#dial(url);
    // A timer that is early does no harm, so one that is pending is moved only forward. But a hidden tab may hold one
    // that timers have set for a minute, longer than a session waits, so a dial gets a new one.
    const due = deadline(r);
    if (due < this.#timerAt || !r.link.conn) {
      clearTimeout(this.#timer);
      this.#timerAt = due;
      if (due < Infinity) this.#timer = setTimeout(this.#wake, Math.max(0, Math.ceil(due - now())));
    }
    if (r.link.ended) {
      clearInterval(this.#frames);
      globalThis.removeEventListener?.("pagehide", this.#hide);
      globalThis.removeEventListener?.("pageshow", this.#show);
    }
  }

  #callGame(f: () => void): void {
    if (this.#held) return;
    this.#held = true;
    try {
      f();
    } finally {
      this.#held = false;
    }
  }

  #wake = () => {
    this.#timerAt = Infinity;
    poll(this.replica, now());
    this.settle();
  };

  async #dial(url: string): Promise<void> {
    const r = this.replica;
    const { token = "" } = this.#options;
    const attempt = ++this.#dials;
    let doing = "get a token: ";
    try {
      const text = await (typeof token === "function" ? token() : token);
      doing = "";
      const conn = await dial(url.includes("?") ? url : url + this.#query, this.#options);
      if (attempt !== this.#dials) return conn.close();
      conn.onReceive = (bytes) => {
        receive(r, now(), conn, bytes);
        this.settle();
      };
      conn.onClose = (reason) => {
        disconnected(r, now(), conn, unreachable(reason));
        this.settle();
      };
      connected(r, now(), conn, text);
    } catch (error) {
      if (attempt === this.#dials) disconnected(r, now(), r.link.conn, unreachable(doing + messageOf(error)));
    }
    this.settle();
  }

  // The page may be gone for good, or come back from the back/forward cache with this client still in it.
  #hide = () => {
    const r = this.replica;
    this.#dials++;
    this.#hidden = save(r);
    if (this.#hidden) this.#shelf.put(r.link.zone, this.#hidden);
    interrupt(r);
  };

  #show = ({ persisted }: PageTransitionEvent) => {
    if (!persisted) return;
    const r = this.replica;
    const saved = this.#shelf.take(r.link.zone);
    // A page that was shown meanwhile may have gone on with the session.
    if (saved && `${saved}` !== `${this.#hidden}`) restore(r, saved);
    r.link.dialAt = r.link.lostAt = now();
    this.settle();
  };
}

/** A game's URL without its query. */
export const addressOf = (game: URL): string => game.origin + game.pathname.replace(/\/+$/, "");
