import type { InputSequence, Revision, Tick } from "../clock/domains.ts";
import type { EntityId } from "../game.ts";
import type { Table } from "../state/frame.ts";
import { MARK_CAUSE, MARK_CAUSE_INDEX } from "../state/layout.ts";
import { capture, load } from "../state/record.ts";
import { Body } from "./body.ts";
import { type Kind, type Payload, pack } from "./game.ts";
import type { Happening } from "./log.ts";
import type { Mirror } from "./mirror.ts";
import { sees, type Why } from "./poses.ts";
import { runStep } from "./step.ts";

/** Is above every ID that a server issues. */
const firstProvisionalId = 2 ** 52;
/**
 * Bounds the predicted events, and the predicted spawns, that wait for the server. Past it an effect is not predicted,
 * and shows when the server's arrives.
 */
const maxEffects = 1024;

/**
 * Stands in for the server's entity. One with a motion stays on the predicted timeline for life, so that it never jumps
 * back; one without is handed to the view once the render clock gets to it.
 */
export interface Spawn extends Body {
  sequence: InputSequence;
  index: number;
  confirmed?: boolean;
  gone?: boolean;
  /** Once the render clock is here, the view has the entity's fate. */
  retireAt?: number;
}

/** The events and spawns that predicted steps have shown. */
export class Effects {
  spawns: Spawn[] = [];
  #events: Happening[] = [];
  #provisional = firstProvisionalId;
  #w: Mirror;

  constructor(w: Mirror) {
    this.#w = w;
  }

  emit(event: Payload, given: unknown, tick: Tick, sequence: InputSequence): void {
    const { r, schedule } = this.#w;
    // The game gets what the server's copy would hold.
    const value = event.codec.unmarshal(pack(event, given));
    if (this.#events.length === maxEffects) return;
    const when = { tick, time: schedule.timeOf(tick), revision: 0 as Revision, predicted: true };
    this.#events.push({ event, value, sequence, when });
    r.tell(r.onEvent, event.name, value, when);
  }

  /** Whether one of the server's events has been shown already. */
  confirmEvent({ event, sequence }: Happening): boolean {
    const i = this.#events.findIndex((e) => e.event === event && e.sequence === sequence);
    if (i >= 0) this.#events.splice(i, 1);
    return i >= 0;
  }

  /** Gives up on the events of inputs whose outcome the log has shown. */
  withdrawEvents(upTo: number): void {
    while (this.#events[0]?.sequence <= upTo) this.#withdraw(this.#events.shift()!);
  }

  #withdraw({ event, value, when }: Happening): void {
    const { r } = this.#w;
    r.counters.withdrawn++;
    r.tell(r.onWithdrawn, event.name, value, when);
  }

  /** Gives up on the effects of inputs that never reached the server, whose sequences will be used again. */
  withdrawAfter(sequence: InputSequence): void {
    while ((this.#events.at(-1)?.sequence ?? 0) > sequence) this.#withdraw(this.#events.pop()!);
    for (const s of this.spawns) if (s.sequence > sequence) this.#hide(s, "withdrawn");
    this.spawns = this.spawns.filter((s) => s.sequence <= sequence);
  }

  spawn(kind: Kind, value: unknown, tick: Tick, sequence: InputSequence): EntityId {
    const { spawns } = this;
    // Without its motion it would hang in the air, and then jump.
    if (spawns.length === maxEffects || (kind.mode === "moving" && !this.#motionOf(kind))) return 0;
    const record = kind.exact.newRecord();
    capture(kind.exact, record, value, kind.exact.zero);
    const index = spawns.filter((earlier) => earlier.kind === kind && earlier.sequence === sequence).length;
    const s: Spawn = Object.assign(new Body(kind, ++this.#provisional), { sequence, index });
    // Its motion runs in the tick that spawns it, as on the server.
    s.rewind(record, (tick - 1) as Tick);
    spawns.push(s);
    this.#tell(s, "predicted");
    return s.id;
  }

  #motionOf({ name }: Kind) {
    return this.#w.r.motions.get(name);
  }

  #tell(s: Spawn, why: Why, was = 0): void {
    const { r } = this.#w;
    const change = { id: s.id, why, was };
    r.calls.push(() => r.onChange.call(s.kind.name, change, load(s.kind.exact, s.now)));
  }

  #hide(s: Spawn, why: Why): void {
    if (s.gone) return;
    s.gone = true;
    if (why === "withdrawn") this.#w.r.counters.withdrawn++;
    this.#tell(s, why);
  }

  move(s: Spawn): void {
    const { predictor } = this.#w;
    const motion = this.#motionOf(s.kind);
    while (motion && !s.gone && s.tick < Math.min(predictor.tick, predictor.base.tick + predictor.horizon())) {
      if (!runStep(this.#w, s, motion)) this.#hide(s, "despawned");
    }
  }

  spawnOf(id: EntityId): Spawn | undefined {
    return this.spawns.find((s) => s.id === id);
  }

  reconcileSpawns(): void {
    const { base, controlled } = this.#w.predictor;
    for (const s of this.spawns) {
      const table = base.owned.tables[s.kind.index];
      if (!s.confirmed) this.#match(s, table);
      if (s.retireAt || !s.confirmed) continue;
      const record = table.find(s.id);
      if (record && this.#motionOf(s.kind) && s.id !== controlled) {
        const was = s.rewind(record, base.tick);
        if (s.gone) continue;
        this.move(s);
        s.absorb(was);
      } else {
        s.retireAt = base.tick;
        if (!sees(base, s)) this.#hide(s, "despawned");
      }
    }
  }

  /** Looks for the entity that the server spawned in the same step, and withdraws the spawn if there can be none. */
  #match(s: Spawn, table: Table): void {
    const mark = (i: number, which: number) => table.layout.mark(table.row(i), which);
    const id = table.ids.find((_, i) => mark(i, MARK_CAUSE) === s.sequence && mark(i, MARK_CAUSE_INDEX) === s.index);
    if (id) {
      const was = s.id;
      s.id = id;
      s.confirmed = true;
      if (!s.gone) this.#tell(s, "confirmed", was);
    } else if (this.#w.predictor.base.acked >= s.sequence) {
      s.retireAt = 1;
      this.#hide(s, "withdrawn");
    }
  }

  /** Readies every spawn to be handed to the view, and withdraws those that the server's last word does not have. */
  settleSpawns(): void {
    for (const s of this.spawns) {
      if (!s.confirmed) this.#match(s, this.#w.predictor.base.owned.tables[s.kind.index]);
      if (!s.confirmed) this.#hide(s, "withdrawn");
      s.retireAt = 1;
    }
  }

  /** Hands entities over to the view, and squares what the game was told with what the view has. */
  retireSpawns(): void {
    const { at } = this.#w.view;
    this.spawns = this.spawns.filter((s) => {
      if (!s.retireAt || at.tick < s.retireAt) return true;
      if (!sees(at, s)) this.#hide(s, "despawned");
      else if (s.gone) this.#tell(s, "entered");
      return false;
    });
  }
}
