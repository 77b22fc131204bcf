// Prediction runs the player's own entities ahead of the server. It knows nothing of the view or of the connection. It
// calls the game's step functions, but no callback: what the game should be told waits in `takeReports`.

import type { InputSequence, Instant, Revision, Tick } from "../../clock/domains.ts";
import type { LeadOptions } from "../../clock/lead.ts";
import type { PacerStats } from "../../clock/pacer.ts";
import type { Schedule } from "../../clock/schedule.ts";
import type { Game, Input, Kind } from "../../game/game.ts";
import type { AnyGame, EntityId, Motion, Move } from "../../game/types.ts";
import type { Loose } from "../../loose.ts";
import type { ViewClaim } from "../../protocol/batch.ts";
import { pack } from "../../protocol/messages.ts";
import type { GameEvent } from "../../scene/scene.ts";
import { type DecodedSnapshot, emptySnapshot, hasEntity } from "../../scene/snapshot.ts";
import { differs } from "../../state/blend.ts";
import { neutralise } from "../../state/input.ts";
import { MARK_CONTROL, type Row } from "../../state/layout.ts";
import { copyOf, load } from "../../state/record.ts";
import type { Counters } from "../../stats.ts";
import type { InputBatch, InputReport } from "../../wire/messages.ts";
import { Body } from "./body.ts";
import type { Controls } from "./controls.ts";
import { Effects, type Mover } from "./effects.ts";
import { InputQueue } from "./inputs.ts";
import { Smoother } from "./poses.ts";
import type { PredictorReport } from "./report.ts";
import { type StepContext, type StepEffects, Stepper } from "./stepper.ts";
import { type FrameTime, Timeline } from "./timeline.ts";

export { Controls } from "./controls.ts";
export type { PredictorReport };

/** The game's step functions, by the name of their input, and its motions, by the name of their kind. */
export interface StepFunctions {
  readonly moves: ReadonlyMap<string, Move<AnyGame, Loose, Loose>>;
  readonly motions: ReadonlyMap<string, Motion<AnyGame, Loose>>;
  /** Those of them that were translated from Go, which need no checking. */
  readonly generated: ReadonlySet<unknown>;
}

export interface PredictorOptions {
  readonly steps: StepFunctions;
  readonly counters: Pick<Counters, "inputs" | "lateInputs" | "corrections" | "withdrawn">;
  readonly lead?: LeadOptions;
}

/** What prediction needs to know of one frame. */
export interface PredictorFrame extends FrameTime {
  /** Where inputs are sampled from. */
  readonly controls: Controls;
  readonly viewClaim: ViewClaim;
  /** False while there is no connection to send inputs on. Ticks then pass without any. */
  readonly playing: boolean;
  /** False if the game has switched prediction off. Inputs are still sampled. */
  readonly predicts: boolean;
}

/** The server's newest state, from which prediction starts. */
interface Base {
  readonly snapshot: DecodedSnapshot;
  /** In a quiet spell, this is later than the snapshot's own. */
  readonly tick: Tick;
  /** The last tick for which the player was stepped. It is earlier while the server waits for a late input. */
  readonly stepped: Tick;
  readonly acked: InputSequence;
}

/** The predicted half of one session. */
export class Predictor {
  #game: Game;
  #steps: StepFunctions;
  #counters: PredictorOptions["counters"];
  #timeline: Timeline;
  #smoother = new Smoother();
  #inputs = new InputQueue();
  #reports: PredictorReport[] = [];
  #effects: Effects;
  #stepper: Stepper;

  #base: Base;
  #baseIsNew = false;

  /** The entity that the player controls, while it is predicted. */
  #self: Body | undefined;
  /** That entity has despawned. It stays where it was until the render clock gets there. */
  #selfDespawned = false;
  /** The input that its last step ran with. */
  #lastInput: Row | undefined;

  constructor(now: Instant, game: Game, schedule: Schedule, { steps, counters, lead }: PredictorOptions) {
    this.#game = game;
    this.#steps = steps;
    this.#counters = counters;
    this.#timeline = new Timeline(now, schedule, lead);
    this.#effects = new Effects(this.#reports, counters);
    this.#stepper = new Stepper(game, this.#reports);
    this.#base = { snapshot: emptySnapshot(game), tick: 0 as Tick, stepped: 0 as Tick, acked: 0 as InputSequence };
  }

  /** The entity that the player controls, by the newest snapshot, or zero. */
  get controlled(): EntityId {
    return this.#findControlled()?.id ?? 0;
  }

  get tickInterval(): number {
    return this.#timeline.interval;
  }

  /** The session has used every input sequence, and cannot go on. */
  get isExhausted(): boolean {
    return this.#inputs.isExhausted;
  }

  setSchedule(schedule: Schedule): void {
    this.#timeline.setSchedule(schedule);
  }

  /** Begins a new connection, on which the server has given up the inputs after `acked`. */
  restart(acked: InputSequence): void {
    this.#inputs.restart(acked);
    this.#effects.withdrawAfter(acked);
  }

  /** Stops repeating the inputs that a report acknowledges, and teaches the lead how early inputs came. */
  acknowledge(now: Instant, report: InputReport): void {
    const timings = this.#inputs.acknowledge(report);
    for (const { sampling, earliness } of timings) {
      if (earliness < 0) this.#counters.lateInputs += 1;
      this.#timeline.observe(now, sampling, earliness);
    }
  }

  /** Takes in the server's state after a tick. The next frame replays from it. */
  rebase(snapshot: DecodedSnapshot, tick: Tick, report: InputReport): void {
    if (tick < this.#base.tick) return;
    const stepped = Math.max(0, tick - report.openTicks) as Tick;
    this.#base = { snapshot, tick, stepped, acked: report.acknowledgedSequence };
    this.#baseIsNew = true;
  }

  /** Replays from any new state, then samples and predicts the ticks that are due. It returns true if it sampled any. */
  advance(frame: PredictorFrame): boolean {
    if (this.#baseIsNew) this.#reconcile(frame.predicts);
    let sampledAny = false;
    this.#timeline.advance(frame, this.#base.tick > 0, () => {
      const sampled = this.#sample(frame);
      if (sampled) sampledAny = true;
      frame.controls.forgetPresses();
      this.#stepSelf(sampled);
      this.#effects.moveSpawns(this.#mover());
    });
    return sampledAny;
  }

  /** Packs the inputs that the server has not acknowledged, if there are any. */
  batch(): InputBatch | undefined {
    return this.#inputs.batch();
  }

  /** Poses every body for a frame. */
  draw(elapsed: number): void {
    const bodies = this.#effects.spawns.map(({ body }) => body);
    if (this.#self) bodies.push(this.#self);
    this.#smoother.place(bodies, elapsed, this.#timeline);
  }

  /** Puts the predicted poses of a kind in place of the view's. */
  overlay(kind: Kind, entities: Map<EntityId, Loose>): void {
    const self = this.#self;
    if (self && entities.has(self.id)) entities.set(self.id, load(kind.exact, self.pose));
    for (const { body, hidden } of this.#effects.spawns) {
      entities.delete(body.id);
      if (body.kind === kind && !hidden) entities.set(body.id, load(kind.exact, body.pose));
    }
  }

  /** Does the same for one entity, given the view's pose of it. */
  poseOf(kind: Kind, id: EntityId, viewed: Loose | undefined): Loose | undefined {
    const spawn = this.#effects.spawns.find(({ body }) => body.id === id);
    if (spawn) return spawn.body.kind === kind && !spawn.hidden ? load(kind.exact, spawn.body.pose) : undefined;
    return viewed && this.#self?.id === id ? load(kind.exact, this.#self.pose) : viewed;
  }

  /** Whether an entity is a predicted spawn, whose changes come from here and not from the view. */
  isSpawn(id: EntityId): boolean {
    return this.#effects.spawns.some(({ body }) => body.id === id);
  }

  /** Matches one of the server's events with its prediction. It returns true if the game has been shown it already. */
  confirmEvent(event: GameEvent): boolean {
    return this.#effects.confirmEvent(event);
  }

  /** Withdraws the predicted events that are still unconfirmed, of the inputs up to a sequence. */
  withdrawEvents(sequence: number): void {
    this.#effects.withdrawEvents(sequence);
  }

  /** Hands spawns over to the view, which has reached a snapshot. */
  handOver(reached: DecodedSnapshot): void {
    this.#effects.handOver(reached);
  }

  /** Stops predicting, so that the server's last state shows. */
  stop(): void {
    this.#self = undefined;
    this.#effects.stopSpawns(this.#base.snapshot, this.#base.acked);
  }

  /** Takes what the game should be told, oldest first. */
  takeReports(): PredictorReport[] {
    return this.#reports.splice(0);
  }

  pacerStats(): PacerStats {
    return this.#timeline.stats();
  }

  #sample({ playing, controls, viewClaim }: PredictorFrame): boolean {
    const { type } = this.#inputs;
    if (!type || !playing || this.#inputs.isExhausted) return false;
    const reading = controls.sample(type, viewClaim);
    this.#inputs.add({ ...reading, tick: this.#timeline.tick }, this.#timeline.sampling(), this.#timeline.horizon);
    this.#counters.inputs += 1;
    return true;
  }

  /** Starts again from the server's newest state, and replays the inputs that it had not run. */
  #reconcile(predicts: boolean): void {
    const { snapshot, tick, acked } = this.#base;
    this.#baseIsNew = false;
    const controlled = this.#findControlled();
    if (controlled) this.#inputs.use(controlled.input);
    this.#inputs.dropUpTo(acked);
    this.#effects.reconcileSpawns(snapshot, tick, acked, controlled?.id ?? 0, this.#mover());

    const self = this.#self;
    if (controlled && predicts && this.#steps.moves.has(controlled.input.name)) {
      this.#replaySelf(controlled.input.kind, controlled.id, controlled.record);
    } else if (self && !controlled && !hasEntity(snapshot, self.kind, self.id)) {
      this.#selfDespawned = true;
    } else {
      this.#self = undefined;
    }
  }

  #findControlled(): { id: EntityId; input: Input; record: Row } | undefined {
    for (const [kindIndex, table] of this.#base.snapshot.owned.tables.entries()) {
      for (const [i, id] of table.ids.entries()) {
        const record = table.row(i);
        const input: Input | undefined = this.#game.inputs[table.layout.mark(record, MARK_CONTROL) - 1];
        if (input?.kind.index === kindIndex) return { id, input, record };
      }
    }
    return undefined;
  }

  #replaySelf(kind: Kind, id: EntityId, record: Row): void {
    const old = this.#self;
    const self = old?.id === id && old.kind === kind ? old : new Body(kind, id);
    const predicted = self.state;
    this.#self = self;
    this.#selfDespawned = false;
    this.#lastInput = this.#inputs.lastRun;
    self.rewind(record, this.#base.stepped);
    this.#stepSelf(false);
    // If the server is ahead of the pacer, frames had stopped, and there is no prediction to compare.
    if (self !== old || this.#base.stepped > this.#timeline.tick) return;
    if (differs(kind.exact, predicted, self.state)) this.#counters.corrections += 1;
    self.smoothCorrection(predicted);
  }

  /** Brings the controlled entity up to the pacer's tick. Only an input that was just sampled has effects. */
  #stepSelf(justSampled: boolean): void {
    const self = this.#self;
    if (!self || this.#selfDespawned) return;
    const { name, layout } = this.#inputs.type!;
    const move = this.#steps.moves.get(name)!;
    const until = this.#timeline.limit(this.#base.stepped);
    while (self.tick < until) {
      const queued = this.#inputs.at((self.tick + 1) as Tick);
      // A tick without an input is filled exactly as the server will fill it.
      const input = queued?.record ?? copyOf(layout, this.#lastInput!);
      if (!queued) neutralise(layout, input);
      this.#lastInput = input;
      const effects =
        justSampled && queued?.tick === this.#timeline.tick ? this.#effectsOf(queued.sequence) : undefined;
      this.#stepper.step(self, (step, entity) => move(step, entity, load(layout, input)), this.#context(move), effects);
    }
  }

  #context(f: unknown): StepContext {
    const checksFields = !this.#steps.generated.has(f);
    return { schedule: this.#timeline.schedule, state: this.#base.snapshot.viewed, checksFields };
  }

  /** Predicts the events and spawns of the current tick's input. */
  #effectsOf(cause: InputSequence): StepEffects {
    const tick = this.#timeline.tick;
    return {
      emit: (payload, given) => {
        // The game gets what the server's copy would hold.
        const value = payload.codec.unmarshal(pack(payload, given));
        const when = { tick, time: this.#timeline.schedule.timeOf(tick), revision: 0 as Revision, predicted: true };
        this.#effects.emit({ payload, value, when, cause });
      },
      spawn: (kind, value) => {
        // Without its motion, a moving entity would hang in the air and then jump.
        if (kind.mode === "moving" && !this.#steps.motions.has(kind.name)) return 0;
        return this.#effects.spawn(kind, value, tick, cause);
      },
    };
  }

  #mover(): Mover {
    const { motions } = this.#steps;
    const until = this.#timeline.limit(this.#base.tick);
    return {
      hasMotion: (kind) => motions.has(kind.name),
      move: (body) => {
        const motion = motions.get(body.kind.name);
        while (motion && body.tick < until) {
          const alive = this.#stepper.step(body, motion, this.#context(motion));
          if (!alive) return false;
        }
        return true;
      },
    };
  }
}
