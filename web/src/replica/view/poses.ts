import type { Kind } from "../../game/game.ts";
import type { EntityId } from "../../game/types.ts";
import type { Frame as ClockFrame } from "../../playout/types.ts";
import type { Pose } from "../../scene/scene.ts";
import { bestPose, type DecodedSnapshot } from "../../scene/snapshot.ts";
import type { Frame } from "../../state/frame.ts";
import type { Row } from "../../state/layout.ts";
import { type BlendBack, forEachPair, type Placement, Track } from "./track.ts";

/** How long motion runs on without data. */
const maxExtrapolation = 250;
/** How long it then takes to rejoin the true motion. */
const blendBackTime = 200;

/** Where the render clock stands among the snapshots. */
export interface Position {
  readonly before: DecodedSnapshot | undefined;
  /** The newest snapshot that the clock has reached. */
  readonly at: DecodedSnapshot;
  readonly next: DecodedSnapshot | undefined;
  /** Of the way from `at` to `next`. */
  readonly fraction: number;
  /** The seconds from `before` to `at`. */
  readonly span: number;
  /** How long the clock has waited at `at` for lack of data, if motion is to go on meanwhile. */
  readonly waited: number;
  /** The clock reached `at` in this frame. */
  readonly arrived: boolean;
}

/** Every entity as the last frame drew it. For one that the player owns, the exact copy is preferred. */
export class Poses {
  #viewed: Track;
  #owned: Track;
  /** How far the last frame extrapolated, and how long that frame was. */
  #extrapolated = 0;
  #lastElapsed = 0;
  /** How long the blend back has run. */
  #blendAge = Infinity;
  /** How much longer the extrapolated motion may go on, and the length of the frame that gives its velocity. */
  #blendRun = 0;
  #blendSpan = 0;

  constructor(empty: DecodedSnapshot) {
    this.#viewed = new Track(empty.viewed);
    this.#owned = new Track(empty.owned);
  }

  /** What everyone sees, shared state included. */
  get viewed(): Frame {
    return this.#viewed.drawn;
  }

  /** Visits a kind's entities. Each record lasts for one call. */
  each(kind: Kind, visit: (id: EntityId, record: Row) => void): void {
    const { index } = kind;
    forEachPair(this.#viewed.drawn.tables[index], this.#owned.drawn.tables[index], (viewed, owned, id) => {
      visit(id, owned ?? viewed);
    });
  }

  one(kind: Kind, id: EntityId): Pose | undefined {
    return bestPose({ viewed: this.#viewed.drawn, owned: this.#owned.drawn }, kind, id);
  }

  /** Poses every entity for a frame. */
  place({ before, at, next, fraction, span, waited, arrived }: Position, frame: ClockFrame | undefined): void {
    const extrapolated = Math.min(waited, maxExtrapolation);
    const dataReturned = this.#extrapolated > 0 && (extrapolated < this.#extrapolated || arrived);
    if (dataReturned) this.#startBlendBack();
    this.#extrapolated = extrapolated;
    this.#lastElapsed = frame?.elapsed ?? 0;
    // After a pause in the frames, nobody remembers what was drawn.
    this.#blendAge += frame?.resumed ? Infinity : this.#lastElapsed;

    const placement: Placement = {
      fraction,
      nextViewed: next?.viewed,
      extrapolation: extrapolated ? { seconds: extrapolated / 1000, span } : undefined,
      blendBack: this.#blendBack(),
    };
    this.#viewed.draw(before?.viewed, at.viewed, next?.viewed, placement);
    this.#owned.draw(before?.owned, at.owned, next?.owned, placement);
  }

  /** Poses every entity exactly as a snapshot has it. */
  show(snapshot: DecodedSnapshot): void {
    this.#viewed.show(snapshot.viewed);
    this.#owned.show(snapshot.owned);
  }

  #startBlendBack(): void {
    this.#viewed.startBlendBack();
    this.#owned.startBlendBack();
    this.#blendAge = 0;
    this.#blendRun = maxExtrapolation - this.#extrapolated;
    this.#blendSpan = this.#lastElapsed;
  }

  #blendBack(): BlendBack | undefined {
    if (this.#blendAge >= blendBackTime) return undefined;
    return {
      weight: 1 - this.#blendAge / blendBackTime,
      seconds: Math.min(this.#blendAge, this.#blendRun) / 1000,
      span: this.#blendSpan / 1000,
    };
  }
}
