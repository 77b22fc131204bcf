import type { Tick } from "../clock/domains.ts";
import type { EntityId } from "../game.ts";
import { absorb, blend, differs, displace } from "../state/blend.ts";
import type { Layout, Row } from "../state/layout.ts";
import { set } from "../state/record.ts";
import type { Kind } from "./game.ts";

/** A record with memory of its own. */
export function copyOf(layout: Layout, record: Row): Row {
  const copy = layout.newRecord();
  set(layout, copy, record);
  return copy;
}

/** An entity that is simulated on the client. Its records are replaced, and never changed. */
export class Body {
  readonly kind: Kind;
  id: EntityId;
  tick = 0 as Tick;
  /** After the tick before, and after `tick`. */
  last: Row;
  now: Row;
  /** As the last frame drew it. */
  pose: Row;
  /** Its entity has despawned, and the render clock has yet to get there. */
  motionless = false;
  /** What is left of corrections, on screen only. */
  #offset: Float64Array;

  constructor(kind: Kind, id: EntityId) {
    this.kind = kind;
    this.id = id;
    this.last = this.now = this.pose = kind.exact.zero;
    this.#offset = new Float64Array(kind.exact.nums);
  }

  /** Puts the body back to the server's state after a tick, and returns the state that it had. */
  rewind(record: Row, tick: Tick): Row {
    const was = this.now;
    if (tick !== this.tick || differs(this.kind.exact, was, record)) this.last = record;
    this.now = record;
    this.tick = tick;
    return was;
  }

  /** Keeps the body where it was drawn, though a replay has moved it. */
  absorb(was: Row): void {
    absorb(this.kind.exact, this.#offset, was, this.now);
  }

  /**
   * Poses the body a share of the way back to its last tick, and keeps a share of its corrections. If that share
   * would have been `backWas` but for a change of rate, the difference becomes a correction.
   */
  place(back: number, backWas: number, keep: number): void {
    const { exact } = this.kind;
    const behind = (share: number) => {
      const record = copyOf(exact, this.now);
      if (share) blend(exact, record, this.last, share);
      return record;
    };
    this.pose = behind(back);
    if (backWas !== back) absorb(exact, this.#offset, behind(backWas), this.pose);
    displace(exact, this.pose, this.#offset);
    // Left to fade, an offset would turn denormal and be slow.
    this.#offset = this.#offset.map((v) => (Math.abs(v * keep) < 1e-12 ? 0 : v * keep));
  }
}
