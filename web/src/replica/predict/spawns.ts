import type { Kind } from "../../game/game.ts";
import { absorb } from "../../state/blend.ts";
import { distance } from "../../state/compare.ts";
import { isProvisional } from "../../state/type.ts";
import type { Counters } from "../../stats.ts";
import type { ServerSpawn } from "./base.ts";
import type { Bodies } from "./bodies.ts";
import type { Body } from "./body.ts";
import type { Reports } from "./report.ts";

/**
 * Keeps a predicted spawn one entity on screen, although a correction may move it by a few ticks, and the server gives it
 * another ID. A replay that spawns the very same again gets the same body. Any other spawn, the server's too, starts as a
 * new body, and then takes the place of a prediction that is left over.
 */
export class Spawns {
  #bodies: Bodies;
  #reports: Reports;
  #counters: Counters;

  constructor(bodies: Bodies, reports: Reports, counters: Counters) {
    this.#bodies = bodies;
    this.#reports = reports;
    this.#counters = counters;
  }

  /**
   * Matches the server's spawns, and then the replay's, to the predictions that the replay did not repeat. Those whose
   * tick is the same come first.
   */
  confirm(spawns: readonly ServerSpawn[], tolerance: number): void {
    const unmatched = new Set(spawns);
    for (const ticks of [0, tolerance]) {
      for (const spawn of unmatched) {
        const confirmed = this.#confirm(spawn, ticks);
        if (confirmed) unmatched.delete(spawn);
      }
      this.#adoptWithin(ticks);
    }
    this.#bodies.forgetFresh();
  }

  /** Is `confirm` for the spawns of ticks that have run for the first time. */
  adopt(tolerance: number): void {
    if (!this.#bodies.fresh.size) return;
    this.#adoptWithin(tolerance);
    this.#bodies.forgetFresh();
  }

  /** Gives up on a predicted spawn. */
  withdraw(body: Body): void {
    body.role = "released";
    body.appearance.vanishes = "withdrawn";
    body.appearance.handOverAt = 0;
    if (body.appearance.wasShown) this.#counters.withdrawn += 1;
  }

  /** Gives a predicted spawn the server's ID, and returns whether there was one. */
  #confirm({ kind, id, tick }: ServerSpawn, tolerance: number): boolean {
    const body = this.#bodies.find(id);
    if (body && (body.appearance.wasShown || body.kind !== kind)) return false;
    const old = this.#leftOver(kind, tick, body, tolerance);
    if (!old) return false;
    if (old.appearance.shown) this.#reports.changed(kind, { id, why: "confirmed", was: old.id }, old.appearance.pose);
    // Without a body, the server's entity is not predicted or has gone again. The old one then waits for the view.
    if (body) this.#takeOver(body, old);
    else this.#bodies.confirm(old, id);
    return true;
  }

  #adoptWithin(tolerance: number): void {
    for (const body of this.#bodies.fresh) {
      const old = this.#leftOver(body.kind, body.spawnedAt, body, tolerance);
      if (!old) continue;
      this.#takeOver(body, old);
      this.#bodies.adopt(body, old.id);
    }
  }

  /** Returns a predicted spawn that the replay did not repeat: the oldest, and among those the nearest to a body. */
  #leftOver(kind: Kind, tick: number, near: Body | undefined, tolerance: number): Body | undefined {
    let best: Body | undefined;
    let least = Infinity;
    for (const body of this.#bodies.provisional) {
      const isLeft = !body.inReplay && body.isPredicted && isProvisional(body.id);
      if (!isLeft || body.kind !== kind || Math.abs(body.spawnedAt - tick) > tolerance) continue;
      const apart = near ? distance(kind.exact, body.current, near.current) : 0;
      if (!best || body.spawnedAt < best.spawnedAt || (body.spawnedAt === best.spawnedAt && apart < least)) {
        best = body;
        least = apart;
      }
    }
    return best;
  }

  /** Has a new body go on from where an old one is on screen. */
  #takeOver(body: Body, old: Body): void {
    body.appearance = old.appearance;
    if (body.alive && old.alive) absorb(body.kind.exact, body.appearance.offset, old.current, body.current);
    this.#bodies.drop(old);
  }
}
