import type { InputSequence } from "../../clock/domains.ts";
import type { Sampling } from "../../clock/steering.ts";
import type { Input } from "../../game/game.ts";
import { earlinessUnitsPerMs, type InputEntry, maxBatch, packInputs } from "../../protocol/batch.ts";
import { neutralise } from "../../state/input.ts";
import type { Row } from "../../state/layout.ts";
import { Presses } from "../../state/presses.ts";
import { set } from "../../state/record.ts";
import type { InputBatch, InputReport } from "../../wire/messages.ts";

const lastSequence = 2 ** 32 - 2;
/** Leaves room in a datagram for a receipt and a ping. */
const maxBatchBytes = 700;

interface QueuedInput extends InputEntry {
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
  // A tick with no input keeps the held fields of the one before. So a replay needs the last input that the server ran,
  // and each step needs the last that was applied here. These records are there once there is a type.
  #lastRun!: Row;
  #lastApplied!: Row;
  /** Is there if the input steers a member of the world step. Then a late press counts in a later tick. */
  #presses: Presses | undefined;
  #withPresses!: Row;

  /** The type of input that the server last had the player use. */
  get type(): Input | undefined {
    return this.#type;
  }

  /** The input of the tick that was applied last. There must be a type. */
  get applied(): Row {
    return this.#withPresses;
  }

  get isExhausted(): boolean {
    return this.#newest === lastSequence;
  }

  /** A change of type drops what is queued. The server runs inputs of the old type as neutral ones. */
  use(type: Input): void {
    if (type === this.#type) return;
    this.#type = type;
    this.#queued = [];
    this.#lastRun = type.layout.zero;
    this.#lastApplied = type.layout.newRecord();
    this.#withPresses = type.layout.newRecord();
    this.#presses = type.kind.member ? new Presses(type.layout) : undefined;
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

  /**
   * Prepares a replay from the server's state after a tick. The world step has run that tick even if inputs for it are
   * still on their way, and will count their presses when they come.
   */
  rewind(tick: number): void {
    if (!this.#type) return;
    set(this.#type.layout, this.#lastApplied, this.#lastRun);
    if (!this.#presses) return;
    this.#presses.reset(this.#lastRun);
    for (const input of this.#queued) {
      if (input.tick <= tick) this.#presses.take(input.record);
    }
  }

  /** Makes `applied` the input of a tick. A tick that has none is filled as the server will fill it. */
  apply(tick: number): void {
    const { layout } = this.#type!;
    const queued = this.#queued.find((input) => input.tick === tick);
    if (queued) {
      set(layout, this.#lastApplied, queued.record);
      this.#presses?.take(queued.record);
    } else {
      neutralise(layout, this.#lastApplied);
    }
    set(layout, this.#withPresses, this.#lastApplied);
    this.#presses?.apply(this.#withPresses);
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
