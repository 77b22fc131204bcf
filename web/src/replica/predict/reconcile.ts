import type { Kind } from "../../game/game.ts";
import type { EntityId } from "../../game/types.ts";
import { type Control, controlOf } from "../../scene/snapshot.ts";
import { absorb } from "../../state/blend.ts";
import { differs, distance } from "../../state/compare.ts";
import { set } from "../../state/record.ts";
import { isProvisional } from "../../state/type.ts";
import { Body } from "./body.ts";
import type { View } from "./poses.ts";
import type { Parts, Simulation } from "./simulation.ts";
import type { Spawns } from "./spawns.ts";

/** Starts prediction again from the server's newest state, and squares the old prediction with the new one. */
export class Reconciler {
  #parts: Parts;
  #simulation: Simulation;
  #spawns: Spawns;

  constructor(parts: Parts, simulation: Simulation, spawns: Spawns) {
    this.#parts = parts;
    this.#simulation = simulation;
    this.#spawns = spawns;
  }

  /** Takes the simulation back to the base. Unless prediction is enabled, it has no bodies there. */
  rewind(enabled: boolean, view: View): void {
    const { game, base, inputs, bodies } = this.#parts;
    const control = controlOf(base.snapshot, game);
    if (control) inputs.use(control.input);
    inputs.dropUpTo(base.acked);
    bodies.beginReplay();
    this.#simulation.restart(control, enabled);
    if (!enabled) return;
    if (this.#simulation.hasWorld) this.#rewindMembers(view);
    if (control) this.#rewindSelf(control, view);
    this.#rewindOwnSpawns(control, view);
  }

  /** Follows the replay, once that has got as far as the last prediction. */
  square(tolerance: number): void {
    const { base, events } = this.#parts;
    const corrected = this.#smoothCorrections();
    this.#spawns.confirm(base.spawns, tolerance);
    this.#releaseUnused(tolerance);
    events.reopen();
    events.match(tolerance, true);
    if (!corrected) events.markPast(base.stepped);
    base.markUsed();
  }

  /** Starts the world from every member in sight. */
  #rewindMembers(view: View): void {
    const { game, base } = this.#parts;
    for (const kind of game.members) {
      const viewed = base.snapshot.viewed.tables[kind.index];
      const owned = base.snapshot.owned.tables[kind.index];
      const row = viewed.row(0);
      for (let i = 0; i < viewed.ids.length; i++) {
        const id = viewed.ids[i];
        const body = this.#claim(kind, id, view);
        body.rewind(owned.find(id) ?? viewed.row(i, row), base.tick);
        this.#simulation.add(body);
      }
    }
  }

  /** Starts the controlled entity, unless it is a member, from the last tick that the server had stepped it for. */
  #rewindSelf({ id, input, record }: Control, view: View): void {
    const { functions, base } = this.#parts;
    if (input.kind.member || !functions.moves.has(input.name)) return;
    const body = this.#claim(input.kind, id, view);
    body.rewind(record, base.stepped);
    this.#simulation.setSelf(body);
  }

  /**
   * Starts what the player's steps have spawned and that moves by itself. It stays predicted for as long as the player
   * owns it, so that it never jumps back.
   */
  #rewindOwnSpawns(control: Control | undefined, view: View): void {
    const { game, functions, base } = this.#parts;
    for (const kind of game.kinds) {
      if (kind.member || !functions.motions.has(kind.name)) continue;
      const owned = base.snapshot.owned.tables[kind.index];
      for (const [i, id] of owned.ids.entries()) {
        if (id === control?.id || !this.#isOwnSpawn(id)) continue;
        const body = this.#claim(kind, id, view);
        body.isOwnSpawn = true;
        body.rewind(owned.row(i), base.tick);
        this.#simulation.add(body);
      }
    }
  }

  #isOwnSpawn(id: EntityId): boolean {
    const { bodies, base } = this.#parts;
    return bodies.find(id)?.isOwnSpawn ?? base.spawns.some((spawn) => spawn.id === id);
  }

  /** Returns the body of one of the server's entities, which the predictor draws from now on. */
  #claim(kind: Kind, id: EntityId, view: View): Body {
    const { bodies, base } = this.#parts;
    const known = bodies.find(id);
    if (known?.kind === kind) {
      if (known.role === "blending") known.appearance.changesTimeline = true;
      return known;
    }
    // No honest server gives one ID to two kinds.
    if (known) bodies.drop(known);
    const body = new Body(kind, id, "spawned");
    bodies.add(body);
    const { appearance } = body;
    const viewed = view.pose(kind, id);
    if (viewed) {
      set(viewed.layout, appearance.pose, viewed.record);
      appearance.shown = true;
      appearance.wasShown = true;
      appearance.changesTimeline = true;
    } else if (!view.hasDrawn || base.entered.has(id)) {
      appearance.appears = "entered";
    }
    return body;
  }

  /** Keeps each body where it was on screen, and returns whether the replay has visibly moved any. */
  #smoothCorrections(): boolean {
    let corrected = false;
    for (const body of this.#parts.bodies.all) {
      if (!body.isComparable) continue;
      const { kind, uncorrected, current } = body;
      absorb(kind.exact, body.appearance.offset, uncorrected, current);
      if (!differs(kind.exact, uncorrected, current)) continue;
      corrected = true;
      if (kind.member || body === this.#simulation.self) {
        this.#parts.reports.corrected(kind, body.id, distance(kind.exact, uncorrected, current));
      }
    }
    return corrected;
  }

  /**
   * Deals with the bodies that the replay did not have. A predicted spawn is withdrawn once the server has run every tick
   * in which it could still have happened.
   */
  #releaseUnused(tolerance: number): void {
    const { bodies, base, events } = this.#parts;
    for (const body of bodies.all) {
      if (body.inReplay || !body.isPredicted) continue;
      if (!isProvisional(body.id)) {
        body.role = "released";
        body.appearance.handOverAt = base.tick;
        if (body.appearance.vanishes === "left") events.markUnseen(body.id);
      } else if (body.spawnedAt + tolerance <= base.stepped) {
        this.#spawns.withdraw(body);
      } else {
        body.role = "coasting";
      }
    }
    bodies.sweep();
  }
}
