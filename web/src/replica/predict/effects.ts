import type { InputSequence, Tick } from "../../clock/domains.ts";
import type { Kind } from "../../game/game.ts";
import type { EntityId } from "../../game/types.ts";
import type { GameEvent, Why } from "../../scene/scene.ts";
import { type DecodedSnapshot, hasEntity } from "../../scene/snapshot.ts";
import { MARK_CAUSE, MARK_CAUSE_INDEX } from "../../state/layout.ts";
import { capture, load } from "../../state/record.ts";
import type { Counters } from "../../stats.ts";
import { Body } from "./body.ts";
import type { PredictorReport } from "./report.ts";

/** Is above every ID that a server issues. */
const firstProvisionalId = 2 ** 52;
/**
 * Bounds the predicted events, and the predicted spawns, that wait for the server. Past it an effect is not predicted,
 * and shows when the server's arrives.
 */
const maxEffects = 1024;
/** As a `handOverAt`, the first live snapshot that the view reaches. */
const atOnce = 1 as Tick;

/**
 * A predicted entity, which stands in for the server's. One with a motion stays ahead of the server for life, so that
 * it never jumps back. One without is handed over to the view once the render clock gets to it.
 */
interface Spawn {
  readonly body: Body;
  /** The input whose step spawned it, and how many of its kind that step had spawned before it. */
  readonly cause: InputSequence;
  readonly causeIndex: number;
  /** It has the server's ID. */
  confirmed: boolean;
  /** The game has been told that it is gone. */
  hidden: boolean;
  /** Once the render clock has reached this tick, the view knows what became of the entity. */
  handOverAt: Tick | undefined;
}

/** Runs the motions of spawns. */
export interface Mover {
  hasMotion(kind: Kind): boolean;
  /** Brings a body up to the predicted tick. It returns false if the motion ended the body's life. */
  move(body: Body): boolean;
}

/** The events and spawns that predicted steps have shown, until the server confirms them or they are withdrawn. */
export class Effects {
  /** In the order of their causes. */
  #events: GameEvent[] = [];
  #spawns: Spawn[] = [];
  #newestId = firstProvisionalId;
  #reports: PredictorReport[];
  #counters: Pick<Counters, "withdrawn">;

  constructor(reports: PredictorReport[], counters: Pick<Counters, "withdrawn">) {
    this.#reports = reports;
    this.#counters = counters;
  }

  get spawns(): readonly Readonly<Pick<Spawn, "body" | "hidden">>[] {
    return this.#spawns;
  }

  emit(event: GameEvent): void {
    if (this.#events.length === maxEffects) return;
    this.#events.push(event);
    this.#reports.push({ type: "event", event });
  }

  /** Matches one of the server's events with its prediction. It returns false if there was none. */
  confirmEvent({ payload, cause }: GameEvent): boolean {
    const i = this.#events.findIndex((event) => event.payload === payload && event.cause === cause);
    if (i >= 0) this.#events.splice(i, 1);
    return i >= 0;
  }

  /** Withdraws the events of the inputs up to a sequence. The server has run those, and did not emit them. */
  withdrawEvents(sequence: number): void {
    while (this.#events.length && this.#events[0].cause <= sequence) {
      const event = this.#events.shift()!;
      this.#withdrawEvent(event);
    }
  }

  /** Withdraws the effects of inputs that never reached the server, and whose sequences will be used again. */
  withdrawAfter(sequence: InputSequence): void {
    const lost = this.#events.filter((event) => event.cause > sequence);
    this.#events = this.#events.filter((event) => event.cause <= sequence);
    for (const event of lost.reverse()) this.#withdrawEvent(event);
    for (const spawn of this.#spawns) {
      if (spawn.cause > sequence) this.#hide(spawn, "withdrawn");
    }
    this.#spawns = this.#spawns.filter((spawn) => spawn.cause <= sequence);
  }

  /** Predicts a spawn, and returns its provisional ID, or zero if there is no room. */
  spawn(kind: Kind, value: unknown, tick: Tick, cause: InputSequence): EntityId {
    if (this.#spawns.length === maxEffects) return 0;
    const record = kind.exact.newRecord();
    capture(kind.exact, record, value, kind.exact.zero);
    this.#newestId += 1;
    const body = new Body(kind, this.#newestId);
    // Its motion runs in the tick that spawns it, as on the server.
    body.rewind(record, (tick - 1) as Tick);
    const causeIndex = this.#spawns.filter((earlier) => earlier.body.kind === kind && earlier.cause === cause).length;
    const spawn = { body, cause, causeIndex, confirmed: false, hidden: false, handOverAt: undefined };
    this.#spawns.push(spawn);
    this.#report(spawn, "predicted");
    return body.id;
  }

  moveSpawns(mover: Mover): void {
    for (const spawn of this.#spawns) this.#move(spawn, mover);
  }

  /** Matches spawns with the server's state after `tick`, which shows the inputs up to `acked`, and replays their motion. */
  reconcileSpawns(
    snapshot: DecodedSnapshot,
    tick: Tick,
    acked: InputSequence,
    controlled: EntityId,
    mover: Mover,
  ): void {
    for (const spawn of this.#spawns) {
      const { body } = spawn;
      if (!spawn.confirmed) this.#match(spawn, snapshot, acked);
      if (!spawn.confirmed || spawn.handOverAt) continue;
      const record = snapshot.owned.tables[body.kind.index].find(body.id);
      if (record && mover.hasMotion(body.kind) && body.id !== controlled) {
        const was = body.state;
        body.rewind(record, tick);
        if (spawn.hidden) continue;
        this.#move(spawn, mover);
        body.smoothCorrection(was);
      } else {
        spawn.handOverAt = tick;
        if (!hasEntity(snapshot, body.kind, body.id)) this.#hide(spawn, "despawned");
      }
    }
  }

  /** Withdraws the spawns that the session's last snapshot lacks, and marks the rest to be handed over. */
  stopSpawns(snapshot: DecodedSnapshot, acked: InputSequence): void {
    for (const spawn of this.#spawns) {
      if (!spawn.confirmed) this.#match(spawn, snapshot, acked);
      if (!spawn.confirmed) this.#hide(spawn, "withdrawn");
      spawn.handOverAt = atOnce;
    }
  }

  /** Hands over the spawns that the view has caught up with, and corrects what the game was told of them. */
  handOver(reached: DecodedSnapshot): void {
    const isDue = ({ handOverAt }: Spawn) => !!handOverAt && handOverAt <= reached.tick;
    for (const spawn of this.#spawns.filter(isDue)) {
      if (!hasEntity(reached, spawn.body.kind, spawn.body.id)) this.#hide(spawn, "despawned");
      else if (spawn.hidden) this.#report(spawn, "entered");
    }
    this.#spawns = this.#spawns.filter((spawn) => !isDue(spawn));
  }

  #withdrawEvent(event: GameEvent): void {
    this.#counters.withdrawn += 1;
    this.#reports.push({ type: "withdrawn", event });
  }

  #move(spawn: Spawn, mover: Mover): void {
    if (spawn.hidden) return;
    const alive = mover.move(spawn.body);
    if (!alive) this.#hide(spawn, "despawned");
  }

  /** Looks for the entity that the server spawned in the same step, and withdraws the spawn if there can be none. */
  #match(spawn: Spawn, snapshot: DecodedSnapshot, acked: InputSequence): void {
    const { body, cause, causeIndex } = spawn;
    const table = snapshot.owned.tables[body.kind.index];
    const mark = (i: number, which: number) => table.layout.mark(table.row(i), which);
    const id = table.ids.find((_, i) => mark(i, MARK_CAUSE) === cause && mark(i, MARK_CAUSE_INDEX) === causeIndex);
    if (id) {
      const provisionalId = body.id;
      body.confirm(id);
      spawn.confirmed = true;
      if (!spawn.hidden) this.#report(spawn, "confirmed", provisionalId);
    } else if (acked >= cause) {
      spawn.handOverAt = atOnce;
      this.#hide(spawn, "withdrawn");
    }
  }

  #hide(spawn: Spawn, why: Why): void {
    if (spawn.hidden) return;
    spawn.hidden = true;
    if (why === "withdrawn") this.#counters.withdrawn += 1;
    this.#report(spawn, why);
  }

  #report({ body }: Spawn, why: Why, was = 0): void {
    const { kind, id } = body;
    this.#reports.push({ type: "change", kind, change: { id, why, was }, entity: () => load(kind.exact, body.state) });
  }
}
