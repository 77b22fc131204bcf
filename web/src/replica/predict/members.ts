import type { EntityId } from "../../game/types.ts";
import type { Loose } from "../../loose.ts";
import type { Body } from "./body.ts";

/** The bodies of one kind that a simulation runs, in the server's order. Iterating yields the living. */
export class Members implements Iterable<[EntityId, Loose]> {
  /** Those that have despawned stay until the next replay, so that iterating is safe. */
  readonly bodies: Body[] = [];

  get count(): number {
    let count = 0;
    for (const body of this.bodies) {
      if (body.alive) count += 1;
    }
    return count;
  }

  [Symbol.iterator](): Iterator<[EntityId, Loose]> {
    return new Cursor(this.bodies);
  }
}

/** A step that tests every pair spends most of its time here, and a generator would be several times slower. */
class Cursor implements Iterator<[EntityId, Loose]> {
  #bodies: readonly Body[];
  #at = 0;
  /** Leaves out those that are spawned meanwhile. */
  #end: number;

  constructor(bodies: readonly Body[]) {
    this.#bodies = bodies;
    this.#end = bodies.length;
  }

  next(): IteratorResult<[EntityId, Loose]> {
    while (this.#at < this.#end) {
      const body = this.#bodies[this.#at];
      this.#at += 1;
      if (body.alive) return { done: false, value: [body.id, body.value] };
    }
    return { done: true, value: undefined };
  }
}
