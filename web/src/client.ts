import type { Instant, NetworkTime, Tick, WallMillis } from "./clock/domains.ts";
import { type ConnectOptions, type Driver, drive, now } from "./driver.ts";
import type { Status } from "./engine/connect.ts";
import { type Stamp, sendMessage } from "./engine/correspondence.ts";
import type { Occurrence } from "./engine/log.ts";
import { type Change, controlled, poseOf, poses, shared } from "./engine/poses.ts";
import { serverTimeAt, stats, wall } from "./engine/readings.ts";
import type { Replica } from "./engine/replica.ts";
import { setInput } from "./engine/sampler.ts";
import type { CloseError } from "./errors.ts";
import type { AnyGame, EntityId, Game, Motion, Move, Name, Part } from "./game.ts";
import type { Loose } from "./loose.ts";
import type { ClientStats, SnapshotStats } from "./stats.ts";
import { shelfOf } from "./storage.ts";
import type { Tap } from "./tap.ts";
import { addressOf, parseURL } from "./transport/address.ts";

/**
 * Joins a zone of the game at `url`, which in a page may be relative. It resolves once the client is playing, and
 * rejects with a {@link CloseError}. Callbacks that are added before the next `await` miss nothing.
 */
export async function connect<G extends Game = AnyGame>(
  url: string | URL,
  options: ConnectOptions = {},
): Promise<Client<G>> {
  const game = parseURL(url);
  const shelf = shelfOf(addressOf(game), options);
  const { signal } = options;

  const join = async (saved?: Uint8Array): Promise<Client<G>> => {
    signal?.throwIfAborted();
    const driver = drive(game, options, shelf, saved);
    const { link } = driver.replica;
    await driver.until(() => link.status === "playing").finally(() => signal?.throwIfAborted());
    // Where a stored session had got to is no place for a new one, which may be another account's.
    if (!options.saved && link.savedRefused && !shelf.asksFor(link.zone)) {
      driver.leave();
      return join();
    }
    driver.handOver();
    return new Client<G>(driver);
  };

  signal?.throwIfAborted();
  const stored = options.saved ? undefined : shelf.takeForConnect();
  if (!stored) return join(options.saved);
  return join(stored).catch((why) => {
    signal?.throwIfAborted();
    // The server has not said that the session is over, so it waits for the page to try again.
    if (["unreachable", "timeout", "unavailable"].includes(why.code)) shelf.putBack(stored);
    // The session may be of a room that has closed since, which is no answer to what the page asks for. A kick is.
    else if (why.code !== "kicked") return join();
    throw why;
  });
}

/** What a player sends each tick to steer an entity. */
export interface Input<T> {
  /**
   * Gives the value that the ticks sample from now on. Numbers are brought into their range. A value that cannot
   * travel, such as NaN, throws and changes nothing.
   */
  set(input: T): void;
}

/** Removes a callback. */
type Off = () => void;

/**
 * A copy of a zone. It stays the same through reconnects and moves between zones, and so do its callbacks. A name that
 * the game's schema lacks throws. All times are in milliseconds.
 */
export class Client<G extends Game = AnyGame> {
  #driver: Driver;
  #r: Replica;

  /** @internal */
  constructor(driver: Driver) {
    this.#driver = driver;
    this.#r = driver.replica;
  }

  /**
   * Adds a tap, and returns a function that removes it.
   * @internal
   */
  addTap(tap: Tap): Off {
    this.#r.taps.add(tap);
    return () => this.#r.taps.delete(tap);
  }

  /** Where the client stands. */
  get status(): Status {
    return this.#r.link.status;
  }

  /** Why the client has closed, if it has. */
  get error(): CloseError | undefined {
    return this.#r.link.ended;
  }

  /** The name or room code of the client's zone. */
  get zone(): string {
    return this.#r.link.zone;
  }

  /** The ID that the player has in that zone. */
  get playerId(): number {
    return this.#r.link.playerId;
  }

  /** The entity that the player controls, or 0. */
  get entity(): EntityId {
    return controlled(this.#r.world);
  }

  /** Returns an input. With its step function, the entity that it steers is predicted. */
  input<N extends Name<G, "inputs">>(
    name: N,
    move?: Move<G, Part<G["inputs"][N], "entity">, Part<G["inputs"][N], "input">>,
  ): Input<Part<G["inputs"][N], "input">> {
    const r = this.#r;
    r.game.input(name);
    if (move) r.moves.set(name, move as Loose);
    return { set: (input) => setInput(r, r.game.input(name), input) };
  }

  /** Gives a moving kind its motion. Without one, the player's own spawns of that kind are not predicted. */
  motion<N extends Name<G, "kinds">>(kind: N, motion: Motion<G, G["kinds"][N]>): void {
    this.#r.motions.set(this.#r.game.moving(kind).name, motion as Loose);
  }

  /** Copies of a kind's entities as this frame should draw them: the player's own predicted, the rest interpolated. */
  view<N extends Name<G, "kinds">>(kind: N): Map<EntityId, G["kinds"][N]> {
    return poses(this.#r.world, this.#r.game.kind(kind));
  }

  /** One entity of {@link view}. */
  viewOf<N extends Name<G, "kinds">>(kind: N, id: EntityId): G["kinds"][N] | undefined {
    return poseOf(this.#r.world, this.#r.game.kind(kind), id);
  }

  /** A shared state on the render clock. It is the same object until it changes, and must not be written to. */
  shared<N extends Name<G, "shared">>(name: N): Readonly<G["shared"][N]> {
    return shared(this.#r.world, this.#r.game.shared(name));
  }

  /**
   * Adds a callback for each frame, with the time since the last. It is the place to set inputs and to draw. A client
   * that closes other than by its own choice gets one last frame, with the server's last state.
   */
  onFrame(f: (elapsed: number) => void): Off {
    return this.#driver.onFrame.add(f);
  }

  /** Runs a frame, for a game with `fps: 0`. `at` is the timestamp of `requestAnimationFrame`, if there is one. */
  frame(at?: number): void {
    this.#driver.frame(at);
  }

  /** Adds a callback for an event. Each fires once and in order, as the render clock reaches it, or as predicted. */
  on<N extends Name<G, "events">>(name: N, f: (event: G["events"][N], when: Occurrence) => void): Off {
    return this.#r.onEvent.add(f, this.#r.game.event(name).name);
  }

  /** Adds a callback for a predicted event that did not happen on the server. */
  onWithdrawn<N extends Name<G, "events">>(name: N, f: (event: G["events"][N], when: Occurrence) => void): Off {
    return this.#r.onWithdrawn.add(f, this.#r.game.event(name).name);
  }

  /** Adds a callback for each entity that appears in the view or disappears from it, with its first or last state. */
  onChange<N extends Name<G, "kinds">>(kind: N, f: (change: Change, entity: G["kinds"][N]) => void): Off {
    return this.#r.onChange.add(f, this.#r.game.kind(kind).name);
  }

  /** Adds a callback for a message, which runs on arrival. */
  onMessage<N extends Name<G, "messages">>(name: N, f: (message: G["messages"][N], stamp: Stamp) => void): Off {
    return this.#r.onMessage.add(f, this.#r.game.message(name).name);
  }

  /**
   * Sends a message to the zone. A stamped one is stamped with `at`, on the clock of `performance.now()`; the server
   * refuses one over a second ahead. It throws a `SendError`, or an error that names a field that cannot travel.
   */
  send<N extends Name<G, "messages">>(name: N, message: G["messages"][N], at: number = now()): void {
    sendMessage(this.#r, this.#r.game.message(name), message, at as Instant);
  }

  /** Makes a request, which takes effect once however often it is resent. It rejects with what {@link send} throws. */
  request<N extends Name<G, "requests">>(
    name: N,
    request: Part<G["requests"][N], "request">,
  ): Promise<Part<G["requests"][N], "reply">> {
    const r = this.#r;
    return new Promise((resolve, reject) => sendMessage(r, r.game.request(name), request, now(), { resolve, reject }));
  }

  /** Adds a callback for each change of status. */
  onStatus(f: (status: Status) => void): Off {
    return this.#r.onStatus.add(f);
  }

  /**
   * Adds a callback for each new world: the first, another zone, or the same zone in a new session. All IDs and times
   * of the one before have lost their meaning.
   */
  onEnter(f: () => void): Off {
    return this.#r.onEnter.add(f);
  }

  /** Adds a callback for when events or messages may have been lost, as after a long absence. State never is. */
  onMissed(f: () => void): Off {
    return this.#r.onMissed.add(f);
  }

  /** Adds a callback for each snapshot, in order, as the render clock reaches it. */
  onSnapshot(f: (snapshot: SnapshotStats) => void): Off {
    return this.#r.onSnapshot.add(f);
  }

  /** Adds a callback for each snapshot as it arrives, in whatever order. */
  onArrival(f: (snapshot: SnapshotStats) => void): Off {
    return this.#r.onArrival.add(f);
  }

  /** Whether a round trip has put a bound on the error of {@link serverTime}. */
  get synchronised(): boolean {
    return this.#r.world.estimator.stats().synchronised;
  }

  /** Resolves once the client is {@link synchronised}, and rejects if it closes first. */
  waitSynchronised(): Promise<void> {
    return this.#driver.until(() => this.synchronised && this.serverTime() !== undefined);
  }

  /** The estimate of network time now. It is undefined before the first snapshot. */
  serverTime(): NetworkTime | undefined {
    return serverTimeAt(this.#r, now());
  }

  /** The moment that this frame draws. It is undefined before the first snapshot. */
  renderTime(): NetworkTime | undefined {
    return this.#r.world.view.frame?.time;
  }

  /** The server's UTC now, for the time left of a long cooldown. The client's own calendar plays no part. */
  wall(): WallMillis | undefined {
    this.#r.advance(now());
    return wall(this.#r);
  }

  /** The network time of a tick, by the schedule that the server sent. */
  timeOf(tick: Tick): NetworkTime {
    return this.#r.world.schedule.timeOf(tick);
  }

  /** How long ago a tick was on the server. For one to come, that is minus the time until it. */
  since(tick: Tick): number | undefined {
    return this.#since(tick, this.serverTime());
  }

  /** How long ago the render clock passed a tick: {@link since}, less the view delay. */
  sinceDrawn(tick: Tick): number | undefined {
    return this.#since(tick, this.renderTime());
  }

  #since(tick: Tick, time: NetworkTime | undefined): number | undefined {
    return time === undefined ? time : time - this.timeOf(tick);
  }

  /** Sends the render clock to where it should be, at the next frame. */
  resetView(): void {
    this.#r.world.view.clock.reset();
  }

  /** Switches prediction off, or on again. Without it the player's own entity is drawn like the rest. */
  setPrediction(on: boolean): void {
    this.#r.noPrediction = !on;
  }

  /** Switches interpolation off, or on again. Without it each snapshot is drawn as it arrives. */
  setInterpolation(on: boolean): void {
    this.#r.noInterpolation = !on;
  }

  /** The client's readings. */
  stats(): ClientStats {
    this.#r.advance(now());
    return stats(this.#r);
  }

  /** Leaves the zone for good, also between two connections, and stops the frames. */
  close(): void {
    this.#driver.leave();
  }

  /**
   * Closes the client without leaving the zone, and returns the `saved` option with which another goes on with the
   * session. The bytes hold its secret. A page that reloads needs none of this.
   */
  suspend(): Uint8Array | undefined {
    return this.#driver.pause();
  }
}
