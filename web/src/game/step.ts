import type { Tick } from "../clock/domains.ts";
import type { Schedule } from "../clock/schedule.ts";
import type { Loose } from "../loose.ts";
import { load } from "../state/record.ts";
import type { Game, Input, Kind, Payload } from "./game.ts";
import type { EntityId, Step } from "./types.ts";

/** All that any step can do beyond its own entity. */
export interface Effects {
  shared(kind: Kind): Loose;
  emit(event: Payload, value: unknown): void;
  spawn(kind: Kind, value: unknown): EntityId;
  /** Keeps the entity being stepped from being interpolated across this tick. */
  teleport(): void;
}

/** What the world step can do besides. Each kind that it is given is a member. */
export interface Entities {
  all(kind: Kind): Iterable<[EntityId, Loose]>;
  count(kind: Kind): number;
  get(kind: Kind, id: EntityId): Loose | undefined;
  despawn(kind: Kind, id: EntityId): void;
  teleportEntity(kind: Kind, id: EntityId): void;
  emitAbout(id: EntityId, event: Payload, value: unknown): void;
  /** The type of input that steers a member in this tick. */
  steering(kind: Kind, id: EntityId): Input | undefined;
  /** A copy of that input. */
  input(id: EntityId): Loose;
}

/** Holds the one `Step` that every call is given, and checks the names that a function passes to it. */
export class StepContext {
  /** Its methods are closures, so that a function may destructure it. */
  readonly step: { -readonly [K in keyof Step]: Step[K] };
  #game: Game;
  /** Is set inside the world step. */
  #entities: Entities | undefined;
  #membersByName: ReadonlyMap<string, Kind>;

  constructor(game: Game, effects: Effects) {
    this.#game = game;
    this.#membersByName = new Map(game.members.filter((k) => k.mode !== "shared").map((k) => [k.name, k]));
    this.step = {
      dt: 0,
      now: 0,
      tick: 0,
      entity: 0,
      shared: (name) => effects.shared(game.shared(name)),
      emit: (name, value) => effects.emit(game.event(name), value),
      spawn: (name, value) => effects.spawn(game.kind(name), value),
      teleport: () => {
        if (!this.step.entity) throw new Error("the world step has no entity of its own: call step.teleportEntity");
        effects.teleport();
      },
      all: (name) => this.#world().all(this.#member(name)),
      get: (name, id) => this.#world().get(this.#member(name), id),
      count: (name) => this.#world().count(this.#member(name)),
      despawn: (name, id) => this.#world().despawn(this.#member(name), id),
      teleportEntity: (name, id) => this.#world().teleportEntity(this.#member(name), id),
      emitAbout: (id, name, value) => this.#world().emitAbout(id, game.event(name), value),
      input: (name, id) => this.#input(game.input(name), id),
      sharedMember: (name) => {
        this.#world();
        return effects.shared(mustBeMember(game.shared(name)));
      },
    };
  }

  /** Begins a tick, with the same numbers as on the server. */
  beginTick(schedule: Schedule, tick: Tick): void {
    this.step.tick = tick;
    this.step.dt = 1 / schedule.rateAt(tick);
    this.step.now = schedule.millisOf(tick);
  }

  /** Says whose step follows: zero for the world's function. Only one that is given `entities` may reach others. */
  beginCall(entity: EntityId, entities: Entities | undefined): void {
    this.step.entity = entity;
    this.#entities = entities;
  }

  #world(): Entities {
    if (this.#entities) return this.#entities;
    throw new Error("a step or motion reaches only its own entity: to reach others, put its kind in the world step");
  }

  #member(name: string): Kind {
    return this.#membersByName.get(name) ?? mustBeMember(this.#game.kind(name));
  }

  #input(input: Input, id: EntityId): Loose {
    const entities = this.#world();
    const steers = entities.steering(mustBeMember(input.kind), id) === input;
    return steers ? entities.input(id) : load(input.layout, input.layout.zero);
  }
}

function mustBeMember(kind: Kind): Kind {
  if (!kind.member) throw new Error(`the world step reaches "${kind.name}", which is not one of its members`);
  return kind;
}
