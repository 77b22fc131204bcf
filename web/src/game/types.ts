import type { Loose } from "../loose.ts";

/**
 * The types of a game, as `tactus types` writes them: the type parameter of `connect`. Each group
 * maps the names in the game's schema to their values.
 */
export interface Game {
  kinds: object;
  shared: object;
  inputs: object;
  events: object;
  messages: object;
  requests: object;
  /** A game has each of these four only if it declares it. */
  joinData?: object;
  params?: object;
  listing?: object;
  /** The union of their names. */
  queues?: string;
}

/** The game of a `connect` with no type parameter: any name, and any value. */
export interface AnyGame {
  kinds: Record<string, Loose>;
  shared: Record<string, Loose>;
  inputs: Record<string, { entity: Loose; input: Loose }>;
  events: Record<string, Loose>;
  messages: Record<string, Loose>;
  requests: Record<string, { request: Loose; reply: Loose }>;
  joinData?: Loose;
  params?: Loose;
  listing?: Loose;
  queues?: Loose;
}

/** Some fields of a game's join data, parameters or listing. There is no such value if the game declares none. */
export type Fields<G extends Game, K extends "joinData" | "params" | "listing"> = K extends keyof G
  ? unknown extends G[K]
    ? Loose
    : Partial<G[K]>
  : never;

/** The name of one of a game's queues. */
export type QueueName<G extends Game> = "queues" extends keyof G ? G["queues"] : never;

/** The names in one group of a game. */
export type Name<G extends Game, Group extends keyof Game> = keyof G[Group] & string;

/** One part of an input (`entity`, `input`) or of a request (`request`, `reply`). */
export type Part<T, K extends string> = T extends Record<K, infer V> ? V : never;

/** Names an entity in its zone. 0 is no entity. */
export type EntityId = number;

/**
 * What a step function, a motion or the world step may know and do. It is valid only during the call. The methods from
 * `all` on work only in the world step and in its members' own steps, and only on members. Anywhere else they throw.
 */
export interface Step<G extends Game = AnyGame> {
  /** The length of the tick in seconds, the same float64 as on the server. */
  readonly dt: number;
  /** The network time of the tick in whole milliseconds, the same on the server and on replay. */
  readonly now: number;
  readonly tick: number;
  /** The entity that is being stepped. In the world step's function it is 0. */
  readonly entity: EntityId;
  /** Reads shared state, which a step must not change. A member of the world step is read as it is predicted. */
  shared<N extends Name<G, "shared">>(name: N): Readonly<G["shared"][N]>;
  /** Emits an event. It shows at once, and not again when the server's arrives. */
  emit<N extends Name<G, "events">>(name: N, value: G["events"][N]): void;
  /** Spawns an entity. It shows at once. The ID is provisional until the server's is known, and may be stored or emitted. */
  spawn<N extends Name<G, "kinds">>(kind: N, value: G["kinds"][N]): EntityId;
  /** Says that this step's move is a jump, which is not interpolated. */
  teleport(): void;

  /** Yields a kind's entities to read and change, oldest first. It leaves out those that are spawned meanwhile. */
  all<N extends Name<G, "kinds">>(kind: N): Iterable<[EntityId, G["kinds"][N]]>;
  /** Returns an entity to read and change, if there is one of this kind. */
  get<N extends Name<G, "kinds">>(kind: N, id: EntityId): G["kinds"][N] | undefined;
  /** How many entities a kind has. */
  count(kind: Name<G, "kinds">): number;
  /** Removes an entity, if it is there. It is safe while ranging over `all`. */
  despawn(kind: Name<G, "kinds">, id: EntityId): void;
  /** Says that an entity jumps in this tick, so that it is not drawn in between. */
  teleportEntity(kind: Name<G, "kinds">, id: EntityId): void;
  /** Emits an event for the players who see an entity. */
  emitAbout<N extends Name<G, "events">>(id: EntityId, event: N, value: G["events"][N]): void;
  /** A copy of the input that steers an entity in this tick. It is all zeros if nobody steers the entity with it. */
  input<N extends Name<G, "inputs">>(name: N, id: EntityId): Part<G["inputs"][N], "input">;
  /** Returns a shared state to read and change. */
  sharedMember<N extends Name<G, "shared">>(name: N): G["shared"][N];
}

/** Runs one tick over all the members, as the server's world step does. */
export type WorldStep<G extends Game = AnyGame> = (step: Step<G>) => void;

/** Applies one input to the entity that it controls, as the server's step function does. */
export type Move<G extends Game, Entity, Input> = (step: Step<G>, entity: Entity, input: Input) => void;

/** Moves an entity by one tick, as the server's motion does, and says whether it lives on. */
export type Motion<G extends Game, Entity> = (step: Step<G>, entity: Entity) => boolean;
