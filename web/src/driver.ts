import type { Instant } from "./clock/domains.ts";
import {
  close,
  connected,
  type Dial,
  dialDue,
  disconnected,
  interrupt,
  restore,
  save,
  suspend,
} from "./engine/connect.ts";
import { receive } from "./engine/downlink.ts";
import { type JoinOptions, Replica } from "./engine/replica.ts";
import { deadline, poll } from "./engine/uplink.ts";
import { CloseError, messageOf } from "./errors.ts";
import { awaitLeavers, sendLeave, trackLeaver } from "./leaving.ts";
import type { SessionStorage, Shelf } from "./storage.ts";
import type { Tap } from "./tap.ts";
import { addressOf } from "./transport/address.ts";
import { unreachable } from "./transport/conn.ts";
import { dial, type TransportOptions } from "./transport/dial.ts";

/** The choices of `connect`. All times are in milliseconds. */
export interface ConnectOptions extends JoinOptions, TransportOptions {
  /** What the server turns into an account. A function is called for each connection, so it can renew the token. */
  token?: string | (() => string | Promise<string>);
  /**
   * Frames a second, by a timer. With 0 the game calls `client.frame()` from its own loop. The default is
   * `requestAnimationFrame`, or 60 where there is none.
   */
  fps?: number;
  /** Where the session waits while the page reloads: `sessionStorage` unless set. With false, a reload joins anew. */
  storage?: SessionStorage | false;
  /**
   * Whether to go on with the session that an earlier page left in `storage`. The default is true. With `createRoom` it
   * is true only in a page that was reloaded or gone back to, and until the player clicks or types there.
   */
  resume?: boolean;
  /**
   * As with `fetch`, an abort ends the joining, which rejects with the signal's reason, and after that it closes the
   * client. A session that was being resumed is kept for the next `connect`.
   */
  signal?: AbortSignal;
  /** From `client.suspend()`: the session to go on with. With the token of another account, the client gets a new one. */
  saved?: Uint8Array;
  /** Is given what a callback or a step function throws. The default reports it as the host does uncaught errors. */
  onError?: (error: unknown) => void;
  /** @internal */
  tap?: Tap;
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
  const address = addressOf(game);
  const choosesTransport = (options.transport ?? "auto") === "auto";
  const host = { url: address, clientId: randomClientId(), choosesTransport, random: Math.random, report };
  const r = new Replica(options, host, now());
  const { link } = r;
  const onFrame = r.listeners<[elapsed: number]>();
  /** Are called after everything that happens, whether or not the game's callbacks are held. */
  const waiters = new Set<() => void>();

  /** The caller has been given the client. */
  let handedOver = false;
  let started = false;
  /** The game's callbacks wait while it is inside one. */
  let inGame = false;
  /** Gives up the dial that is under way. */
  let dialling: AbortController | undefined;
  /** Settles once the connection that the newest hello took has ended. */
  let disconnection: Promise<void> | undefined;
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

  /** Notes that the caller is being given the client. It has until the next task to add its callbacks. */
  const handOver = () => {
    handedOver = true;
    setTimeout(start);
  };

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
    const wanted = dialDue(r, now());
    if (wanted) attempt(wanted);
    // A timer that is early does no harm, so one that is pending is moved only forward. But a hidden tab may hold one
    // that timers have set for a minute, longer than a session waits, so a dial gets a new one.
    const due = deadline(r);
    if (due < timerAt || !link.conn) {
      clearTimeout(timer);
      timerAt = due;
      if (due < Infinity) timer = setTimeout(wake, Math.max(0, Math.ceil(due - now())));
    }
    if (link.ended) {
      dialling?.abort();
      clearInterval(frames);
      options.signal?.removeEventListener("abort", abort);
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

  const open = (url: string, webSocket: boolean, signal: AbortSignal) => {
    const transport = webSocket ? "websocket" : options.transport;
    return dial(url.includes("?") ? url : url + game.search, { transport, WebSocket: options.WebSocket, signal });
  };

  const attempt = async ({ url, webSocket }: Dial) => {
    const { token = "" } = options;
    dialling = new AbortController();
    const { signal } = dialling;
    let doing = "get a token: ";
    try {
      const text = await (typeof token === "function" ? token() : token);
      doing = "";
      await awaitLeavers(address);
      signal.throwIfAborted();
      const conn = await open(url, webSocket, signal);
      if (signal.aborted) return conn.close();
      conn.onReceive = (bytes) => {
        receive(r, now(), conn, bytes);
        settle();
      };
      const ended = new Promise<void>((resolve) => {
        conn.onClose = (reason) => {
          resolve();
          disconnected(r, now(), conn, unreachable(reason));
          settle();
        };
      });
      connected(r, now(), conn, text);
      if (link.conn === conn) disconnection = ended;
    } catch (error) {
      if (!signal.aborted) disconnected(r, now(), undefined, unreachable(doing + messageOf(error)));
    }
    settle();
  };

  /** Keeps later clients from overtaking a hello that this one is about to walk away from. */
  const trackHello = () => {
    const unanswered = link.conn && !(link.welcomed && handedOver);
    if (unanswered && disconnection) trackLeaver(address, disconnection);
  };

  /** Closes the client, and frees its seat. */
  const leave = () => {
    trackHello();
    const rest = close(r);
    // There is one attempt, so it takes the transport that fails least.
    if (rest)
      trackLeaver(
        address,
        sendLeave(rest, (url, signal) => open(url, choosesTransport, signal)),
      );
    settle();
  };

  /** Closes the client, and returns its session. */
  const pause = () => {
    trackHello();
    const session = suspend(r);
    settle();
    return session;
  };

  const abort = () => {
    if (handedOver || !saved) return leave();
    // The session was here before this client, and the next `connect` may follow in the same task.
    const session = pause();
    if (session && !options.saved) shelf.putBack(session);
  };

  // The page may be gone for good, or come back from the back/forward cache with this client still in it.
  const hide = () => {
    dialling?.abort();
    link.dial = undefined;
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
  if (options.tap) r.taps.add(options.tap);
  r.onFinal.add(() => onFrame.call("", 0));
  options.signal?.addEventListener("abort", abort);
  globalThis.addEventListener?.("pagehide", hide);
  globalThis.addEventListener?.("pageshow", show);
  settle();
  return { replica: r, onFrame, until, handOver, frame, leave, pause };
}
