// Prediction runs entities ahead of the server: the player's own, what its steps spawn, and the members of the world step.
//
// Each tick of the pacer samples an input, keeps it for sending, and steps those entities. When the server's state arrives
// they go back to that, and the ticks since are replayed. This folder knows nothing of connections, interpolation or
// callbacks: what the game should be told waits in `nextReport`.

import type { InputSequence, Instant, NetworkTime, Tick } from "../../clock/domains.ts";
import type { LeadOptions } from "../../clock/lead.ts";
import type { PacerStats } from "../../clock/pacer.ts";
import type { Schedule } from "../../clock/schedule.ts";
import type { StepFunctions } from "../../game/functions.ts";
import type { Game, Input, Kind } from "../../game/game.ts";
import type { EntityId } from "../../game/types.ts";
import type { Loose } from "../../loose.ts";
import type { ViewClaim } from "../../protocol/batch.ts";
import type { GameEvent } from "../../scene/scene.ts";
import { SharedCache } from "../../scene/shared.ts";
import type { Control, DecodedSnapshot } from "../../scene/snapshot.ts";
import type { Counters } from "../../stats.ts";
import type { InputBatch, InputReport } from "../../wire/messages.ts";
import { Base, type BasePacket } from "./base.ts";
import { Bodies } from "./bodies.ts";
import { maxWorldTicks, ReplayBudget } from "./budget.ts";
import type { Controls, Fades } from "./controls.ts";
import { Events } from "./events.ts";
import { InputQueue } from "./inputs.ts";
import { Poses, type View } from "./poses.ts";
import { Reconciler } from "./reconcile.ts";
import { type PredictorReport, Reports } from "./report.ts";
import { Simulation } from "./simulation.ts";
import { Spawns } from "./spawns.ts";
import { type FrameTime, Timeline } from "./timeline.ts";

export { Controls, Fades } from "./controls.ts";
export type { PredictorReport };

export interface PredictorOptions {
  readonly steps: StepFunctions;
  readonly counters: Counters;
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

/** One session's inputs, and all that is predicted from them. */
export class Predictor {
  #game: Game;
  #counters: Counters;
  #timeline: Timeline;
  #inputs = new InputQueue();
  #base: Base;
  #budget = new ReplayBudget();
  /** Holds while prediction is switched on, and the timeline has started. */
  #enabled = false;

  #reports: Reports;
  #bodies = new Bodies();
  #events: Events;
  #spawns: Spawns;
  #simulation: Simulation;
  #reconciler: Reconciler;
  #poses: Poses;
  /** The members, as they are drawn. */
  #shared = new SharedCache();

  constructor(now: Instant, game: Game, schedule: Schedule, { steps, counters, lead }: PredictorOptions) {
    this.#game = game;
    this.#counters = counters;
    this.#timeline = new Timeline(now, schedule, lead);
    this.#base = new Base(game);
    this.#reports = new Reports(counters);
    this.#events = new Events(this.#reports);
    this.#spawns = new Spawns(this.#bodies, this.#reports, counters);
    this.#poses = new Poses(this.#bodies, this.#reports);
    const parts = {
      game,
      functions: steps,
      base: this.#base,
      inputs: this.#inputs,
      bodies: this.#bodies,
      events: this.#events,
      reports: this.#reports,
    };
    this.#simulation = new Simulation(parts, schedule);
    this.#reconciler = new Reconciler(parts, this.#simulation, this.#spawns);
  }

  /** What the player controls, by the state that prediction last started from. */
  get controlled(): Control | undefined {
    return this.#simulation.control;
  }

  /** The moment that steps have reached. It is undefined while nothing is predicted. */
  get time(): NetworkTime | undefined {
    if (!this.#enabled || !this.#simulation.hasBodies) return undefined;
    return this.#timeline.timeReached(this.#simulation.tick as Tick);
  }

  get poses(): Pick<Poses, "of" | "eachClaimed"> {
    return this.#poses;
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

  /**
   * Begins a connection, on which the server has given up the inputs after `acked`. Each input is then held back from
   * prediction for a delay, in ticks.
   */
  connect(acked: InputSequence, delay: number): void {
    this.#inputs.restart(acked);
    this.#timeline.setDelay(delay);
  }

  /** Stops repeating the inputs that a report acknowledges, and teaches the lead how early inputs came. */
  acknowledge(now: Instant, report: InputReport): void {
    // A tab that was hidden from the start may have lost its entity before any frame saw it. Its inputs must still flow,
    // since they tell the game that it is back.
    const awaited: Input | undefined = this.#game.inputs[report.awaitedType - 1];
    if (awaited && !this.#inputs.type) this.#inputs.use(awaited);
    const timings = this.#inputs.acknowledge(report);
    for (const { sampling, earliness } of timings) {
      if (earliness < 0) this.#counters.lateInputs += 1;
      this.#timeline.observe(now, sampling, earliness);
    }
  }

  /** Takes the newest snapshot, both decoded and as it came, or throws a MalformedError. The next frame replays from there. */
  rebase(snapshot: DecodedSnapshot, packet: BasePacket): void {
    if (snapshot.tick < this.#base.tick) return;
    this.#base.replace(snapshot, packet);
    for (const id of snapshot.left) {
      const body = this.#bodies.find(id);
      if (body) body.appearance.vanishes = "left";
    }
    this.hold(snapshot.tick, packet.inputs);
  }

  /** Says that the newest snapshot's state still held at a tick, and what the server had run of the inputs by then. */
  hold(tick: Tick, report: InputReport): void {
    this.#base.hold(tick, report, this.#timeline.horizon);
  }

  /**
   * Replays from any new state, and then samples and predicts the ticks that are due. The view must not have drawn this
   * frame yet. It returns true if there are new inputs to send.
   */
  advance(frame: PredictorFrame, view: View): boolean {
    const timeline = this.#timeline;
    const enabled = frame.predicts && timeline.head > 0;
    this.#budget.refill();
    if (enabled !== this.#enabled || (this.#base.isNew && this.#mayReplay())) {
      this.#enabled = enabled;
      this.#reconcile(view);
    }
    let sampledAny = false;
    timeline.advance(frame, this.#base.snapshot.tick > 0, () => {
      const sampled = this.#sample(frame);
      if (sampled) sampledAny = true;
      frame.controls.forgetPresses();
    });
    this.#simulation.runTo(this.#limit, timeline.schedule);
    this.#spawns.adopt(timeline.tolerance);
    this.#events.match(timeline.tolerance, false);
    return sampledAny;
  }

  /** Packs the inputs that the server has not acknowledged, if there are any. */
  batch(): InputBatch | undefined {
    return this.#inputs.batch();
  }

  /** Poses every body for a frame that the view has drawn. `retire` must follow, once the game has heard the frame's events. */
  draw(elapsed: number, fades: Fades, view: View): void {
    this.#poses.draw(elapsed, this.#timeline, fades, view);
  }

  /** Ends a frame. With `smoothly` false, what is no longer predicted is at once where the view has it. */
  retire(view: View, smoothly: boolean): void {
    this.#poses.retire(view, this.#base.snapshot, smoothly);
  }

  /** Whether the predictor alone tells the game that an entity appears or disappears. */
  claims(id: EntityId): boolean {
    return this.#bodies.find(id)?.isClaimed ?? false;
  }

  /** A shared state as it is drawn, if it is predicted. It must not be written to. */
  shared(kind: Kind): Loose | undefined {
    const body = this.#simulation.sharedBody(kind);
    return body && this.#shared.of(kind, body.appearance.pose);
  }

  /** Takes one of the server's events as it arrives, in any order. */
  expect(event: GameEvent): void {
    this.#events.expect(event);
  }

  /** Takes one of the server's events in its turn, and returns whether the game has heard it already. */
  confirm(event: GameEvent): boolean {
    return this.#events.confirm(event, this.#timeline.tolerance);
  }

  /**
   * Gives up on the predicted events that can no longer have happened. Call it once all of the server's events for the
   * steps up to a tick have been through `confirm`.
   */
  withdraw(stepped: number): void {
    this.#events.withdraw(stepped - this.#timeline.tolerance);
  }

  /** Lets the predicted events up to a tick stand, because the server's are lost and they may well have happened. */
  forgive(stepped: number): void {
    this.#events.forgive(stepped);
  }

  /** Ends prediction for good, so that the server's last state shows. The next `retire` takes every body. */
  stop(view: View): void {
    this.#enabled = false;
    this.#reconcile(view);
    for (const body of this.#bodies.all) {
      if (body.role === "coasting") this.#spawns.withdraw(body);
      body.appearance.handOverAt = 0;
    }
  }

  /** Takes the oldest of the things that the game should be told. */
  nextReport(): PredictorReport | undefined {
    return this.#reports.next();
  }

  pacerStats(): PacerStats {
    return this.#timeline.stats();
  }

  /** The last tick to predict. */
  get #limit(): number {
    const { head, horizon } = this.#timeline;
    const ticks = this.#simulation.hasWorld ? Math.min(horizon, maxWorldTicks) : horizon;
    return Math.min(head, this.#base.tick + ticks);
  }

  #sample({ playing, controls, viewClaim }: PredictorFrame): boolean {
    const { type } = this.#inputs;
    if (!type || !playing || this.#inputs.isExhausted) return false;
    const { tick, horizon, delay } = this.#timeline;
    const reading = controls.sample(type, viewClaim);
    this.#inputs.add({ ...reading, tick }, this.#timeline.sampling(), horizon + delay);
    this.#counters.inputs += 1;
    return true;
  }

  /** Decides whether this frame starts again from a new state. If not, it goes on from the last prediction. */
  #mayReplay(): boolean {
    if (!this.#simulation.hasWorld) return true;
    const length = Math.max(0, this.#simulation.tick - this.#base.tick);
    // The server's events and spawns are matched against a replay, and cannot wait.
    const hasNews = this.#events.hasArrivals || this.#base.spawns.length > 0;
    if (!this.#budget.affords(length) && !hasNews) {
      this.#counters.postponedReplays += 1;
      return false;
    }
    this.#budget.spend(length);
    return true;
  }

  /** Starts again from the server's newest state, and replays up to where the last prediction had got. */
  #reconcile(view: View): void {
    const reached = this.#simulation.tick;
    this.#reconciler.rewind(this.#enabled, view);
    if (this.#enabled) this.#replay(Math.min(reached, this.#limit));
    this.#reconciler.square(this.#timeline.tolerance);
  }

  #replay(to: number): void {
    const simulation = this.#simulation;
    const from = simulation.tick;
    simulation.runTo(to, this.#timeline.schedule);
    if (!simulation.hasBodies) return;
    this.#counters.replays += 1;
    this.#counters.replayedTicks += simulation.tick - from;
  }
}
