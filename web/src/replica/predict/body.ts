import type { Tick } from "../../clock/domains.ts";
import type { Kind } from "../../game/game.ts";
import type { EntityId } from "../../game/types.ts";
import { absorb, blend, differs, displace } from "../../state/blend.ts";
import type { Row } from "../../state/layout.ts";
import { copyOf } from "../../state/record.ts";

/** An offset below this becomes zero. Left to fade for ever, it would turn into a denormal float, which is slow. */
const leastOffset = 1e-12;

/** An entity that is simulated on the client. Its records are replaced, and never changed. */
export class Body {
  readonly kind: Kind;
  #id: EntityId;
  #tick = 0 as Tick;
  #state: Row;
  /** The state one tick earlier. */
  #previous: Row;
  #pose: Row;
  /** What is left of past corrections. It moves the pose, and never the state. */
  #offset: Float64Array;

  constructor(kind: Kind, id: EntityId) {
    this.kind = kind;
    this.#id = id;
    this.#state = kind.exact.zero;
    this.#previous = kind.exact.zero;
    this.#pose = kind.exact.zero;
    this.#offset = new Float64Array(kind.exact.nums);
  }

  get id(): EntityId {
    return this.#id;
  }

  /** The last tick that has been simulated. */
  get tick(): Tick {
    return this.#tick;
  }

  /** The state after that tick. */
  get state(): Row {
    return this.#state;
  }

  /** The state as the last frame drew it. */
  get pose(): Row {
    return this.#pose;
  }

  /** Exchanges a provisional ID for the server's. */
  confirm(id: EntityId): void {
    this.#id = id;
  }

  /** Takes the state after the next tick. */
  advance(state: Row): void {
    this.#previous = this.#state;
    this.#state = state;
    this.#tick = (this.#tick + 1) as Tick;
  }

  /** Puts the body back to the server's state after a tick. */
  rewind(state: Row, tick: Tick): void {
    if (tick !== this.#tick || differs(this.kind.exact, this.#state, state)) this.#previous = state;
    this.#state = state;
    this.#tick = tick;
  }

  /** Keeps the body drawn where it was, though a replay has moved it from the state `was`. The difference then fades. */
  smoothCorrection(was: Row): void {
    absorb(this.kind.exact, this.#offset, was, this.#state);
  }

  /**
   * Poses the body the share `back` of the way to its previous state, and keeps the share `keep` of its offset. If the
   * tick rate has just changed, `backAtOldRate` differs from `back`, and that jump is smoothed like a correction.
   */
  place(back: number, backAtOldRate: number, keep: number): void {
    const { exact } = this.kind;
    this.#pose = this.#stateBack(back);
    if (backAtOldRate !== back) absorb(exact, this.#offset, this.#stateBack(backAtOldRate), this.#pose);
    displace(exact, this.#pose, this.#offset);
    this.#offset = this.#offset.map((v) => (Math.abs(v * keep) < leastOffset ? 0 : v * keep));
  }

  #stateBack(share: number): Row {
    const record = copyOf(this.kind.exact, this.#state);
    if (share) blend(this.kind.exact, record, this.#previous, share);
    return record;
  }
}
