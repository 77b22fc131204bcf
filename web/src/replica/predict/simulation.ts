import type { Revision, Tick } from "../../clock/domains.ts";
import type { Schedule } from "../../clock/schedule.ts";
import type { StepFunctions } from "../../game/functions.ts";
import type { Game, Input, Kind, Payload } from "../../game/game.ts";
import { type Effects, StepContext } from "../../game/step.ts";
import type { EntityId, WorldStep } from "../../game/types.ts";
import { runWorld, type World } from "../../game/world.ts";
import type { Loose } from "../../loose.ts";
import { pack } from "../../protocol/messages.ts";
import { SharedCache } from "../../scene/shared.ts";
import type { Control } from "../../scene/snapshot.ts";
import { differs } from "../../state/compare.ts";
import type { Row } from "../../state/layout.ts";
import { load } from "../../state/record.ts";
import { FIRST_PROVISIONAL_ID } from "../../state/type.ts";
import type { Base } from "./base.ts";
import type { Bodies } from "./bodies.ts";
import type { Body } from "./body.ts";
import { maxWorldTicks } from "./budget.ts";
import { Calls, type StepFunction } from "./calls.ts";
import type { Events } from "./events.ts";
import type { InputQueue } from "./inputs.ts";
import { Members } from "./members.ts";
import type { Reports } from "./report.ts";
import { Steering } from "./steering.ts";

/** The parts of a predictor that its simulation reads and writes. */
export interface Parts {
  readonly game: Game;
  readonly functions: StepFunctions;
  readonly base: Base;
  readonly inputs: InputQueue;
  readonly bodies: Bodies;
  readonly events: Events;
  readonly reports: Reports;
}

/** Runs ticks in the server's order: the player's step, the motions, and the world step. It carries out what they do. */
export class Simulation implements Effects, World {
  #parts: Parts;
  /** The shared states as the base has them. */
  #shared = new SharedCache();
  #steering: Steering;
  #calls: Calls;
  #context: StepContext;

  #control: Control | undefined;
  #self: Body | undefined;
  /** The members and the player's spawns, by kind. */
  #tables: Members[];
  #tick = 0;
  #hasWorld = false;
  /** The world step starts after this tick. */
  #worldFrom = 0;

  // The rest describes the call under way.
  #schedule: Schedule;
  #inWorld = false;
  #focus: Body | undefined;

  constructor(parts: Parts, schedule: Schedule) {
    this.#parts = parts;
    this.#steering = new Steering(parts.game);
    this.#calls = new Calls(parts.functions, parts.reports);
    this.#context = new StepContext(parts.game, this);
    this.#tables = parts.game.kinds.map(() => new Members());
    this.#schedule = schedule;
  }

  /** What the player controls, by the state that the simulation last started from. */
  get control(): Control | undefined {
    return this.#control;
  }

  /** The controlled entity, if it is predicted and no member. */
  get self(): Body | undefined {
    return this.#self;
  }

  /** The last that has run. */
  get tick(): number {
    return this.#tick;
  }

  get hasWorld(): boolean {
    return this.#hasWorld;
  }

  get hasBodies(): boolean {
    return !!this.#self || this.#hasWorld || this.#tables.some((table) => table.bodies.length > 0);
  }

  /** The body of a shared state, if that is predicted. */
  sharedBody(kind: Kind): Body | undefined {
    return this.#tables[kind.index].bodies.at(0);
  }

  /** Goes back to the base, with no bodies yet. */
  restart(control: Control | undefined, enabled: boolean): void {
    const { game, functions, base, inputs } = this.#parts;
    this.#control = control;
    this.#self = undefined;
    for (const table of this.#tables) table.bodies.length = 0;
    this.#tick = base.tick;
    this.#hasWorld = enabled && !!functions.world && game.members.length > 0;
    this.#worldFrom = base.tick;
    inputs.rewind(base.tick);
  }

  add(body: Body): void {
    this.#tables[body.kind.index].bodies.push(body);
  }

  /** May take the simulation back further, since the server's step of a player waits for a late input. */
  setSelf(body: Body): void {
    this.#self = body;
    this.#tick = body.tick;
  }

  /** Runs the ticks up to one. Only the last two are drawn, so only those are captured. */
  runTo(last: number, schedule: Schedule): void {
    this.#schedule = schedule;
    if (!this.hasBodies) this.#tick = Math.max(this.#tick, last - maxWorldTicks);
    while (this.#tick < last) {
      this.#tick += 1;
      this.#context.beginTick(schedule, this.#tick as Tick);
      this.#calls.beginTick();
      this.#runSelf();
      this.#runMotions();
      this.#runWorld();
      this.#endTick(last - this.#tick < 2);
      this.#coast();
    }
  }

  // What any step may do.

  shared(kind: Kind): Loose {
    return this.sharedBody(kind)?.value ?? this.#shared.get(kind, this.#parts.base.snapshot.viewed);
  }

  teleport(): void {
    this.#focus!.teleports += 1;
  }

  emit(payload: Payload, value: unknown): void {
    this.#emit(this.#focus?.id ?? 0, payload, value);
  }

  #emit(about: EntityId, payload: Payload, value: unknown): void {
    const tick = this.#tick as Tick;
    const when = { tick, time: this.#schedule.timeOf(tick), revision: 0 as Revision, predicted: true };
    try {
      this.#parts.events.emit({ payload, bytes: pack(payload, value), when, stepTick: tick, about });
    } catch (error) {
      this.#parts.reports.failed(error);
    }
  }

  /** A spawn that is not predicted gets an ID that names no body. */
  spawn(kind: Kind, value: unknown): EntityId {
    const { bodies, functions } = this.#parts;
    // Without its motion, a moving entity would hang in the air and then jump.
    const lacksMotion = kind.mode === "moving" && !functions.motions.has(kind.name);
    if (kind.member !== this.#inWorld || lacksMotion) return FIRST_PROVISIONAL_ID;
    const { exact } = kind;
    const record = this.#calls.record(exact, exact.newRecord(), value, exact.zero);
    const body = this.#sameSpawn(kind, record) ?? bodies.addProvisional(kind);
    if (!body) return FIRST_PROVISIONAL_ID;
    body.isOwnSpawn = !kind.member;
    body.spawn(this.#calls.copy(kind, value, exact.zero), record, this.#tick);
    this.add(body);
    return body.id;
  }

  // What only the world step may do.

  all(kind: Kind): Iterable<[EntityId, Loose]> {
    return this.#tables[kind.index];
  }

  count(kind: Kind): number {
    return this.#tables[kind.index].count;
  }

  get(kind: Kind, id: EntityId): Loose | undefined {
    return this.#member(kind, id)?.value;
  }

  despawn(kind: Kind, id: EntityId): void {
    const body = this.#member(kind, id);
    if (body) this.#despawn(body);
  }

  teleportEntity(kind: Kind, id: EntityId): void {
    const body = this.#member(kind, id);
    if (body) body.teleports += 1;
  }

  /** About an entity that is not predicted, the event waits for the server, which knows whether the player sees it. */
  emitAbout(id: EntityId, payload: Payload, value: unknown): void {
    if (this.#parts.bodies.find(id)?.inReplay) this.#emit(id, payload, value);
  }

  steering(kind: Kind, id: EntityId): Input | undefined {
    if (!this.#member(kind, id)) return undefined;
    const input = id === this.#control?.id ? this.#control.input : this.#parts.base.relay.get(id)?.input;
    return input?.kind === kind ? input : undefined;
  }

  input(id: EntityId): Loose {
    const { base, inputs } = this.#parts;
    if (id === this.#control?.id) return load(this.#control.input.layout, inputs.applied);
    const ticks = Math.max(0, this.#tick - base.tick);
    return this.#steering.guess(base.relay.get(id)!, ticks, this.#schedule.rateAt(this.#tick as Tick));
  }

  callOwn(id: EntityId, f: StepFunction, input?: Loose): boolean {
    return this.#call(this.#parts.bodies.find(id)!, f, input);
  }

  callWorld(f: WorldStep): void {
    this.#focus = undefined;
    this.#context.beginCall(0, this);
    this.#calls.call(f, this.#context.step);
  }

  /** Calls a body's step or motion, and returns whether that says that it lives on. */
  #call(body: Body, f: StepFunction, input?: Loose): boolean {
    this.#focus = body;
    this.#context.beginCall(body.id, this.#inWorld ? this : undefined);
    const result = this.#calls.call(f, this.#context.step, body.value, input);
    // The world step reads a member again within the tick.
    if (this.#inWorld) body.kind.settle(body.value);
    return !!result;
  }

  #runSelf(): void {
    const self = this.#self;
    if (!self) return;
    const { inputs, functions } = this.#parts;
    inputs.apply(this.#tick);
    this.#call(self, functions.moves.get(this.#control!.input.name)!, this.input(self.id));
  }

  #runMotions(): void {
    const { game, functions } = this.#parts;
    for (const kind of game.kinds) {
      const motion = functions.motions.get(kind.name);
      if (!motion || kind.member) continue;
      const { bodies } = this.#tables[kind.index];
      // What these motions spawn of their own kind first moves in the next tick.
      const count = bodies.length;
      for (let i = 0; i < count; i++) {
        const body = bodies[i];
        if (!this.#isRunning(body)) continue;
        const alive = this.#call(body, motion);
        if (!alive) this.#despawn(body);
      }
    }
  }

  #runWorld(): void {
    if (!this.#hasWorld || this.#tick <= this.#worldFrom) return;
    const { game, functions, inputs } = this.#parts;
    if (this.#control?.input.kind.member) inputs.apply(this.#tick);
    this.#inWorld = true;
    runWorld(game, functions, this);
    this.#inWorld = false;
  }

  #endTick(captures: boolean): void {
    if (this.#self) this.#endTickOf(this.#self, captures);
    for (const { bodies } of this.#tables) {
      for (const body of bodies) {
        if (this.#isRunning(body)) this.#endTickOf(body, captures);
      }
    }
  }

  #endTickOf(body: Body, captures: boolean): void {
    this.#calls.endTick(body);
    if (captures) this.#calls.capture(body, this.#tick);
  }

  #coast(): void {
    for (const body of this.#parts.bodies.provisional) {
      if (body.role === "coasting" && body.alive && body.tick < this.#tick) {
        body.coast(this.#tick, this.#context.step.dt);
      }
    }
  }

  #isRunning(body: Body): boolean {
    return body.alive && this.#tick > body.from;
  }

  /** Leaves the body at rest where it has ended. */
  #despawn(body: Body): void {
    body.alive = false;
    this.#calls.capture(body, this.#tick);
    body.rest();
  }

  /** Returns a living member. */
  #member(kind: Kind, id: EntityId): Body | undefined {
    const body = this.#parts.bodies.find(id);
    return body?.kind === kind && body.inReplay && body.alive ? body : undefined;
  }

  /** Returns the body that an earlier run of this tick spawned in the same state. */
  #sameSpawn(kind: Kind, record: Row): Body | undefined {
    return this.#parts.bodies.provisional.find(
      (b) => !b.inReplay && b.kind === kind && b.spawnedAt === this.#tick && !differs(kind.exact, b.spawnedAs, record),
    );
  }
}
