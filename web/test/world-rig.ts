// A predictor with a world step and no replica.

import type { Instant, NetworkTime, SnapshotId, Tick } from "../src/clock/domains.ts";
import { newSchedule } from "../src/clock/schedule.ts";
import { messageOf } from "../src/errors.ts";
import { StepFunctions } from "../src/game/functions.ts";
import { Game } from "../src/game/game.ts";
import type { WorldStep } from "../src/game/types.ts";
import { presentView } from "../src/protocol/batch.ts";
import { Controls, Fades, Predictor } from "../src/replica/predict/predictor.ts";
import { newReadings } from "../src/replica/readings.ts";
import { emptySnapshot } from "../src/scene/snapshot.ts";
import { capture } from "../src/state/record.ts";
import { emptyMessage } from "../src/wire/codec.ts";
import { InputReport } from "../src/wire/messages.ts";

const schedule = newSchedule(60);
const roundTrip = 150;
const nothing = { kind: "struct" };

/** Each frame is one tick at 60 Hz, and the round trip is 150 ms. The kind "body" is the only member. */
export class WorldRig {
  readonly errors: string[] = [];
  withdrawals = 0;
  #game: Game;
  #predictor: Predictor;
  #controls: Controls;
  #fades = new Fades();
  /** The newest whose snapshot could have arrived. */
  #tick = 60;

  constructor(fields: object[], world: WorldStep) {
    const kinds = [
      { name: "body", type: { kind: "struct", fields }, member: true },
      { name: "flag", type: nothing },
      { name: "level", type: nothing, mode: "shared" },
    ];
    this.#game = new Game(JSON.stringify({ game: "world", kinds, events: [{ name: "bump", type: nothing }] }));
    this.#controls = new Controls(this.#game);
    const steps = new StepFunctions();
    steps.world = world;
    this.#predictor = new Predictor(0 as Instant, this.#game, schedule, { steps, counters: newReadings().counters });
  }

  /** Gives the server's bodies, whose IDs count from 1, and the IDs of those that have left the view. */
  receive(bodies: object[], left: number[] = []): void {
    const tick = this.#tick as Tick;
    const snapshot = { ...emptySnapshot(this.#game), id: this.#tick as SnapshotId, tick, time: schedule.timeOf(tick) };
    const [table] = snapshot.viewed.tables;
    const record = table.layout.newRecord();
    for (const [i, body] of bodies.entries()) {
      capture(table.layout, record, body, table.layout.zero);
      table.append(i + 1, record);
    }
    this.#predictor.rebase(
      { ...snapshot, left: new Set(left) },
      {
        inputs: emptyMessage(InputReport),
        spawns: [],
        relayedInputs: new Uint8Array(),
      },
    );
  }

  /** Says that the server has no more events to come. */
  settle(): void {
    this.#predictor.withdraw(Number.MAX_SAFE_INTEGER);
    this.frame();
  }

  frame(): void {
    const predictor = this.#predictor;
    const now = schedule.timeOf(this.#tick as Tick) + roundTrip / 2;
    const view = { pose: () => undefined, current: emptySnapshot(this.#game), hasDrawn: true };
    const frame = {
      at: now as Instant,
      serverTime: now as NetworkTime,
      link: { synchronised: true, rtt: roundTrip, jitter: 0 },
      controls: this.#controls,
      viewClaim: presentView,
      playing: true,
      predicts: true,
    };
    predictor.advance(frame, view);
    predictor.draw(1000 / 60, this.#fades, view);
    predictor.retire(view, true);
    for (let report = predictor.nextReport(); report; report = predictor.nextReport()) {
      if (report.type === "error") this.errors.push(messageOf(report.error));
      if (report.type === "withdrawn") this.withdrawals += 1;
    }
    this.#tick += 1;
  }
}
