import type { Instant } from "./clock/domains.ts";
import { connected, dialDue, disconnected, interrupt, restore, save } from "./engine/connect.ts";
import { receive } from "./engine/downlink.ts";
import { type JoinOptions, Replica, type Tap } from "./engine/replica.ts";
import { deadline, poll } from "./engine/uplink.ts";
import { CloseError, messageOf } from "./errors.ts";
import { max } from "./math.ts";
import type { SessionStorage, Shelf } from "./storage.ts";
import { tapKey } from "./tap.ts";
import { addressOf } from "./transport/address.ts";
import { unreachable } from "./transport/conn.ts";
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

/** Is not zero, and is under 2 ** 53. `Math.random` will not do, since a game may seed it alike on every device. */
function randomClientId(): number {
  const [high, low] = crypto.getRandomValues(new Uint32Array(2));
  return (high >>> 11) * 2 ** 32 + low || 1;
}

export type Driver = ReturnType<typeof drive>;

/** Runs a replica by the real clock, on real connections, and through the life of a page. */
export function drive(game: URL, options: ConnectOptions, shelf: Shelf, saved: Uint8Array | undefined) {
  const report = options.onError ?? ((error: unknown) => (globalThis.reportError ?? console.error)(error));
  // The query is left out of the replica's URLs, so that each page's own applies to a saved session and a redirect.
  const host = { url: addressOf(game), clientId: randomClientId(), random: Math.random, report };
  const r = new Replica(options, host, now());
  const { link } = r;
  const onFrame = r.listeners<[elapsed: number]>();
  /** Are called after everything that happens, whether or not the game's callbacks are held. */
  const waiters = new Set<() => void>();

  let started = false;
  /** The game's callbacks wait while it is inside one. */
  let inGame = false;
  /** Counts the dials, so that one which the page's hiding has cut across is let go of. */
  let dials = 0;
  let hidden: Uint8Array | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let timerAt = Infinity;
  let frames: ReturnType<typeof setInterval> | undefined;

  /** Resolves once a condition holds, and rejects if the client closes first. */
  const until = (holds: () => boolean) =>
    new Promise<void>((resolve, reject) => {
      const check = () => {
        if (link.ended) reject(link.ended);
        else if (holds()) resolve();
        else return;
        waiters.delete(check);
      };
      waiters.add(check);
      check();
    });

  /** Lets the game's callbacks run, and starts its frames. */
  const start = () => {
    if (started) return;
    started = true;
    const { fps = "requestAnimationFrame" in globalThis ? undefined : 60 } = options;
    const animate = (at: number) => {
      if (link.ended) return;
      requestAnimationFrame(animate);
      frame(at);
    };
    if (fps === undefined) requestAnimationFrame(animate);
    else if (fps > 0) frames = setInterval(() => frame(), 1000 / fps);
    settle();
  };

  const frame = (at?: number) => {
    start();
    if (link.ended) return;
    callGame(() => {
      r.frame(now(), at as Instant | undefined);
      onFrame.call("", r.world.view.frame?.elapsed ?? 0);
    });
    settle();
  };

  /** Does what follows from anything that has happened: callbacks, a dial, the next timer, or the end of all three. */
  const settle = (): void => {
    callGame(() => r.dispatch(now()));
    for (const check of waiters) check();
    const url = dialDue(r, now());
    if (url) attempt(url);
    // A timer that is early does no harm, so one that is pending is moved only forward. But a hidden tab may hold one
    // that timers have set for a minute, longer than a session waits, so a dial gets a new one.
    const due = deadline(r);
    if (due < timerAt || !link.conn) {
      clearTimeout(timer);
      timerAt = due;
      if (due < Infinity) timer = setTimeout(wake, max(0, Math.ceil(due - now())));
    }
    if (link.ended) {
      clearInterval(frames);
      globalThis.removeEventListener?.("pagehide", hide);
      globalThis.removeEventListener?.("pageshow", show);
    }
  };

  const callGame = (f: () => void) => {
    if (inGame || !started) return;
    inGame = true;
    try {
      f();
    } finally {
      inGame = false;
    }
  };

  const wake = () => {
    timerAt = Infinity;
    poll(r, now());
    settle();
  };

  const attempt = async (url: string) => {
    const { token = "" } = options;
    const number = ++dials;
    let doing = "get a token: ";
    try {
      const text = await (typeof token === "function" ? token() : token);
      doing = "";
      const conn = await dial(url.includes("?") ? url : url + game.search, options);
      if (number !== dials) return conn.close();
      conn.onReceive = (bytes) => {
        receive(r, now(), conn, bytes);
        settle();
      };
      conn.onClose = (reason) => {
        disconnected(r, now(), conn, unreachable(reason));
        settle();
      };
      connected(r, now(), conn, text);
    } catch (error) {
      if (number === dials) disconnected(r, now(), link.conn, unreachable(doing + messageOf(error)));
    }
    settle();
  };

  // The page may be gone for good, or come back from the back/forward cache with this client still in it.
  const hide = () => {
    dials++;
    hidden = save(r);
    if (hidden) shelf.put(link.zone, hidden);
    interrupt(r);
  };

  const show = ({ persisted }: PageTransitionEvent) => {
    if (!persisted) return;
    const saved = shelf.take(link.zone);
    // A page that was shown meanwhile may have gone on with the session.
    if (saved && `${saved}` !== `${hidden}`) restore(r, saved);
    link.greeter.reconnecting = true;
    link.dialAt = link.lostAt = now();
    settle();
  };

  try {
    restore(r, saved);
  } catch (error) {
    throw new CloseError("malformed", `the saved session: ${messageOf(error)}`);
  }
  if (options[tapKey]) r.taps.add(options[tapKey]);
  globalThis.addEventListener?.("pagehide", hide);
  globalThis.addEventListener?.("pageshow", show);
  settle();
  return { replica: r, onFrame, until, start, frame, settle };
}
