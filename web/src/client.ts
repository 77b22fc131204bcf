import type { Instant, NetworkTime, Tick, WallMillis } from "./clock/domains.ts";
import { type Driver, now } from "./driver.ts";
import type { CloseError } from "./errors.ts";
import type { AnyGame, EntityId, Game, Motion, Move, Name, Part, WorldStep } from "./game/types.ts";
import { join } from "./join.ts";
import type { Loose } from "./loose.ts";
import type { ConnectOptions } from "./options.ts";
import type { Stamp, Status } from "./replica/callbacks.ts";
import type { Replica } from "./replica/replica.ts";
import type { Session } from "./replica/session.ts";
import type { Tap } from "./replica/tap.ts";
import type { QueueStatus } from "./replica/wish.ts";
import type { Change, Occurrence } from "./scene/scene.ts";
import type { ClientStats, SnapshotStats } from "./stats.ts";
import { parseURL } from "./transport/address.ts";

/**
 * Joins a zone of the game at `url`, which in a page may be relative. It resolves once the client is playing, and
 * rejects with a {@link CloseError}. Callbacks that are added before the next `await` miss nothing.
 */
export async function connect<G extends Game = AnyGame>(
  url: string | URL,
  options: ConnectOptions<G> = {},
): Promise<Client<G>> {
  const driver = await join(parseURL(url), options);
  const { replica } = driver;
  if (replica.session?.service === "queue") await driver.untilOrAborted(() => replica.status === "playing");
  driver.handOver();
  return new Client<G>(driver);
}

/** What a player sends each tick to steer an entity. */
export interface Input<T> {
  /**
   * Gives the value that the ticks sample from now on. Numbers are brought into their range. A value that cannot
   * travel, such as NaN, throws and changes nothing.
   */
  set(input: T): void;
}

/** Removes a callback. It may be called twice, or from inside a callback. */
export type Off = () => void;

/**
 * A copy of a zone. It stays the same through reconnects and moves between zones, and so do its callbacks. A name that
 * the game's schema lacks throws. All times are in milliseconds.
 */
export class Client<G extends Game = AnyGame> {
  #driver: Driver;
  #replica: Replica;

  /** @internal */
  constructor(driver: Driver) {
    this.#driver = driver;
    this.#replica = driver.replica;
  }

  /**
   * Adds a tap, and returns a function that removes it.
   * @internal
   */
  addTap(tap: Tap): Off {
    this.#replica.taps.add(tap);
    return () => {
      this.#replica.taps.delete(tap);
    };
  }

  /** A client is made only once it is playing, so there is always a session. */
  get #session(): Session {
    return this.#replica.session!;
  }

  /** Where the client stands. */
  get status(): Status {
    // Only a list of rooms is ever browsing.
    return this.#replica.status as Status;
  }

  /** Why the client has closed, if it has. */
  get error(): CloseError | undefined {
    return this.#replica.ended;
  }

  /** The name or room code of the client's zone. */
  get zone(): string {
    return this.#replica.seat.zone;
  }

  /** The ID that the player has in that zone. */
  get playerId(): number {
    return this.#replica.seat.playerId;
  }

  /** The entity that the player controls, or 0. In a frame, {@link viewOf} has it. */
  get entity(): EntityId {
    return this.#session.controlled;
  }

  /** The share of the entities in view that the last frame had, from 0 to 1. A large world arrives nearest first. */
  get loaded(): number {
    return this.#session.loaded;
  }

  /** Returns an input. With its step function, the entity that it steers is predicted. */
  input<N extends Name<G, "inputs">>(
    name: N,
    move?: Move<G, Part<G["inputs"][N], "entity">, Part<G["inputs"][N], "input">>,
  ): Input<Part<G["inputs"][N], "input">> {
    // The name is looked up for each use, since a move may lead to a server with another schema.
    const declared = () => this.#session.game.input(name);
    const { name: checkedName } = declared();
    if (move) this.#replica.steps.moves.set(checkedName, move as Loose);
    return { set: (input) => this.#replica.setInput(declared(), input) };
  }

  /** Gives a moving kind its motion. Without one, the player's own spawns of that kind are not predicted. */
  motion<N extends Name<G, "kinds">>(kind: N, motion: Motion<G, G["kinds"][N]>): void {
    this.#replica.steps.motions.set(this.#session.game.movingKind(kind).name, motion as Loose);
  }

  /** Gives the game its world step. With it, every member that the client can see is predicted. */
  world(step: WorldStep<G>): void {
    this.#replica.steps.world = step as Loose;
  }

  /**
   * Copies of a kind's entities as this frame should draw them: the player's own and the members of the world step
   * predicted, and the rest interpolated.
   */
  view<N extends Name<G, "kinds">>(kind: N): Map<EntityId, G["kinds"][N]> {
    return this.#session.drawn.all(this.#session.game.kind(kind));
  }

  /** One entity of {@link view}. */
  viewOf<N extends Name<G, "kinds">>(kind: N, id: EntityId): G["kinds"][N] | undefined {
    return this.#session.drawn.one(this.#session.game.kind(kind), id);
  }

  /**
   * For how long the view has had no news of a moving entity, which happens when the link has no room for all. It is 0 for
   * one that is fresh or at rest, and undefined for one that is not in view.
   */
  age(kind: Name<G, "kinds">, id: EntityId): number | undefined {
    return this.#session.age(this.#session.game.kind(kind), id);
  }

  /**
   * A shared state on the render clock or, if it is a member of the world step, as it is predicted. It is the same object
   * until it changes, and must not be written to.
   */
  shared<N extends Name<G, "shared">>(name: N): Readonly<G["shared"][N]> {
    return this.#session.drawn.shared(this.#session.game.shared(name));
  }

  /**
   * Adds a callback that runs in each frame, just before inputs are sampled. It is the place to read the keys and set
   * inputs. The view is still the last frame's, which is what the player has seen.
   */
  onInput(f: () => void): Off {
    return this.#replica.callbacks.onInput.add(f);
  }

  /**
   * Adds a callback for the end of each frame, with the time since the last. It is the place to draw; an input that it
   * sets waits for the next frame. A client that closes other than by its own choice gets one last frame, with the
   * server's last state.
   */
  onFrame(f: (elapsed: number) => void): Off {
    return this.#driver.onFrame.add(f);
  }

  /**
   * Runs a frame, for a game with `fps: 0`. The timestamp of `requestAnimationFrame` as `at` makes motion smoother. With
   * none, or with a time on another clock such as an engine's own, the frame is timed by `performance.now()`.
   */
  frame(at?: number): void {
    this.#driver.frameFromGame(at);
  }

  /** Adds a callback for an event. Each fires once and in order, as the render clock reaches it, or as predicted. */
  on<N extends Name<G, "events">>(name: N, f: (event: G["events"][N], when: Occurrence) => void): Off {
    return this.#replica.callbacks.onEvent.add(f, this.#session.game.event(name).name);
  }

  /**
   * Adds a callback for a predicted event that did not happen on the server. One that happened a few ticks apart, or
   * with other floats, stands. If any other field was wrong, the server's event fires in its place.
   */
  onWithdrawn<N extends Name<G, "events">>(name: N, f: (event: G["events"][N], when: Occurrence) => void): Off {
    return this.#replica.callbacks.onWithdrawn.add(f, this.#session.game.event(name).name);
  }

  /** Adds a callback for each entity that appears in the view or disappears from it, with its first or last state. */
  onChange<N extends Name<G, "kinds">>(kind: N, f: (change: Change, entity: G["kinds"][N]) => void): Off {
    return this.#replica.callbacks.onChange.add(f, this.#session.game.kind(kind).name);
  }

  /**
   * Adds a callback for each time that the server's state has visibly changed the prediction of an entity. The size is
   * how far it moved, by its axes or else by all its `lerp` fields.
   */
  onCorrection(kind: Name<G, "kinds">, f: (id: EntityId, size: number) => void): Off {
    return this.#replica.callbacks.onCorrection.add(f, this.#session.game.kind(kind).name);
  }

  /** Says how long it takes to fade 95% of a kind's correction from the screen. The default is 240, and 0 shows each at once. */
  setCorrectionFade(kind: Name<G, "kinds">, duration: number): void {
    this.#replica.settings.fades.set(this.#session.game.kind(kind), duration);
  }

  /** Adds a callback for a message, which runs on arrival. */
  onMessage<N extends Name<G, "messages">>(name: N, f: (message: G["messages"][N], stamp: Stamp) => void): Off {
    return this.#replica.callbacks.onMessage.add(f, this.#session.game.message(name).name);
  }

  /**
   * Sends a message to the zone. A stamped one is stamped with `at`, on the clock of `performance.now()`, which may
   * be up to a second ahead. It throws a `SendError`, or an error that names what cannot travel.
   */
  send<N extends Name<G, "messages">>(name: N, message: G["messages"][N], at: number = now()): void {
    this.#replica.send(this.#session.game.message(name), message, at as Instant);
  }

  /** Makes a request, which takes effect once however often it is resent. It rejects with what {@link send} throws. */
  request<N extends Name<G, "requests">>(
    name: N,
    request: Part<G["requests"][N], "request">,
  ): Promise<Part<G["requests"][N], "reply">> {
    return new Promise((resolve, reject) => {
      this.#replica.send(this.#session.game.request(name), request, now(), { resolve, reject });
    });
  }

  /** Adds a callback for each change of status. */
  onStatus(f: (status: Status) => void): Off {
    return this.#replica.callbacks.onStatus.add((status) => f(status as Status));
  }

  /** Adds a callback for each change of the client's standing in a queue that its game has moved it to. */
  onQueue(f: (status: QueueStatus) => void): Off {
    return this.#replica.callbacks.onQueue.add(f);
  }

  /**
   * Adds a callback for each new session: the first, one in another zone, or one that replaces a lost one. All IDs and times
   * of the one before have lost their meaning.
   */
  onEnter(f: () => void): Off {
    return this.#replica.callbacks.onEnter.add(f);
  }

  /** Adds a callback for the first frame of each session whose view is complete. See {@link loaded}. */
  onLoaded(f: () => void): Off {
    return this.#replica.callbacks.onLoaded.add(f);
  }

  /**
   * Adds a callback for when events or messages may have been lost, as after a long absence. That includes the client's
   * own reliable messages, if it moves or closes before they are acknowledged. State is never lost.
   */
  onMissed(f: () => void): Off {
    return this.#replica.callbacks.onMissed.add(f);
  }

  /**
   * Adds a callback for when the server turns out to have other steps than this page was generated from: the place for
   * `location.reload()`. The client plays on without prediction. A callback that is added later is called too.
   */
  onOutdated(f: () => void): Off {
    return this.#replica.stepsVersion.onOutdated(f);
  }

  /** Adds a callback for each snapshot, in order, as the render clock reaches it. */
  onSnapshot(f: (snapshot: SnapshotStats) => void): Off {
    return this.#replica.callbacks.onSnapshot.add(f);
  }

  /** Adds a callback for each snapshot as it arrives, in whatever order. */
  onArrival(f: (snapshot: SnapshotStats) => void): Off {
    return this.#replica.callbacks.onArrival.add(f);
  }

  /** Whether a round trip has put a bound on the error of {@link serverTime}. */
  get synchronised(): boolean {
    return this.#session.clock.stats().synchronised;
  }

  /** Resolves once the client is {@link synchronised}, and rejects if it closes first. */
  waitSynchronised(): Promise<void> {
    return this.#driver.until(() => this.synchronised && this.serverTime() !== undefined);
  }

  /** The estimate of network time now. It is undefined before the first snapshot. */
  serverTime(): NetworkTime | undefined {
    return this.#session.clock.anchoredTime(now());
  }

  /** The moment that this frame draws. It is undefined before the first snapshot. */
  renderTime(): NetworkTime | undefined {
    return this.#session.view.frame?.time;
  }

  /**
   * The moment that this frame's prediction has reached. Count down with it to a time that a step compares with
   * `step.now`, and the count ends as the step acts. While nothing is predicted it is {@link renderTime}.
   */
  predictedTime(): NetworkTime | undefined {
    return this.#session.drawn.predictedTime;
  }

  /** The server's UTC now, for the time left of a long cooldown. The client's own calendar plays no part. */
  wall(): WallMillis | undefined {
    return this.#session.clock.wall(now());
  }

  /**
   * The network time of a tick, by the schedule that the server sent. It is undefined for a tick from before the last two
   * changes of rate, so store a time, and not a tick, for anything that lasts.
   */
  timeOf(tick: Tick): NetworkTime | undefined {
    const { schedule } = this.#session.clock;
    return schedule.covers(tick) ? schedule.timeOf(tick) : undefined;
  }

  /** How long ago a tick was on the server. For one to come, that is minus the time until it. See {@link timeOf}. */
  since(tick: Tick): number | undefined {
    return this.#since(tick, this.serverTime());
  }

  /** How long ago the render clock passed a tick: {@link since}, less the view delay. */
  sinceDrawn(tick: Tick): number | undefined {
    return this.#since(tick, this.renderTime());
  }

  #since(tick: Tick, time: NetworkTime | undefined): number | undefined {
    const then = this.timeOf(tick);
    return time === undefined || then === undefined ? undefined : time - then;
  }

  /** Sends the render clock to where it should be, at the next frame. */
  resetView(): void {
    this.#session.view.resetClock();
  }

  /** Switches prediction off, or on again. Without it the player's own entity and the world step's members are drawn like the rest. */
  setPrediction(on: boolean): void {
    this.#replica.settings.predicts = on;
  }

  /** Switches interpolation off, or on again. Without it each snapshot is drawn as it arrives. */
  setInterpolation(on: boolean): void {
    this.#replica.settings.interpolates = on;
  }

  /** The client's readings. */
  stats(): ClientStats {
    return this.#replica.stats(now());
  }

  /** Leaves the zone for good, also between two connections, and stops the frames. */
  close(): void {
    this.#driver.close();
  }

  /**
   * Closes the client without leaving the zone, and returns the `saved` option with which another goes on with the
   * session. The bytes hold its secret. A page that reloads needs none of this.
   */
  suspend(): Uint8Array | undefined {
    return this.#driver.suspend();
  }
}
