// The client's machine, as in Go's internal/replica. It is pure: a driver passes in the time and the packets. view/
// interpolates, predict/ predicts, and this folder connects them to the server and to the game.

import type { Epoch, Instant, SnapshotId } from "../clock/domains.ts";
import type { Schedule } from "../clock/schedule.ts";
import { CloseError, messageOf, SendError } from "../errors.ts";
import { StepFunctions } from "../game/functions.ts";
import type { Game, Input, Payload } from "../game/game.ts";
import type { Conn } from "../protocol/conn.ts";
import type { CloseCode } from "../protocol/goodbye.ts";
import { maxRedirects } from "../protocol/hello.ts";
import { checkStamp, pack } from "../protocol/messages.ts";
import type { ClientStats } from "../stats.ts";
import { decode, encode } from "../wire/codec.ts";
import {
  type Goodbye,
  type QueueStatus,
  type Redirect,
  SavedSession,
  ServerEnvelope,
  type Welcome,
} from "../wire/messages.ts";
import { MalformedError } from "../wire/wire.ts";
import { Callbacks, type ReplicaStatus } from "./callbacks.ts";
import { Connection } from "./connection.ts";
import type { Dial } from "./dialer.ts";
import { ListedRooms } from "./finding.ts";
import { Frames } from "./frames.ts";
import { Greeter, type Progress } from "./greeter.ts";
import { Leave } from "./leave.ts";
import { Messages, maxBacklog, type Requester } from "./messages.ts";
import type { Host, JoinOptions } from "./options.ts";
import { StepsVersion } from "./outdated.ts";
import { newReadings } from "./readings.ts";
import { Reporter } from "./reports.ts";
import { Session } from "./session.ts";
import type { Socket } from "./socket.ts";
import type { Tap } from "./tap.ts";
import { readWelcome, serviceOf } from "./welcome.ts";
import type { Wish } from "./wish.ts";

/**
 * A client's copy of a zone, with everything that keeps it joined and in time.
 *
 * A driver dials when `dial` says so, and reports with `connected` or `disconnected`. It passes each envelope to
 * `receive`, calls `poll` at `deadline`, and calls `frame` for each frame. The game's callbacks run only inside `frame`
 * and `dispatch`.
 */
export class Replica {
  // What the game has set, which outlives a session.
  readonly callbacks: Callbacks;
  readonly taps = new Set<Tap>();
  readonly steps: StepFunctions;
  readonly stepsVersion: StepsVersion;
  #options: JoinOptions;
  #frames: Frames;

  #now: Instant;
  #readings = newReadings();
  #reporter: Reporter;

  // Getting and staying connected.
  #connection: Connection;
  #socket: Socket;
  #greeter: Greeter;
  /** Of the newest hello. */
  #token = "";

  // What belongs to one session on the server.
  #session: Session | undefined;
  #messages: Messages;
  #rooms: ListedRooms;

  /** The replica wants to dial at once. */
  constructor(now: Instant, wish: Wish, options: JoinOptions, host: Host) {
    const connectionOptions = { ...host, giveUpAfter: options.giveUpAfter };
    this.#options = options;
    this.#now = now;
    this.#frames = new Frames(now);
    this.callbacks = new Callbacks(host.onError);
    this.#reporter = new Reporter(this.callbacks, this.#readings);
    this.#connection = new Connection(now, connectionOptions, this.callbacks, this.#readings, this.taps);
    this.#socket = this.#connection.socket;
    this.#greeter = new Greeter(host.clientId, options, wish);
    this.#messages = new Messages(this.callbacks, this.#readings.counters);
    this.#rooms = new ListedRooms(this.callbacks);
    this.stepsVersion = new StepsVersion(options.stepsHash, this.callbacks, host.warn);
    this.steps = new StepFunctions(options.steps);
  }

  get status(): ReplicaStatus {
    return this.#connection.status;
  }

  /** Why the client has closed, if it has. */
  get ended(): CloseError | undefined {
    return this.#connection.ended;
  }

  /** The current connection, if there is one, and whether its hello has been answered. */
  get socket(): Pick<Socket, "conn" | "isWelcomed"> {
    return this.#socket;
  }

  /** Where the player is, or is going. */
  get seat(): Pick<Greeter, "zone" | "playerId" | "savedWasRefused" | "isQuickMatch"> {
    return this.#greeter;
  }

  /** What a replica that is browsing has been told. */
  get listed(): Pick<ListedRooms, "rooms" | "more"> {
    return this.#rooms;
  }

  /** What the game may set about its frames. */
  get settings(): Pick<Frames, "fades" | "predicts" | "interpolates"> {
    return this.#frames;
  }

  /** Undefined until the first welcome. */
  get session(): Session | undefined {
    return this.#session;
  }

  /** When the driver should next call `poll` and `dial`. */
  get deadline(): Instant {
    return Math.min(this.#connection.nextDialAt, this.#socket.timesOutAt, this.#updateDueAt) as Instant;
  }

  /** Returns the connection that the driver should make now, if any. */
  dial(now: Instant): Dial | undefined {
    this.#advanceClock(now);
    return this.#connection.dial(this.#now);
  }

  /** Gives the replica the connection that it asked for, and says hello. */
  connected(now: Instant, conn: Conn, token: string): void {
    this.#advanceClock(now);
    const dial = this.#connection.dialSucceeded(this.#now);
    if (!dial) {
      conn.close();
      return;
    }
    if (this.#socket.isWelcomed) {
      // The server keeps a session only for a client that it has heard from, and the silent connection may still carry.
      this.#messages.oweAck();
      this.#messages.flush(this.#socket);
    }
    this.#connection.open(this.#now, conn, dial);
    this.#useToken(token);
    const hello = this.#greeter.next(this.#progress);
    this.#socket.send("reliable", { hello: { ...hello, token: this.#token } });
  }

  /** Says that a connection has ended or, without one, that dialling failed. One that the replica let go of is ignored. */
  disconnected(now: Instant, conn: Conn | undefined, cause: string): void {
    this.#advanceClock(now);
    if (!conn) {
      const wasSpare = this.#connection.dialFailed(this.#now);
      if (wasSpare) return;
    }
    if (conn === this.#socket.conn && !this.ended) this.#loseConnection(new CloseError("unreachable", cause));
  }

  /** Handles an envelope that has just arrived. One on a connection that the replica has let go of is ignored. */
  receive(now: Instant, conn: Conn, bytes: Uint8Array): void {
    this.#advanceClock(now);
    if (conn !== this.#socket.conn) return;
    try {
      const envelope = this.#socket.read(bytes);
      this.#receiveEnvelope(envelope, bytes.length, false);
    } catch (error) {
      this.#end(
        error instanceof CloseError ? error : new CloseError("malformed", `from the server: ${messageOf(error)}`),
      );
    }
    // A hidden tab's timers may fire once a minute, but its packets still arrive.
    this.poll(now);
  }

  /** Notices a lost connection, and sends what cannot wait for the next input. */
  poll(now: Instant): void {
    this.#advanceClock(now);
    if (this.#now >= this.#socket.timesOutAt) {
      this.#loseConnection(
        new CloseError("timeout", `nothing came from the server for ${this.#socket.timeout / 1000}s`),
      );
    } else if (this.#now >= this.#updateDueAt) {
      this.#sendUpdate(this.#session!, false);
    }
  }

  /**
   * Advances the client to a frame that began at `at`: it asks the game for its input, samples and sends the inputs
   * that are due, predicts, moves the render clock, and runs the callbacks of what that clock has passed. The view of a
   * client that has closed stays as it is.
   */
  frame(now: Instant, at = now): void {
    this.dispatch(now);
    this.#frames.begin(Math.min(at, this.#now) as Instant);
    const session = this.#session;
    if (!session || session.service || this.ended) return;
    this.callbacks.onInput.call();
    // One of those callbacks may have closed the client.
    if (!this.ended) this.#runFrame(session);
    this.dispatch(now);
  }

  /** Runs the callbacks that do not wait for the render clock: arrivals, messages, replies and changes of status. */
  dispatch(now: Instant): void {
    this.#advanceClock(now);
    this.callbacks.runQueued(this.#now);
    this.#messages.flush(this.#socket);
  }

  // The methods from here to `stats` need a session.

  /** Sets what the coming ticks will sample. If it throws, the input stays as it was. */
  setInput(input: Input, value: unknown): void {
    this.#frames.setInput(input, value, this.#session!.view.claim);
  }

  /** Sends a message, stamped with a local instant if its type has a stamp. Unless it throws, a requester is answered. */
  send(payload: Payload, value: unknown, at: Instant, requester?: Requester): void {
    const bytes = pack(payload, value);
    if (this.ended) throw new SendError("not_joined", "the client is not in a zone");
    const stamp = this.#session!.clock.anchoredTime(at);
    if (payload.stamped && stamp === undefined) {
      throw new SendError("not_synchronised", "the server's time is not known yet");
    }
    checkStamp(payload, at - this.#now);
    this.#messages.send(this.#socket, payload, bytes, stamp, requester);
  }

  stats(now: Instant): ClientStats {
    this.#advanceClock(now);
    return this.#session!.stats(this.#now, this.#frames.at);
  }

  /** Leaves the zone for good. If there was no connection to say so on, it returns what the driver still has to do. */
  close(): Leave | undefined {
    if (this.ended) return undefined;
    const why = new CloseError("left", "the client left");
    const { isWelcomed } = this.#socket;
    if (isWelcomed) this.#socket.send("reliable", { goodbye: { code: why.code, reason: why.message } });
    const serverIsTold = isWelcomed && this.#socket.isResponsive(this.#now);
    let leave: Leave | undefined;
    // A first join whose welcome has not come needs nothing: the server ends it with its connection.
    if (!serverIsTold && this.#greeter.hasSeat) {
      const hello = this.#greeter.next(this.#progress);
      leave = new Leave(this.#greeter.homeUrl, hello);
    }
    this.#end(why);
    return leave;
  }

  /** Returns what another replica needs to go on with the session, if there is one. The bytes hold its secret. */
  save(): Uint8Array | undefined {
    if (this.ended || !this.#greeter.hasSeat) return undefined;
    const seat = this.#greeter.save(this.#progress);
    return encode(SavedSession, { ...seat, url: this.#connection.url, outbox: this.#messages.unacknowledged });
  }

  /** Closes the replica without leaving the zone, and returns what `save` does. */
  suspend(): Uint8Array | undefined {
    const saved = this.save();
    // The next client sends them, so they are not lost.
    if (saved) this.#messages.reset();
    if (!this.ended) this.#end(new CloseError("left", "the client was suspended"));
    return saved;
  }

  /** Forgets the replica's session, and takes up a saved one, if there is any. It throws if the bytes are malformed. */
  restore(bytes: Uint8Array): void {
    if (!bytes.length) return;
    // The decoded secret and outbox share memory with the bytes, which the caller may reuse.
    const saved = decode(SavedSession, Uint8Array.from(bytes));
    this.#connection.restore(saved.url);
    this.#greeter.restore(saved, this.#connection.url);
    if (saved.resume) {
      this.#messages.restore(saved.resume.deliveredMessageSequence, saved.outbox);
      return;
    }
    this.#messages.reset();
    // These were sent during a move, and nothing says that the account is still the same.
    if (saved.outbox.length) this.#reporter.queueMissed();
  }

  /** Lets go of the connection and of any dial until `unpause`, for a page that is being put away. */
  pause(): void {
    this.#connection.pause(this.#now);
  }

  unpause(now: Instant): void {
    this.#greeter.markReconnecting();
    this.#connection.unpause(now);
  }

  get #progress(): Progress {
    return {
      applied: this.#session?.view.log.applied ?? (0 as SnapshotId),
      delivered: this.#messages.delivered,
      held: this.#session?.held,
    };
  }

  get #updateDueAt(): number {
    return this.#socket.isWelcomed ? this.#session!.updateDueAt : Infinity;
  }

  /** Notes the time of a driver's call. It never goes back. */
  #advanceClock(now: Instant): void {
    this.#now = Math.max(this.#now, now) as Instant;
  }

  /** Works out every pose before it tells the game anything, so that a callback sees the whole frame. */
  #runFrame(session: Session): void {
    const sampled = this.#frames.runTicks(session, this.status === "playing", this.stepsVersion.isOutdated);
    if (session.predictor.isExhausted)
      this.#end(new CloseError("exhausted", "the session's input sequence is used up"));
    else if (sampled && this.#socket.isClear) this.#sendUpdate(session, true);
    const hasDrawn = this.#frames.draw(session);
    if (hasDrawn) this.#reporter.deliverFrame(session);
  }

  #sendUpdate(session: Session, withInputs: boolean): void {
    const update = session.nextUpdate(this.#now, withInputs);
    if (update.ping) this.#socket.fallback?.pinged(this.#now);
    for (const tap of this.taps) tap.updating?.(this.#now, update, session.clock.stats());
    this.#socket.send("datagram", update);
  }

  /**
   * Takes the token for a hello. Messages that were sent during a move belong to no session yet, so the server cannot
   * keep them from another account, and a new token may be another account's.
   */
  #useToken(token: string): void {
    if (token !== this.#token && !this.#greeter.canResume && this.#messages.unacknowledged.length) {
      // The move's ticket is fresh, so the old token will do.
      if (!this.#connection.hasFailed) return;
      this.#messages.reset();
      this.#reporter.queueMissed();
    }
    this.#token = token;
  }

  #receiveEnvelope(envelope: ServerEnvelope, size: number, reassembled: boolean): void {
    const { epoch, welcome, goodbye, redirect, fragment } = envelope;
    if (welcome) this.#receiveWelcome(epoch, welcome);
    const session = this.#socket.isWelcomed ? this.#session : undefined;
    if (session?.epoch === epoch) {
      this.#receiveInSession(session, envelope, size);
    } else if (session && epoch) {
      this.#readings.counters.foreignPackets += 1;
      return;
    } else if (!session && size === 0) {
      // An empty envelope says that the server has the hello, and that its answer may take a while.
      this.#socket.fallback?.answered();
    }
    this.#socket.heard(this.#now);
    if (goodbye) {
      this.#receiveGoodbye(goodbye);
    } else if (redirect) {
      this.#receiveRedirect(redirect);
    } else if (fragment && session) {
      if (reassembled) throw new MalformedError("a fragment inside fragments");
      const bytes = session.assembler.add(fragment.snapshotId, fragment.index, fragment.count, fragment.data);
      if (bytes) this.#receiveEnvelope(decode(ServerEnvelope, bytes), bytes.length, true);
    }
  }

  /** Handles the parts of an envelope that belong to the current session. */
  #receiveInSession(session: Session, envelope: ServerEnvelope, size: number): void {
    const { pongs, stateSnapshot, part, roomList, queueStatus, heartbeat, repair } = envelope;
    const now = this.#now;
    for (const pong of pongs) {
      this.#socket.fallback?.ponged();
      session.clock.pong(now, pong);
    }
    if (stateSnapshot) {
      const { accepted, logged } = session.receiveSnapshot(now, stateSnapshot, size);
      if (logged && !session.service) this.callbacks.later(() => this.callbacks.onArrival.call(logged));
      if (accepted && !session.service) this.#connection.joined("playing");
    }
    if (part) {
      session.receivePart(now, part);
      this.#connection.noteProgress(now);
    }
    if (roomList) {
      this.#rooms.apply(session.game.listing, roomList);
      this.#connection.joined("browsing");
      this.#rooms.queueChange();
    }
    if (queueStatus) this.#receiveQueueStatus(queueStatus);
    if (heartbeat) session.receiveHeartbeat(now, heartbeat);
    const repairs = repair?.snapshots ?? [];
    for (const snapshot of repairs) session.receiveRepair(now, snapshot, Math.floor(size / repairs.length));
    this.#messages.receive(now, session.clock.serverTime(now), session.game, envelope);
    for (const tap of this.taps) tap.received?.(now, envelope, session.clock.stats());
  }

  /** Answers at once, since a match waits for that. */
  #receiveQueueStatus(status: QueueStatus): void {
    const { callbacks } = this;
    const { waiting, missing, found } = status;
    this.#greeter.queued(status);
    this.#messages.oweAck();
    this.#messages.flush(this.#socket);
    this.#connection.joined("queued");
    if (callbacks.backlog < maxBacklog / 2) callbacks.later(() => callbacks.onQueue.call({ waiting, missing, found }));
  }

  /** Begins a session, or goes on with the old one. A welcome that is refused throws, and changes nothing. */
  #receiveWelcome(epoch: Epoch, welcome: Welcome): void {
    const { game, schedule } = readWelcome(epoch, welcome, this.#session?.game);
    // A session that another client saved shares nothing with the one that this replica had.
    const own = this.#greeter.resumesSaved ? undefined : this.#session;
    if (this.#socket.isWelcomed) throw new MalformedError("a second welcome");
    if (welcome.resumed && (!this.#greeter.canResume || (own && own.epoch !== epoch))) {
      throw new MalformedError("a welcome resumes a session that the client did not have");
    }

    const old = this.#session;
    if (old) this.#readings.counters.reconnects += 1;
    const session = welcome.resumed && own ? own : this.#beginSession(game, epoch, schedule, welcome);
    if (welcome.resumed) {
      const missed = this.#messages.resume(welcome);
      if (missed) this.#reporter.queueMissed();
    } else if (this.#greeter.canResume) {
      // The client asked for its old session, and that is gone.
      this.#messages.reset();
      this.#reporter.queueMissed();
    } else if (old && old.game !== game) {
      const renumbered = this.#messages.renumber(old.game, game);
      if (!renumbered) this.#reporter.queueMissed();
    }
    this.#rooms.welcomed();
    this.stepsVersion.compare(welcome.stepsHash);
    session.connect(schedule, welcome);
    this.#connection.welcomed(epoch, welcome);
    this.#greeter.welcomed(welcome, this.#connection.url);
    this.#messages.resendAll();
    this.#messages.flush(this.#socket);
  }

  /** Replaces the session. The game hears the end of the old one before it hears of the new. */
  #beginSession(game: Game, epoch: Epoch, schedule: Schedule, welcome: Welcome): Session {
    const old = this.#session;
    const { view, lead } = this.#options;
    if (old && !old.service) this.callbacks.later(() => this.#reporter.deliverDeparture(old));
    this.#frames.use(game);
    const service = serviceOf(welcome);
    const options = {
      game,
      epoch,
      service,
      schedule,
      applied: welcome.appliedSnapshotId,
      steps: this.steps,
      view,
      lead,
    };
    this.#session = new Session(this.#now, options, this.#readings);
    if (!service) this.callbacks.later(() => this.callbacks.onEnter.call());
    return this.#session;
  }

  #receiveGoodbye({ code, reason, retry }: Goodbye): void {
    // A code from a later release is passed on as it is.
    const why = new CloseError(code as CloseCode, reason);
    const session = this.#session;
    // A refusal has come through, so the transport is not at fault.
    if (!this.#socket.isWelcomed) this.#socket.trustTransport();
    if (!retry && code !== "unavailable") {
      this.#end(why);
      return;
    }
    if (session && code === "shutdown") this.callbacks.later(() => this.#reporter.deliverRestOfLog(session));
    this.#loseConnection(why);
  }

  #receiveRedirect(to: Redirect): void {
    const followed = this.#connection.redirect(this.#now, to.url);
    if (!followed) {
      this.#loseConnection(new CloseError("unreachable", `redirected more than ${maxRedirects} times in a row`));
      return;
    }
    this.#greeter.redirected(to, this.#connection.url);
    if (!to.moved) return;
    // What was meant for the old zone does not go to the new one.
    if (this.#messages.hasUndelivered) this.#reporter.queueMissed();
    this.#messages.reset();
  }

  /** Lets go of the connection, and either plans the next attempt or closes the client. */
  #loseConnection(why: CloseError): void {
    const willRetry = this.#connection.retry(this.#now, why, this.#greeter.hasSeat);
    if (!willRetry) this.#end(why);
  }

  /** Closes the client for good. */
  #end(why: CloseError): void {
    const { callbacks } = this;
    const session = this.#session;
    this.#connection.end(why);
    if (this.#messages.hasUndelivered) callbacks.later(() => callbacks.onMissed.call());
    if (!session || session.service || why.code === "left") {
      this.#messages.reset();
      callbacks.queueStatus("closed");
      return;
    }
    callbacks.later(() => {
      // The final state queues calls of its own, and the game is to hear of the end after those.
      this.#reporter.deliverFinalState(session);
      callbacks.later(() => callbacks.onFinalState.call());
      callbacks.queueStatus("closed");
    });
    this.#messages.reset();
  }
}
