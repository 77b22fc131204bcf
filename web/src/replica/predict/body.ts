import type { Kind } from "../../game/game.ts";
import type { EntityId } from "../../game/types.ts";
import type { Loose } from "../../loose.ts";
import type { Why } from "../../scene/scene.ts";
import { extrapolate } from "../../state/blend.ts";
import { differs } from "../../state/compare.ts";
import { MARK_TELEPORTS, type Row } from "../../state/layout.ts";
import { capture, load, set } from "../../state/record.ts";

/**
 * Says what moves a body.
 *
 * - "stepped": the prediction has it.
 * - "coasting": it is a predicted spawn that the last replay did not make. The server may yet, a few ticks apart.
 * - "released": it is no longer predicted, and stays where it is until the view can take it over.
 * - "blending": it is the view's again, and is drawn where that has it, plus what is left of the gap between the two.
 * - "dropped": it is about to be forgotten.
 */
type Role = "stepped" | "coasting" | "released" | "blending" | "dropped";

/** A body as the game knows it. */
export class Appearance {
  readonly pose: Row;
  /** What is left of corrections, on screen only. */
  readonly offset: Float64Array;
  /** What is left of the distance to where the entity was drawn on the other timeline. It closes in `gapLeft`. */
  readonly gap: Float64Array;
  gapLeft = 0;
  /** The pose is still the view's, and the next frame must measure the gap. */
  changesTimeline = false;

  /** The game has been told of it, and not of its end. `wasShown` stays set after that. */
  shown = false;
  wasShown = false;
  /** Keeps it for the frame in which it appears. */
  justShown = false;
  /** The causes that the game will be given. */
  appears: Why;
  vanishes: Why = "despawned";
  /** The tick from which the view shows the fate of a released body. */
  handOverAt = 0;

  constructor({ exact }: Kind, appears: Why) {
    this.pose = exact.newRecord();
    this.offset = new Float64Array(exact.nums);
    this.gap = new Float64Array(exact.nums);
    this.appears = appears;
  }
}

/** An entity whose place on screen comes from prediction. */
export class Body {
  readonly kind: Kind;
  id: EntityId;
  role: Role = "stepped";
  appearance: Appearance;

  /** The game's object, which steps change. */
  value: Loose;
  teleports = 0;
  /** Is false once the prediction has despawned it. */
  alive = false;
  /** The tick after which its motion starts. */
  from = 0;
  /** The replay under way, or else the last one, has the body. */
  inReplay = false;
  /** It came from one of the player's own steps, outside the world step. */
  isOwnSpawn = false;

  /** The tick and the state in which a step spawned it. They find it again in a replay. */
  spawnedAt = 0;
  spawnedAs: Row;

  tick = 0;
  /** After `tick`. */
  readonly current: Row;
  /** After the tick before. */
  readonly previous: Row;
  /** What `current` was before the newest replay. Between replays it is free to use. */
  readonly uncorrected: Row;
  /** Its tick, or zero if there was none. */
  #uncorrectedAt = 0;

  constructor(kind: Kind, id: EntityId, appears: Why) {
    this.kind = kind;
    this.id = id;
    this.appearance = new Appearance(kind, appears);
    this.spawnedAs = kind.exact.zero;
    this.current = kind.exact.newRecord();
    this.previous = kind.exact.newRecord();
    this.uncorrected = kind.exact.newRecord();
  }

  get isPredicted(): boolean {
    return this.role === "stepped" || this.role === "coasting";
  }

  /** The predictor alone says if the entity is drawn, and tells the game so. */
  get isClaimed(): boolean {
    return this.isPredicted || this.role === "released";
  }

  /** The replay has brought the body to the tick of the prediction that it replaced. */
  get isComparable(): boolean {
    return this.inReplay && this.alive && this.#uncorrectedAt === this.tick;
  }

  /** Keeps the prediction that a replay is about to replace. */
  beginReplay(): void {
    this.inReplay = false;
    set(this.kind.exact, this.uncorrected, this.current);
    this.#uncorrectedAt = this.alive && this.isPredicted ? this.tick : 0;
  }

  /** Puts the body back to the server's state after a tick. The record may be a viewed one. */
  rewind(record: Row, tick: number): void {
    const { exact, viewed } = this.kind;
    if (tick !== this.tick || differs(exact, this.current, record)) set(viewed, this.previous, record);
    set(viewed, this.current, record);
    this.teleports = exact.mark(record, MARK_TELEPORTS);
    this.value = load(exact, record);
    this.#enter(tick);
  }

  /**
   * Starts the body from what a step has just spawned. It starts a tick back, since a motion runs in the tick that spawns
   * it, as on the server.
   */
  spawn(value: Loose, record: Row, tick: number): void {
    this.value = value;
    this.teleports = 0;
    this.spawnedAt = tick;
    this.spawnedAs = record;
    set(this.kind.exact, this.current, record);
    set(this.kind.exact, this.previous, record);
    this.#enter(tick - 1);
  }

  /** Records the object after a tick. A field that cannot travel keeps its last value, and then it throws. */
  capture(tick: number): void {
    const { exact } = this.kind;
    set(exact, this.previous, this.current);
    exact.setMark(this.current, MARK_TELEPORTS, this.teleports);
    this.tick = tick;
    capture(exact, this.current, this.value, this.previous);
  }

  /** Moves the body on for a tick of some seconds, at the speed that it had. */
  coast(tick: number, dt: number): void {
    const { exact } = this.kind;
    const before = this.uncorrected;
    set(exact, before, this.previous);
    set(exact, this.previous, this.current);
    extrapolate(exact, this.current, before, dt, dt);
    this.tick = tick;
  }

  /** Leaves the body at rest where it is. */
  rest(): void {
    set(this.kind.exact, this.previous, this.current);
  }

  #enter(from: number): void {
    this.role = "stepped";
    this.alive = true;
    this.inReplay = true;
    this.from = from;
    this.tick = from;
    this.appearance.vanishes = "despawned";
  }
}
