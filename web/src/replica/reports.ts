import type { EntityChange, GameEvent } from "../scene/scene.ts";
import type { Callbacks } from "./callbacks.ts";
import type { Readings } from "./readings.ts";
import type { Session } from "./session.ts";
import type { LogEntry } from "./view/view.ts";

/**
 * Merges the reports of the view and the predictor into callbacks. What prediction has shown ahead of time is
 * not shown again when the render clock gets to the server's copy.
 *
 * The methods named `deliver` run callbacks at once, so they are called only from a frame or from a queued call.
 */
export class Reporter {
  #callbacks: Callbacks;
  #readings: Readings;

  constructor(callbacks: Callbacks, readings: Readings) {
    this.#callbacks = callbacks;
    this.#readings = readings;
  }

  /** Tells the game that events or messages may be lost. */
  queueMissed(): void {
    this.#readings.counters.fullSyncs += 1;
    this.#callbacks.later(() => this.#callbacks.onMissed.call());
  }

  /** Delivers a frame that has been drawn. A predicted entity appears before the frame's events, and disappears after them. */
  deliverFrame(session: Session): void {
    this.#deliverPredictions(session);
    this.#deliverView(session);
    session.predictor.retire(session.view, true);
    this.#deliverPredictions(session);
    const hasJustLoaded = session.takeLoaded();
    if (hasJustLoaded) this.#callbacks.onLoaded.call();
  }

  /** Delivers the events that have arrived, without waiting for a render clock that will never get there. */
  deliverRestOfLog(session: Session): void {
    session.view.flushLog();
    this.#deliverView(session);
  }

  /** Ends a session that another has replaced. The game hears the rest of its events, and that its entities have left. */
  deliverDeparture(session: Session): void {
    this.deliverRestOfLog(session);
    this.#withdrawEvents(session, Infinity);
    for (const kind of session.game.kinds) {
      for (const [id, entity] of session.drawn.all(kind)) {
        this.#callbacks.onChange.callNamed(kind.name, { id, why: "left", was: 0 }, entity);
      }
    }
  }

  /** Shows the server's last state in place of every prediction, for a client that has been closed. */
  deliverFinalState(session: Session): void {
    const { predictor, view } = session;
    predictor.stop(view);
    this.#deliverPredictions(session);
    view.drawFinal();
    this.#deliverView(session);
    this.#withdrawEvents(session, Infinity);
    predictor.retire(view, false);
    this.#deliverPredictions(session);
  }

  #deliverPredictions({ predictor }: Session): void {
    const { onCorrection, onEvent, onWithdrawn, onError } = this.#callbacks;
    for (let report = predictor.nextReport(); report; report = predictor.nextReport()) {
      if (report.type === "change") this.#deliverChange(report);
      else if (report.type === "correction") onCorrection.callNamed(report.kind.name, report.id, report.size);
      else if (report.type === "error") onError(report.error);
      else deliverEvent(report.type === "event" ? onEvent : onWithdrawn, report.event);
    }
  }

  #deliverView(session: Session): void {
    const { view } = session;
    for (let report = view.nextReport(); report; report = view.nextReport()) {
      if (report.type === "snapshot") this.#deliverEntry(session, report);
      else if (report.type === "missed") this.queueMissed();
      else this.#deliverUnclaimed(session, report.changes);
    }
    if (view.log.isEmpty) this.#withdrawEvents(session, session.quietStepped);
  }

  #deliverEntry(session: Session, { info, events, stepped, fullSync }: LogEntry): void {
    this.#readings.snapshot = info;
    this.#callbacks.onSnapshot.call(info);
    for (const event of events) {
      const wasHeard = session.predictor.confirm(event);
      if (wasHeard) continue;
      // A wrong prediction of it is withdrawn first.
      this.#deliverPredictions(session);
      deliverEvent(this.#callbacks.onEvent, event);
    }
    if (fullSync) session.predictor.forgive(stepped);
    this.#withdrawEvents(session, stepped);
  }

  #deliverUnclaimed({ predictor }: Session, changes: readonly EntityChange[]): void {
    for (const report of changes) {
      if (!predictor.claims(report.change.id)) this.#deliverChange(report);
    }
  }

  #deliverChange({ kind, change, entity }: EntityChange): void {
    const { onChange } = this.#callbacks;
    if (onChange.has(kind.name)) onChange.callNamed(kind.name, change, entity());
  }

  #withdrawEvents(session: Session, stepped: number): void {
    session.predictor.withdraw(stepped);
    this.#deliverPredictions(session);
  }
}

function deliverEvent(listeners: Callbacks["onEvent"], { payload, bytes, when }: GameEvent): void {
  listeners.callNamed(payload.name, payload.codec.unmarshal(bytes), { ...when });
}
