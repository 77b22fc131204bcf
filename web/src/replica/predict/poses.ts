import type { Kind } from "../../game/game.ts";
import type { EntityId } from "../../game/types.ts";
import type { Pose } from "../../scene/scene.ts";
import { type DecodedSnapshot, hasEntity } from "../../scene/snapshot.ts";
import type { Row } from "../../state/layout.ts";
import { isProvisional } from "../../state/type.ts";
import type { Bodies } from "./bodies.ts";
import type { Body } from "./body.ts";
import type { Fades } from "./controls.ts";
import type { Reports } from "./report.ts";
import { Smoother } from "./smoother.ts";
import type { Timeline } from "./timeline.ts";

/** What the client draws of the entities that it does not predict. */
export interface View {
  /** An entity as the last frame drew it. */
  pose(kind: Kind, id: EntityId): Pose | undefined;
  /** The newest snapshot that the render clock has reached. */
  readonly current: DecodedSnapshot;
  readonly hasDrawn: boolean;
}

/** Puts the bodies on screen, takes them off again, and reports both. */
export class Poses {
  #bodies: Bodies;
  #reports: Reports;
  #smoother = new Smoother();

  constructor(bodies: Bodies, reports: Reports) {
    this.#bodies = bodies;
    this.#reports = reports;
  }

  /** Works out the pose of every body, and reports those that appear. */
  draw(elapsed: number, timeline: Timeline, fades: Fades, view: View): void {
    this.#smoother.advance(elapsed, timeline.interval);
    for (const body of this.#bodies.all) {
      if (body.role === "blending") {
        this.#blend(body, view);
        continue;
      }
      this.#smoother.place(body, timeline, fades.timeConstant(body.kind));
      const { shown, wasShown } = body.appearance;
      // One that has lived and died since the last frame is drawn once too.
      if (!shown && body.isPredicted && (body.alive || !wasShown)) this.#show(body);
    }
  }

  /** Reports the bodies that disappear, and hands over to the view those that are no longer predicted. */
  retire(view: View, newest: DecodedSnapshot, smoothly: boolean): void {
    for (const body of this.#bodies.all) {
      if (body.appearance.justShown && smoothly) body.appearance.justShown = false;
      else if (body.role === "released") this.#handOver(body, view, newest);
      else if (body.isPredicted && !body.alive) this.#hide(body);
      if (body.role === "blending" && !smoothly) this.#bodies.drop(body);
    }
    this.#bodies.sweep();
  }

  /** An entity as it is drawn, given how the view has it. */
  of(kind: Kind, id: EntityId, viewed: Row | undefined): Row | undefined {
    const body = this.#bodies.find(id);
    if (body?.kind !== kind) return viewed;
    const isDrawn = body.role === "blending" ? viewed !== undefined : body.appearance.shown;
    return isDrawn ? body.appearance.pose : undefined;
  }

  /** Visits the bodies of a kind that are drawn whether or not the view has them, oldest first. */
  eachClaimed(kind: Kind, visit: (id: EntityId, pose: Row) => void): void {
    for (const body of this.#bodies.all) {
      if (body.kind === kind && body.isClaimed && body.appearance.shown) visit(body.id, body.appearance.pose);
    }
  }

  #blend(body: Body, view: View): void {
    const viewed = view.pose(body.kind, body.id);
    if (viewed) this.#smoother.closeGap(body.appearance, viewed);
    if (!viewed || body.appearance.gapLeft === 0) this.#bodies.drop(body);
  }

  #show({ kind, id, appearance }: Body): void {
    const endWasMispredicted = appearance.wasShown && !isProvisional(id);
    const why = endWasMispredicted ? "entered" : appearance.appears;
    appearance.shown = true;
    appearance.wasShown = true;
    appearance.justShown = true;
    this.#reports.changed(kind, { id, why, was: 0 }, appearance.pose);
  }

  #hide({ kind, id, appearance }: Body): void {
    if (!appearance.shown) return;
    appearance.shown = false;
    this.#reports.changed(kind, { id, why: appearance.vanishes, was: 0 }, appearance.pose);
  }

  /**
   * Waits until the view shows what has become of the entity. Where the game was told otherwise than the view will draw,
   * a change puts that right.
   */
  #handOver(body: Body, view: View, newest: DecodedSnapshot): void {
    const { kind, id, appearance } = body;
    const viewed = view.pose(kind, id);
    const isDue = view.current.tick >= appearance.handOverAt || (viewed && hasEntity(newest, kind, id));
    if (!isDue) return;
    if (viewed && appearance.shown) {
      body.role = "blending";
      appearance.changesTimeline = true;
      this.#smoother.closeGap(appearance, viewed);
      return;
    }
    if (viewed) this.#reports.changed(kind, { id, why: "entered", was: 0 }, viewed.record);
    else this.#hide(body);
    this.#bodies.drop(body);
  }
}
