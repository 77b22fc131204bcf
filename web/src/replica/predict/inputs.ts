import type { InputSequence, Tick } from "../../clock/domains.ts";
import type { Sampling } from "../../clock/steering.ts";
import type { Input } from "../../game/game.ts";
import { earlinessUnitsPerMs, type InputEntry, maxBatch, packInputs } from "../../protocol/batch.ts";
import type { Row } from "../../state/layout.ts";
import type { InputBatch, InputReport } from "../../wire/messages.ts";

const lastSequence = 2 ** 32 - 2;
/** Leaves room in a datagram for a receipt and a ping. */
const maxBatchBytes = 700;

export interface QueuedInput extends InputEntry {
  readonly sequence: InputSequence;
  readonly sampling: Sampling;
  /** The server has said how early it came. */
  reported: boolean;
}

/** Numbers inputs and keeps them, to send and to replay, until a snapshot shows their outcome. */
export class InputQueue {
  #type: Input | undefined;
  /** Their sequences are consecutive. */
  #queued: QueuedInput[] = [];
  #newest = 0;
  /** The server has run the inputs up to this one, so they are not sent again. */
  #acked = 0;
  #lastRun: Row | undefined;

  /** The type of input that the server last had the player use. */
  get type(): Input | undefined {
    return this.#type;
  }

  /** The newest input that `dropUpTo` has dropped, or else a zero one. There must be a type. */
  get lastRun(): Row {
    return this.#lastRun ?? this.#type!.layout.zero;
  }

  get isExhausted(): boolean {
    return this.#newest === lastSequence;
  }

  /** A change of type drops what is queued. The server runs inputs of the old type as neutral ones. */
  use(type: Input): void {
    if (type === this.#type) return;
    this.#type = type;
    this.#queued = [];
    this.#lastRun = undefined;
  }

  /** Begins a new connection, on which the server has given up the inputs that it had not run. */
  restart(acked: InputSequence): void {
    this.#queued = [];
    this.#newest = acked;
    this.#acked = acked;
  }

  /** Queues an input, and drops those that are over `maxAge` ticks older. */
  add(entry: InputEntry, sampling: Sampling, maxAge: number): void {
    while (this.#queued.length && entry.tick - this.#queued[0].tick > maxAge) this.#queued.shift();
    this.#newest += 1;
    this.#queued.push({ ...entry, sequence: this.#newest as InputSequence, sampling, reported: false });
  }

  at(tick: Tick): QueuedInput | undefined {
    return this.#queued.find((input) => input.tick === tick);
  }

  /** Drops the inputs whose outcome a snapshot shows. */
  dropUpTo(sequence: InputSequence): void {
    while (this.#queued.length && this.#queued[0].sequence <= sequence) {
      this.#lastRun = this.#queued[0].record;
      this.#queued.shift();
    }
  }

  /** Takes in the server's report, and returns how early each input came that no report had told of. */
  acknowledge(report: InputReport): { sampling: Sampling; earliness: number }[] {
    const { acknowledgedSequence, newestAhead, earliness } = report;
    this.#acked = Math.max(this.#acked, acknowledgedSequence);
    if (!this.#queued.length) return [];
    // The report's list ends at the newest input that the server has.
    const firstSequence = acknowledgedSequence + newestAhead - (earliness.length - 1);
    const timings = [];
    for (const [i, units] of earliness.entries()) {
      const input = this.#queued[firstSequence + i - this.#queued[0].sequence];
      if (!input || input.reported) continue;
      input.reported = true;
      timings.push({ sampling: input.sampling, earliness: units / earlinessUnitsPerMs });
    }
    return timings;
  }

  /** Packs the inputs that are not acknowledged, or as many of the newest as fit. */
  batch(): InputBatch | undefined {
    let entries = this.#queued.filter((input) => input.sequence > this.#acked).slice(-maxBatch);
    if (!entries.length) return undefined;
    const { layout, index } = this.#type!;
    let inputs = packInputs(layout, entries);
    while (inputs.length > maxBatchBytes && entries.length > 1) {
      entries = entries.slice(Math.max(1, Math.floor(entries.length / 4)));
      inputs = packInputs(layout, entries);
    }
    const [first] = entries;
    return { firstSequence: first.sequence, firstTick: first.tick, count: entries.length, type: index, inputs };
  }
}
