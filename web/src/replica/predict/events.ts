import type { EntityId } from "../../game/types.ts";
import type { GameEvent } from "../../scene/scene.ts";
import { alike } from "../../state/compare.ts";
import { keepOnly, maxEffects } from "./bodies.ts";
import type { Reports } from "./report.ts";

interface EmittedEvent extends GameEvent {
  /** The entity whose viewers get it, or zero. */
  readonly about: EntityId;
}

/** A predicted event that waits for the server. */
interface HeardEvent {
  readonly event: EmittedEvent;
  /** Its entity has left the view, so the server may keep silent although the event happened. */
  unseen: boolean;
  /** Follows the corrections. */
  stepTick: number;
  /** The newest prediction has it. */
  repeated: boolean;
  /** The server has run its tick just as predicted, so it cannot have moved to a later one. */
  past: boolean;
  /** The revision of the server's event, once that has arrived. */
  confirmedBy: number;
}

function areAlike({ payload, bytes }: GameEvent, other: GameEvent): boolean {
  const { codec } = payload;
  return alike(codec.type, codec.unmarshal(bytes), codec.unmarshal(other.bytes));
}

/**
 * Makes each event sound once, although every replay emits it again, a correction may move it by a few ticks, and the
 * server sends it too. It keeps those that the game has heard, and matches all later ones against them.
 */
export class Events {
  /** In the order in which they were heard. */
  #heard: HeardEvent[] = [];
  /** The server's, and the prediction's, that have not been matched yet. */
  #arrived: GameEvent[] = [];
  #emitted: EmittedEvent[] = [];
  #reports: Reports;

  constructor(reports: Reports) {
    this.#reports = reports;
  }

  /** Some of the server's events wait to be matched. */
  get hasArrivals(): boolean {
    return this.#arrived.length > 0;
  }

  emit(event: EmittedEvent): void {
    if (this.#emitted.length < maxEffects) this.#emitted.push(event);
  }

  /** Takes one of the server's events as it arrives, in any order. */
  expect(event: GameEvent): void {
    if (event.stepTick && this.#arrived.length < maxEffects) this.#arrived.push(event);
  }

  /** Precedes the matching of a replay's events. */
  reopen(): void {
    for (const heard of this.#heard) heard.repeated = false;
  }

  /**
   * Pairs the new events with those that have been heard, and reports the predicted ones that are left. The surest pairs
   * are made first. In a replay, one whose contents have changed also counts as heard: only the server's replaces it, or a
   * long correction would sound once for every snapshot.
   */
  match(tolerance: number, isReplay: boolean): void {
    for (const ticks of [0, tolerance]) {
      this.#pair(this.#arrived, ticks, true);
      this.#pair(this.#emitted, ticks, true);
    }
    if (isReplay) this.#pair(this.#emitted, tolerance, false);
    for (const event of this.#emitted) {
      if (this.#heard.length >= maxEffects) break;
      this.#heard.push({ event, unseen: false, stepTick: event.stepTick, repeated: true, past: false, confirmedBy: 0 });
      this.#reports.predicted(event);
    }
    this.#arrived.length = 0;
    this.#emitted.length = 0;
  }

  markPast(upTo: number): void {
    for (const heard of this.#heard) {
      if (!heard.repeated && heard.stepTick <= upTo) heard.past = true;
    }
  }

  /** Lets the events about an entity that has left the view stand. They are still matched, if they do come. */
  markUnseen(id: EntityId): void {
    for (const heard of this.#heard) {
      if (heard.event.about === id) heard.unseen = true;
    }
  }

  /**
   * Takes one of the server's events in its turn, and returns whether the game has heard it already. If not, it withdraws
   * a wrong prediction of it.
   */
  confirm({ payload, stepTick, when }: GameEvent, tolerance: number): boolean {
    if (!stepTick) return false;
    if (this.hasArrivals) this.match(tolerance, false);
    const right = this.#take((h) => h.confirmedBy !== 0 && h.confirmedBy === when.revision);
    if (right) return true;
    const wrong = this.#take((h) => h.confirmedBy === 0 && h.event.payload === payload && h.stepTick === stepTick);
    if (wrong) this.#reports.withdrawn(wrong.event);
    return false;
  }

  /** Gives up on the predicted events up to a tick. */
  withdraw(last: number): void {
    for (const { event, stepTick, confirmedBy, unseen } of this.#heard) {
      if (stepTick <= last && confirmedBy === 0 && !unseen) this.#reports.withdrawn(event);
    }
    keepOnly(this.#heard, (heard) => heard.stepTick > last);
  }

  /** Lets the predicted events up to a tick stand. */
  forgive(last: number): void {
    keepOnly(this.#heard, (heard) => heard.stepTick > last || heard.confirmedBy !== 0);
  }

  /** Gives each candidate the oldest heard event that suits it, which keeps a series in order. It leaves the rest. */
  #pair(candidates: GameEvent[], tolerance: number, mustBeAlike: boolean): void {
    keepOnly(candidates, (candidate) => {
      const heard = this.#heard.find((h) => suits(h, candidate, tolerance, mustBeAlike));
      if (!heard) return true;
      heard.stepTick = candidate.stepTick;
      heard.repeated = true;
      heard.confirmedBy = candidate.when.revision;
      return false;
    });
  }

  #take(fits: (heard: HeardEvent) => boolean): HeardEvent | undefined {
    const i = this.#heard.findIndex(fits);
    return i < 0 ? undefined : this.#heard.splice(i, 1)[0];
  }
}

function suits(heard: HeardEvent, candidate: GameEvent, tolerance: number, mustBeAlike: boolean): boolean {
  const isOpen = !heard.repeated && heard.confirmedBy === 0 && !(heard.past && candidate.when.predicted);
  if (!isOpen || heard.event.payload !== candidate.payload) return false;
  if (Math.abs(heard.stepTick - candidate.stepTick) > tolerance) return false;
  return !mustBeAlike || areAlike(heard.event, candidate);
}
