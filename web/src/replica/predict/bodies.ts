import type { Kind } from "../../game/game.ts";
import type { EntityId } from "../../game/types.ts";
import { FIRST_PROVISIONAL_ID, isProvisional } from "../../state/type.ts";
import { Body } from "./body.ts";

/**
 * Bounds the predicted events, and the predicted spawns, that wait for the server. Past it an effect is not predicted,
 * and shows when the server's arrives.
 */
export const maxEffects = 1024;

/** Removes the items that fail a test, without making a new array. */
export function keepOnly<T>(list: T[], keeps: (item: T) => boolean): void {
  let length = 0;
  for (const item of list) {
    if (!keeps(item)) continue;
    list[length] = item;
    length += 1;
  }
  list.length = length;
}

/** All the entities that prediction has a part in drawing. */
export class Bodies {
  #all: Body[] = [];
  #byId = new Map<EntityId, Body>();
  /** IDs that the last replay gave to spawns which then turned out to have an older one. */
  #aliases: EntityId[] = [];
  #provisional: Body[] = [];
  #fresh = new Set<Body>();
  #lastProvisional = FIRST_PROVISIONAL_ID;

  /** Oldest first. */
  get all(): readonly Body[] {
    return this.#all;
  }

  /** The spawns whose ID the server has not given yet. */
  get provisional(): readonly Body[] {
    return this.#provisional;
  }

  /** The bodies that have been spawned since they were last matched against those. */
  get fresh(): ReadonlySet<Body> {
    return this.#fresh;
  }

  find(id: EntityId): Body | undefined {
    return this.#byId.get(id);
  }

  add(body: Body): void {
    this.#all.push(body);
    this.#byId.set(body.id, body);
  }

  /** Returns a new body for a predicted spawn, unless there are too many. */
  addProvisional(kind: Kind): Body | undefined {
    if (this.#provisional.length >= maxEffects) return undefined;
    this.#lastProvisional += 1;
    const body = new Body(kind, this.#lastProvisional, "predicted");
    this.add(body);
    this.#provisional.push(body);
    this.#fresh.add(body);
    return body;
  }

  /** Exchanges a body's provisional ID for the server's. */
  confirm(body: Body, id: EntityId): void {
    this.#byId.delete(body.id);
    body.id = id;
    this.#byId.set(id, body);
  }

  /** Gives a fresh body an older ID. The ticks that have run may have stored its own, and must still find it by that. */
  adopt(body: Body, id: EntityId): void {
    this.#aliases.push(body.id);
    body.id = id;
    this.#byId.set(id, body);
    this.#fresh.delete(body);
  }

  forgetFresh(): void {
    this.#fresh.clear();
    this.sweep();
  }

  /** Has the next sweep forget a body. */
  drop(body: Body): void {
    body.role = "dropped";
    if (this.#byId.get(body.id) === body) this.#byId.delete(body.id);
  }

  /** Forgets the bodies that are dropped, and the provisional spawns that are settled. */
  sweep(): void {
    keepOnly(this.#all, (body) => body.role !== "dropped");
    keepOnly(this.#provisional, (body) => body.isPredicted && isProvisional(body.id));
  }

  beginReplay(): void {
    for (const id of this.#aliases) this.#byId.delete(id);
    this.#aliases.length = 0;
    for (const body of this.#all) body.beginReplay();
  }
}
