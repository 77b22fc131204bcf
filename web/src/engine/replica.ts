// The client's machine, as in Go's internal/engine, whose files of the same names explain the method. It is pure: a
// driver passes in the time and the packets that arrived, and asks for the next deadline.

import type { Instant } from "../clock/domains.ts";
import type { LeadOptions } from "../clock/lead.ts";
import type { AnyGame, Motion, Move } from "../game.ts";
import type { Loose } from "../loose.ts";
import type { Options as ViewOptions } from "../playout/types.ts";
import type { Counters, SnapshotStats } from "../stats.ts";
import type { Tap } from "../tap.ts";
import { Link, type Status } from "./connect.ts";
import { flushMail, type Stamp } from "./correspondence.ts";
import type { Game } from "./game.ts";
import { Listeners, type Report } from "./listeners.ts";
import type { Occurrence } from "./log.ts";
import { Mail } from "./mail.ts";
import type { Mirror } from "./mirror.ts";
import type { Change } from "./poses.ts";
import { type Control, tickInputs } from "./sampler.ts";
import { sendUpdate } from "./uplink.ts";
import { draw } from "./view.ts";

/** What a client joins, and how it keeps time. */
export interface JoinOptions {
  /** A zone's name or a room code. Without one, the server's default zone. */
  zone?: string;
  /** Without a `zone`, asks for a new one under a fresh room code, which `client.zone` then gives. */
  createRoom?: boolean;
  /** The hash that `tactus types` writes. With it, a server that has another schema is refused. */
  schemaHash?: string;
  /** How the render clock chooses its delay. */
  view?: ViewOptions;
  /** How far inputs run ahead of the server. */
  lead?: LeadOptions;
  /** A wish for how far ahead of the server an input may be. The default is the server's. */
  inputWindow?: number;
  /** A wish for how long to wait for a missing snapshot before asking for it. The default is the server's. */
  reorderGrace?: number;
  /** Ends the attempts to reconnect. The default is two minutes. */
  giveUpAfter?: number;
}

/** What a driver gives a replica. */
export interface Host {
  /** Where the driver is asked to dial first. */
  url: string;
  /** Is random, and new for each replica. */
  clientId: number;
  /** The driver can dial a WebSocket in place of WebTransport. */
  choosesTransport?: boolean;
  /** Gives numbers from 0 to 1, which spread the attempts of many clients over time. */
  random(): number;
  report: Report;
}

/**
 * A client's copy of a zone, with everything that keeps it joined and in time.
 *
 * A driver dials when `dialDue` says so, and reports with `connected` or `disconnected`. It passes each envelope to
 * `receive`, calls `poll` at `deadline`, and calls `frame` for each frame. The game's callbacks run only inside
 * `frame` and `dispatch`.
 */
export class Replica {
  readonly options: JoinOptions;
  readonly host: Host;
  now: Instant;
  /** When the newest frame began. Packets may have been handled since. */
  frameAt: Instant;
  readonly link: Link;
  mail = new Mail();
  // These two are set by the first welcome, and nothing that needs them runs before it.
  game!: Game;
  world!: Mirror;
  controls: Control[] = [];
  noPrediction = false;
  noInterpolation = false;

  readonly counters: Counters = {
    snapshots: 0,
    lateSnapshots: 0,
    duplicateSnapshots: 0,
    repairs: 0,
    fullSyncs: 0,
    foreignPackets: 0,
    inputs: 0,
    lateInputs: 0,
    corrections: 0,
    withdrawn: 0,
    staleMessages: 0,
    refusedStamps: 0,
    reconnects: 0,
    fallbacks: 0,
    droppedDatagrams: 0,
    bytesIn: 0,
    bytesOut: 0,
    packetsIn: 0,
    packetsOut: 0,
  };
  serverLag = 0;
  snapshot = { id: 0, tick: 0, time: 0, arrivedAt: 0, bytes: 0, entities: 0, repaired: false } as SnapshotStats;

  /** For the game, in the order in which their causes arrived. */
  readonly calls: (() => void)[] = [];
  readonly moves = new Map<string, Move<AnyGame, Loose, Loose>>();
  readonly motions = new Map<string, Motion<AnyGame, Loose>>();
  readonly taps = new Set<Tap>();
  readonly onStatus = this.listeners<[Status]>();
  /** The view has taken the server's last state, and the client is about to say that it has closed. */
  readonly onFinal = this.listeners<[]>();
  readonly onEnter = this.listeners<[]>();
  readonly onMissed = this.listeners<[]>();
  readonly onSnapshot = this.listeners<[SnapshotStats]>();
  readonly onArrival = this.listeners<[SnapshotStats]>();
  readonly onChange = this.listeners<[Change, Loose]>();
  readonly onEvent = this.listeners<[Loose, Occurrence]>();
  readonly onWithdrawn = this.listeners<[Loose, Occurrence]>();
  readonly onMessage = this.listeners<[Loose, Stamp]>();

  /** The replica wants to dial at once. */
  constructor(options: JoinOptions, host: Host, now: Instant) {
    this.options = options;
    this.host = host;
    this.now = this.frameAt = now;
    this.link = new Link(host.url, options.zone ?? "", host.clientId, now);
  }

  listeners<Args extends unknown[]>(): Listeners<Args> {
    return new Listeners((error) => this.host.report(error));
  }

  /** Notes the time of a driver's call. */
  advance(now: Instant): void {
    this.now = Math.max(this.now, now) as Instant;
  }

  /** Queues a call of the game's callbacks. */
  tell<Args extends unknown[]>(listeners: Listeners<Args>, name: string, ...args: Args): void {
    this.calls.push(() => listeners.call(name, ...args));
  }

  /**
   * Advances the client to a frame that began at `at`: it samples and sends the inputs that are due, predicts, moves
   * the render clock, and runs the callbacks of what that clock has passed. The view of a client that has closed stays
   * as it is.
   */
  frame(now: Instant, at = now): void {
    this.dispatch(now);
    this.frameAt = Math.max(this.frameAt, Math.min(at, this.now)) as Instant;
    if (!this.world || this.link.ended) return;
    if (tickInputs(this.world)) sendUpdate(this, true);
    draw(this.world);
    this.dispatch(now);
  }

  /** Runs the callbacks that do not wait for the render clock: messages, replies and changes of status. */
  dispatch(now: Instant): void {
    this.advance(now);
    while (this.calls.length) this.calls.shift()!();
    flushMail(this);
  }
}
