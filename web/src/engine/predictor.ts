import type { InputSequence, Tick } from "../clock/domains.ts";
import { Lead } from "../clock/lead.ts";
import { Pacer } from "../clock/pacer.ts";
import type { EntityId } from "../game.ts";
import type { Loose } from "../loose.ts";
import { differs } from "../state/blend.ts";
import { neutralise } from "../state/input.ts";
import { MARK_CONTROL, type Row } from "../state/layout.ts";
import { load } from "../state/record.ts";
import type { InputReport } from "../wire/messages.ts";
import { Body, copyOf } from "./body.ts";
import type { Input, Kind } from "./game.ts";
import type { Mirror, Sample } from "./mirror.ts";
import { type Loaded, loadShared, sees } from "./poses.ts";
import { runStep } from "./step.ts";

/** Bounds how far prediction runs past the server's last word, and so the cost of a replay. */
const horizonSeconds = 3;
/** The time constant with which a correction fades from the screen. */
const smoothing = 80;

/** The server's newest word, from which prediction starts. */
interface Basis extends Sample {
  /** The last tick for which the player was stepped. */
  stepped: Tick;
  acked: number;
  unused?: boolean;
}

/** Runs the player's own entities ahead of the server. */
export class Predictor {
  readonly pacer: Pacer;
  readonly lead: Lead;
  /** The pacer's newest. */
  tick = 0 as Tick;
  base: Basis;
  controlled: EntityId = 0;
  self: Body | undefined;
  lastFault: string | undefined;

  #w: Mirror;
  // The input that the last acknowledged tick ran with, and that the last predicted one did.
  #ackedInput!: Row;
  #appliedInput!: Row;
  #shared: Loaded[] = [];
  // Bodies are drawn #lag behind the pacer. Their offsets fade with the time constant #easing.
  #lag = 0;
  #easing = 0;

  constructor(w: Mirror) {
    this.#w = w;
    this.pacer = new Pacer(w.schedule, w.r.now);
    this.lead = new Lead(w.r.options.lead);
    this.base = { ...w.none, stepped: this.tick, acked: 0 };
  }

  /** In ticks. */
  horizon(): number {
    return horizonSeconds * this.#w.schedule.rateAt(this.tick);
  }

  rebase(sample: Sample, tick: Tick, report: InputReport): void {
    if (tick < this.base.tick) return;
    const stepped = Math.max(0, tick - report.openTicks) as Tick;
    this.base = { ...sample, tick, stepped, acked: report.acknowledgedSequence, unused: true };
  }

  /** Starts again from the server's newest word, and replays the inputs that it had not run. */
  reconcile(): void {
    const { base, self } = this;
    const { sampler, effects, r } = this.#w;
    if (!base.unused) return;
    base.unused = false;
    const [id = 0, input, record] = this.findControlled();
    this.controlled = id;
    // Inputs of an old type that are on their way run as neutral ones.
    if (input && input !== sampler.input) {
      sampler.input = input;
      sampler.pending = [];
      this.#ackedInput = input.layout.zero;
    }
    while (sampler.pending[0]?.sequence <= base.acked) this.#ackedInput = sampler.pending.shift()!.record;
    effects.reconcileSpawns();
    if (input && r.moves.has(input.name) && !r.noPrediction) this.#replay(id, input.steps, record!);
    else if (self && !input && !sees(base, self)) self.motionless = true;
    else this.self = undefined;
  }

  findControlled(): [id?: EntityId, input?: Input, record?: Row] {
    for (const [kind, table] of this.base.owned.tables.entries()) {
      for (const [i, id] of table.ids.entries()) {
        const input = this.#w.game.inputs[table.layout.mark(table.row(i), MARK_CONTROL) - 1];
        if (input?.steps.index === kind) return [id, input, table.row(i)];
      }
    }
    return [];
  }

  #replay(id: EntityId, kind: Kind, record: Row): void {
    const continues = this.self?.id === id && this.self.kind === kind;
    const self = continues ? this.self! : new Body(kind, id);
    this.self = self;
    self.motionless = false;
    const was = self.rewind(record, this.base.stepped);
    this.#appliedInput = this.#ackedInput;
    this.#stepSelf(self, false);
    // If the server is ahead of the pacer, frames had stopped, and there is no prediction to compare.
    if (!continues || this.base.stepped > this.tick) return;
    if (differs(kind.exact, was, self.now)) this.#w.r.counters.corrections++;
    self.absorb(was);
  }

  /** Brings every body up to the pacer's tick. If that tick has a new input, its effects show. */
  predict(fresh: boolean): void {
    const { effects } = this.#w;
    if (this.self && !this.self.motionless) this.#stepSelf(this.self, fresh);
    for (const spawn of effects.spawns) effects.move(spawn);
  }

  /** Fills the ticks that have no input exactly as the server will. */
  #stepSelf(self: Body, fresh: boolean): void {
    const w = this.#w;
    const { name, layout } = w.sampler.input!;
    const move = w.r.moves.get(name)!;
    while (self.tick < Math.min(this.tick, this.base.stepped + this.horizon())) {
      const sampled = w.sampler.pending.find(({ tick }) => tick === self.tick + 1);
      const input = sampled?.record ?? copyOf(layout, this.#appliedInput);
      if (!sampled) neutralise(layout, input);
      this.#appliedInput = input;
      const cause: InputSequence | undefined = fresh && sampled?.tick === this.tick ? sampled.sequence : undefined;
      runStep(w, self, (step, entity) => move(step, entity, load(layout, input)), cause);
    }
  }

  /** The newest known state, as a step sees it. */
  shared(kind: Kind): Loose {
    return loadShared(this.#shared, kind, this.base.viewed);
  }

  /**
   * Draws each body one tick behind the pacer, between its last two ticks, so that it moves steadily at any frame
   * rate. A change of rate changes that lag, and the difference is played out at a tenth of real time.
   */
  poseBodies(elapsed: number): void {
    const lag = this.pacer.interval();
    const lagWas = this.#lag || lag;
    this.#lag = lag;
    this.#easing = Math.max(this.#easing - elapsed, 10 * Math.abs(lag - lagWas), smoothing);
    const back = (body: Body, by: number) =>
      body.tick === this.tick ? (by - this.pacer.alpha() * lag) / this.#w.schedule.intervalAt(body.tick) : 0;
    for (const body of [this.self, ...this.#w.effects.spawns]) {
      body?.place(back(body, lag), back(body, lagWas), this.#easing / (this.#easing + elapsed));
    }
  }
}
