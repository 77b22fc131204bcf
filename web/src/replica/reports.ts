import type { EntityChange } from "../scene/scene.ts";
import type { Callbacks } from "./callbacks.ts";
import type { Readings } from "./readings.ts";
import type { Session } from "./session.ts";
import type { LogEntry, ViewReport } from "./view/view.ts";

/**
 * Merges the reports of the view and the predictor into callbacks. What the player's own step has shown ahead of time is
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

  /** Queues the callbacks for what the predictor has to report. */
  queuePredictions({ predictor }: Session): void {
    const callbacks = this.#callbacks;
    for (const report of predictor.takeReports()) {
      if (report.type === "change") {
        callbacks.later(() => this.#deliverChange(report));
      } else if (report.type === "error") {
        callbacks.later(() => callbacks.onError(report.error));
      } else {
        const { payload, value, when } = report.event;
        const listeners = report.type === "event" ? callbacks.onEvent : callbacks.onWithdrawn;
        callbacks.later(() => listeners.callNamed(payload.name, value, when));
      }
    }
  }

  /** Delivers what the render clock has passed in a frame. */
  deliverFrame(session: Session, reports: ViewReport[]): void {
    this.#deliverView(session, reports);
    this.#handOverSpawns(session);
  }

  /** Delivers the events that have arrived, without waiting for a render clock that will never get there. */
  deliverRestOfLog(session: Session): void {
    this.#deliverView(session, session.view.flushLog());
  }

  /** Ends a session that another has replaced. The game hears the rest of its events, and that its entities have left. */
  deliverDeparture(session: Session): void {
    this.deliverRestOfLog(session);
    this.#withdrawEvents(session, Infinity);
    for (const kind of session.game.kinds) {
      for (const [id, entity] of session.poses(kind)) {
        this.#callbacks.onChange.callNamed(kind.name, { id, why: "left", was: 0 }, entity);
      }
    }
  }

  /** Shows the server's last state in place of every prediction, for a client that has been closed. */
  deliverFinalState(session: Session): void {
    session.predictor.stop();
    this.queuePredictions(session);
    this.#deliverView(session, session.view.drawFinal());
    this.#withdrawEvents(session, Infinity);
    this.#handOverSpawns(session);
  }

  #deliverView(session: Session, reports: ViewReport[]): void {
    for (const report of reports) {
      if (report.type === "snapshot") this.#deliverEntry(session, report);
      else if (report.type === "missed") this.queueMissed();
      else if (!session.predictor.isSpawn(report.change.id)) this.#deliverChange(report);
    }
    // With nothing left in the log, no event can come for the inputs that changed nothing.
    if (session.view.log.isEmpty) this.#withdrawEvents(session, session.quietAck);
  }

  #deliverEntry(session: Session, { info, events, acked }: LogEntry): void {
    this.#readings.snapshot = info;
    this.#callbacks.onSnapshot.call(info);
    for (const event of events) {
      const wasPredicted = session.predictor.confirmEvent(event);
      if (!wasPredicted) this.#callbacks.onEvent.callNamed(event.payload.name, event.value, event.when);
    }
    this.#withdrawEvents(session, acked);
  }

  #deliverChange({ kind, change, entity }: EntityChange): void {
    const { onChange } = this.#callbacks;
    if (onChange.has(kind.name)) onChange.callNamed(kind.name, change, entity());
  }

  #withdrawEvents(session: Session, upTo: number): void {
    session.predictor.withdrawEvents(upTo);
    this.queuePredictions(session);
  }

  #handOverSpawns(session: Session): void {
    session.predictor.handOver(session.view.current);
    this.queuePredictions(session);
  }
}
