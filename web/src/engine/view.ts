import { NO_CLOCK } from "../order/stage.ts";
import { Clock, type Frame, type Options } from "../playout/clock.ts";
import { fractionSteps, present } from "./batch.ts";
import { playLog } from "./log.ts";
import type { Mirror, Sample } from "./mirror.ts";
import { appear, disappear, type Loaded, poses } from "./poses.ts";
import { type Placement, Track } from "./track.ts";

/** How long motion runs on without data, and how long it takes to rejoin it. */
const maxExtrapolation = 250;
const blendBack = 200;
/** These bound the samples that wait for the render clock, as when frames have stopped. Past either the oldest go. */
const maxAhead = 1024;
const maxAheadAge = 4000;
/** Is shorter than any tick, and longer than the rounding of any time. */
const instant = 1e-3;

/** The whole nanoseconds between two times. Go counts in those, and a claim must round as it does there. */
const between = (from: number, to: number) => Math.round((to - from) * 1e6);

const holds = (sample: Sample, id: number) => sample.viewed.tables.some((table) => table.find(id));

/** The world as it is drawn. */
export class View {
  readonly clock: Clock;
  /** Undefined until the clock has started. */
  frame: Frame | undefined;
  /** The last two samples that the clock has reached, and those that it has not. */
  before: Sample;
  at: Sample;
  readonly ahead: Sample[] = [];

  readonly viewed: Track;
  readonly owned: Track;
  readonly shared: Loaded[] = [];
  claim = present;

  /** In the last frame. */
  #extrapolated = 0;
  /** How long the blend has run. */
  #blended = Infinity;
  /** How much longer the old motion may go on, and the step that measured it. */
  #ghostRun = 0;
  #ghostStep = 0;

  constructor(options: Options | undefined, none: Sample) {
    this.clock = new Clock(options);
    this.before = this.at = none;
    this.viewed = new Track(none.viewed);
    this.owned = new Track(none.owned);
  }

  enqueue(sample: Sample): void {
    const { ahead } = this;
    while (ahead.length >= maxAhead || (ahead.length > 2 && between(ahead[0].time, sample.time) > maxAheadAge * 1e6)) {
      // The next takes over those of its crossings that the game will still be told of.
      const { entered = [], left = [] } = ahead.shift()!;
      const next = { ...ahead[0], entered: new Set(ahead[0].entered), left: new Set(ahead[0].left) };
      for (const id of left) if (!next.entered.has(id) && holds(this.at, id)) next.left.add(id);
      for (const id of entered) if (holds(next, id)) next.entered.add(id);
      ahead[0] = next;
    }
    ahead.push(sample);
  }

  /** Poses every entity at a time. `arrived` says that the clock has reached another sample in this frame. */
  place(render: number, lastStep: number, arrived: boolean, interpolates: boolean): void {
    const { at, before, viewed, owned } = this;
    const { waited = 0, elapsed = 0, resumed } = this.frame ?? {};
    // The bootstrap has no time, so nothing moves away from it.
    const next = at.tick ? this.ahead[0] : undefined;
    const last = before.tick ? before : undefined;
    const p: Placement = { fraction: 0, ahead: 0, span: 0, ghostWeight: 0, ghostAhead: 0, ghostSpan: 0 };
    let extrapolated = 0;
    if (next) p.fraction = Math.max(0, between(at.time, render) / Math.max(between(at.time, next.time), 1));
    else if (at.tick && !at.still && interpolates) {
      extrapolated = Math.min(waited, maxExtrapolation);
      p.ahead = extrapolated / 1000;
      p.span = Math.max(between(before.time, at.time), 1) / 1e9;
    }
    const fraction = Math.floor(Math.min(p.fraction * fractionSteps, fractionSteps - 1));
    this.claim = !next && at.still ? present : { from: at.tick, to: (next ?? at).tick, fraction };

    if (this.#extrapolated > 0 && (extrapolated < this.#extrapolated || arrived)) {
      viewed.haunt();
      owned.haunt();
      this.#blended = 0;
      this.#ghostRun = maxExtrapolation - this.#extrapolated;
      this.#ghostStep = lastStep;
    }
    this.#extrapolated = extrapolated;
    this.#blended += resumed ? Infinity : elapsed;
    if (this.#blended < blendBack) {
      p.ghostWeight = 1 - this.#blended / blendBack;
      p.ghostAhead = Math.min(this.#blended, this.#ghostRun) / 1000;
      p.ghostSpan = this.#ghostStep / 1000;
    }
    viewed.draw(last?.viewed, at.viewed, next?.viewed, p);
    owned.draw(last?.owned, at.owned, next?.owned, p);
  }
}

/** Moves the render clock, works out every pose, and then tells the game what the clock has passed. */
export function draw(w: Mirror): void {
  const { r, view } = w;
  const lastStep = view.frame?.elapsed ?? 0;
  view.frame = view.clock.advance(r.frameAt);
  const render = r.noInterpolation ? w.newest.time : (view.frame?.time ?? 0);

  const passed = reach(w, render);
  if (view.at === w.none) return;
  view.place(render, lastStep, passed.length > 0, !r.noInterpolation);
  w.predictor.poseBodies(view.frame?.elapsed ?? 0);

  playPassed(w, passed);
  playLog(w, render);
  w.effects.retireSpawns();
}

/** Each sample that has just been reached, with the one before it. */
type Passed = [from: Sample, to: Sample][];

/** Takes the samples up to a time. The first is taken at once, so that there is something to draw. */
export function reach({ view, none }: Mirror, render: number): Passed {
  const passed: Passed = [];
  while (view.ahead.length && (view.at === none || view.ahead[0].time <= render)) {
    view.before = view.at;
    view.at = view.ahead.shift()!;
    passed.push([view.before, view.at]);
  }
  return passed;
}

/** Tells the game of the entities and events of those samples. */
export function playPassed(w: Mirror, passed: Passed): void {
  for (const [from, to] of passed) {
    playLog(w, to.time - instant);
    appear(w, from, to);
    playLog(w, to.time);
    disappear(w, from, to);
  }
}

/** Plays what is left of a world that the client has moved on from. Nothing can confirm its predictions now. */
export function leave(w: Mirror): void {
  playLog(w, NO_CLOCK);
  w.effects.withdrawEvents(Infinity);
  for (const kind of w.game.kinds) {
    for (const [id, entity] of poses(w, kind)) w.r.onChange.call(kind.name, { id, why: "left", was: 0 }, entity);
  }
}
