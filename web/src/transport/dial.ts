import { messageOf } from "../errors.ts";
import type { Conn, TransportKind } from "../protocol/conn.ts";
import { addressOf, parseURL, under } from "./address.ts";
import type { Attempt } from "./conn.ts";
import { openWebSocket, type WebSocketConstructor } from "./websocket.ts";
import { openWebTransport } from "./webtransport.ts";

/** How to reach a server. */
export interface TransportOptions {
  /** Insists on one transport. The default, "auto", takes WebTransport for as long as it works. */
  transport?: TransportKind | "auto";
  /** Stands in for the global `WebSocket`, which Node 20 lacks. */
  WebSocket?: WebSocketConstructor;
}

/** The choices of `dial`. */
export interface DialOptions extends TransportOptions {
  /** Gives up the dialing. It has no effect on a connection that has been returned. */
  signal?: AbortSignal;
}

interface Info {
  tactus?: boolean;
  webtransport?: { host?: string; port: number; hashes?: string[]; pass: string };
}

/** How long dialing may take, in milliseconds. */
const dialTimeout = 15_000;
/** Gives up on a server that has hung or lost power, in time for a client to try another. */
const infoTimeout = 6000;

/** Connects to the game at `url`, by WebSocket if WebTransport is missing, refused or silent. */
export async function dial(url: string | URL, options: DialOptions = {}): Promise<Conn> {
  const { transport = "auto", WebSocket: Socket = globalThis.WebSocket } = options;
  const game = parseURL(url);
  options.signal?.throwIfAborted();
  // Whatever ends the dialing aborts this, which stops all that is still under way.
  const over = new AbortController();
  const { signal } = over;
  const givenUp = new Promise<never>((_, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
  });
  const abort = () => over.abort(options.signal?.reason);
  const giveUpAfter = (ms: number) => setTimeout(() => over.abort(new Error(`no answer within ${ms / 1000}s`)), ms);
  const dialTimer = giveUpAfter(dialTimeout);
  const infoTimer = giveUpAfter(infoTimeout);
  options.signal?.addEventListener("abort", abort);
  const attempts = new Map<TransportKind, Attempt>();
  let winner: Conn | undefined;
  const start = (kind: TransportKind, attempt: Attempt) => {
    attempts.set(kind, attempt);
    return attempt.opened;
  };

  const connect = async () => {
    if (!/^(auto|websocket|webtransport)$/.test(transport)) throw new Error(`unknown transport "${transport}"`);
    const asked = performance.now();
    const response = await fetch(under(game, "info"), { signal }).catch(() => {
      throw new Error("no answer, or this page's origin is not allowed");
    });
    const roundTrip = performance.now() - asked;
    const info: Info | undefined = await response.json().catch(() => {});
    clearTimeout(infoTimer);
    signal.throwIfAborted();
    if (!info?.tactus) throw new Error(`no Tactus server there (HTTP ${response.status})`);

    const overWebTransport = async () => {
      const offer = info.webtransport;
      if (!offer) throw new Error("the server offers no WebTransport");
      if (!globalThis.WebTransport) throw new Error("WebTransport is not available here");
      // An IPv6 address needs brackets in a URL.
      const host = offer.host?.replace(/.*:.*/, "[$&]") ?? game.hostname;
      const url = under(game, `wt/${offer.pass}`, `https://${host}:${offer.port}`);
      return start("webtransport", openWebTransport(url, offer.hashes));
    };
    const overWebSocket = async () => {
      if (!Socket) throw new Error('no WebSocket here: pass the one from the "ws" package as an option');
      return start("websocket", openWebSocket(under(game, "ws").replace("http", "ws"), Socket));
    };
    if (transport === "websocket") return overWebSocket();
    if (transport === "webtransport") return overWebTransport();
    // WebTransport gets the round trips that it needs, and time to resend a lost packet.
    return race(500 + 3 * roundTrip, overWebTransport, overWebSocket, signal);
  };

  try {
    winner = await Promise.race([connect(), givenUp]);
    return winner;
  } catch (error) {
    throw new Error(`connect to ${addressOf(game)}: ${messageOf(error)}`);
  } finally {
    clearTimeout(dialTimer);
    clearTimeout(infoTimer);
    options.signal?.removeEventListener("abort", abort);
    over.abort();
    for (const [kind, attempt] of attempts) {
      if (kind !== winner?.kind) attempt.abandon();
    }
  }
}

/** Returns `first`'s connection unless that fails or outlasts `grace`. `second` starts halfway, to be ready by then. */
export async function race(
  grace: number,
  first: () => Promise<Conn>,
  second: () => Promise<Conn>,
  signal?: AbortSignal,
): Promise<Conn> {
  let why = `no answer on UDP within ${Math.round(grace)} ms`;
  const preferred = first();
  const outcome = preferred.catch((error) => {
    why = error.message;
  });
  const wait = () => Promise.race([outcome, sleep(grace / 2, signal)]);
  if (await wait()) return preferred;
  signal?.throwIfAborted();
  const spare = second();
  // If the first wins, nobody waits for the second, and its failure must not count as unhandled.
  spare.catch(() => {});
  if (await wait()) return preferred;
  const conn = await Promise.any([preferred, spare]).catch(() => spare);
  if (conn.kind === "websocket") conn.fellBack = why;
  return conn;
}

/** Resolves after a time, or at an abort. */
function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    signal?.addEventListener("abort", () => {
      clearTimeout(timer);
      resolve();
    });
  });
}
