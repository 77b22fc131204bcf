import type { Tick } from "../../clock/domains.ts";
import type { Pose } from "../../scene/scene.ts";
import { absorb, blend, displace, teleported } from "../../state/blend.ts";
import type { Row } from "../../state/layout.ts";
import { set } from "../../state/record.ts";
import type { Appearance, Body } from "./body.ts";
import type { Timeline } from "./timeline.ts";

/**
 * How long an entity takes to get from one timeline to the other. It is well over the usual distance between them, so
 * that the entity slows down or speeds up, and does not turn back.
 */
const gapTime = 500;
/** A change of tick rate moves the poses in time. That is played out over this many times its own length. */
const rateChangeStretch = 10;
/** An offset below this becomes zero. Left to fade for ever, it would turn into a denormal float, which is slow. */
const leastOffset = 1e-12;

/**
 * Places bodies on screen. Each is drawn one tick behind the prediction, between its last two ticks, so that it moves
 * steadily at any frame rate.
 */
export class Smoother {
  /** Since the last frame. */
  #elapsed = 0;
  /** The length of that tick in this frame, and in the last. They differ when the tick rate changes. */
  #lag = 0;
  #lagBefore = 0;
  /** The shortest time constant with which offsets may shrink, after such a change. */
  #leastFade = 0;

  /** Starts a frame. */
  advance(elapsed: number, tickInterval: number): void {
    this.#elapsed = elapsed;
    this.#lagBefore = this.#lag || tickInterval;
    this.#lag = tickInterval;
    this.#leastFade = Math.max(this.#leastFade - elapsed, rateChangeStretch * Math.abs(this.#lag - this.#lagBefore));
  }

  /** Works out the pose of a body that the predictor has claimed. Its corrections shrink with a time constant. */
  place(body: Body, timeline: Timeline, kindFade: number): void {
    const layout = body.kind.exact;
    const { offset, shown, changesTimeline } = body.appearance;
    const next = body.uncorrected;
    this.#interpolate(next, body, timeline, this.#lag);
    if (this.#lagBefore !== this.#lag) {
      const withOldLag = layout.newRecord();
      this.#interpolate(withOldLag, body, timeline, this.#lagBefore);
      absorb(layout, offset, withOldLag, next);
    }
    const fade = Math.max(kindFade, this.#leastFade);
    if (fade === 0 || !shown || changesTimeline) offset.fill(0);
    displace(layout, next, offset);
    shrink(offset, fade, fade + this.#elapsed);
    this.closeGap(body.appearance, { layout, record: next });
  }

  /** Sets a pose to where its timeline has it, plus what is left of the gap to the other timeline. */
  closeGap(appearance: Appearance, { layout, record }: Pose): void {
    const { pose, gap } = appearance;
    if (!appearance.shown || teleported(layout, pose, record)) {
      appearance.gapLeft = 0;
    } else if (appearance.changesTimeline) {
      gap.fill(0);
      absorb(layout, gap, pose, record);
      appearance.gapLeft = gapTime;
    } else {
      const left = Math.max(0, appearance.gapLeft - this.#elapsed);
      shrink(gap, left, appearance.gapLeft);
      appearance.gapLeft = left;
    }
    appearance.changesTimeline = false;
    set(layout, pose, record);
    if (appearance.gapLeft > 0) displace(layout, pose, gap);
  }

  /** Sets `dst` to a body as it was some time behind the prediction. One that has stopped is drawn where it is. */
  #interpolate(dst: Row, body: Body, timeline: Timeline, lag: number): void {
    const { exact } = body.kind;
    set(exact, dst, body.current);
    if (body.tick !== timeline.head) return;
    const back = lag - timeline.alpha * this.#lag;
    blend(exact, dst, body.previous, back / timeline.schedule.intervalAt(body.tick as Tick));
  }
}

/** Scales an offset by the ratio of two times. */
function shrink(offset: Float64Array, to: number, from: number): void {
  if (from === 0) return;
  const keep = to / from;
  for (let i = 0; i < offset.length; i++) {
    const left = offset[i] * keep;
    offset[i] = Math.abs(left) < leastOffset ? 0 : left;
  }
}
