// The server's end of a connection, played by hand.

import type { Epoch, SnapshotId, Tick } from "../src/clock/domains.ts";
import { newSchedule } from "../src/clock/schedule.ts";
import type { Game } from "../src/game/game.ts";
import type { Conn } from "../src/protocol/conn.ts";
import { Writer } from "../src/state/bits.ts";
import type { Layout } from "../src/state/layout.ts";
import { capture, equal, writeDelta } from "../src/state/record.ts";
import { decode, encode, type Init } from "../src/wire/codec.ts";
import { ClientEnvelope, ServerEnvelope, type Snapshot, type Welcome } from "../src/wire/messages.ts";
import { splitTime } from "../src/wire/time.ts";
import { CAPABILITY_CLOCK_SYNC, VERSION } from "../src/wire/wire.ts";

export const schedule = newSchedule(30);

/** The entities of each kind, with IDs that rise through the whole world. It only ever grows. */
export type World = Record<string, [id: number, entity: object][]>;

function recordOf(layout: Layout, entity: object | undefined) {
  const record = layout.newRecord();
  capture(layout, record, entity, layout.zero);
  return record;
}

/** Packs what viewers see of a world against an earlier one. An entity that has changed is sent as if it were new. */
export function delta(game: Game, world: World, base: World = {}): Uint8Array {
  const w = new Writer();
  const byGap = (gap: number) => {
    w.bits(0b010, 3);
    w.uint(gap);
  };
  for (const { name, viewed } of game.kinds) {
    w.bool(true);
    // The table is whole, its codes are of order zero, and it removes nothing.
    w.bool(false);
    for (const { scalar } of viewed.floats) if (scalar.stepsPerUnit) w.bool(true);
    w.uint(0);
    let last = 0;
    world[name]?.forEach(([id, entity], i) => {
      const was = base[name]?.[i]?.[1];
      const [record, before] = [recordOf(viewed, entity), recordOf(viewed, was)];
      if (was && equal(viewed, record, before)) return;
      byGap(id - last);
      w.bool(false);
      writeDelta(viewed, w, record, viewed.zero);
      last = id;
    });
    byGap(0);
  }
  return w.bytes();
}

/** A live snapshot whose ID is its tick. */
export function snapshotAt(tick: number, rest: Init<Snapshot>): Init<Snapshot> {
  const [networkTimeMs, networkTimeNs] = splitTime(schedule.timeOf(tick as Tick));
  const anchor = { serverTickId: tick as Tick, networkTimeMs, networkTimeNs };
  return { snapshotId: tick as SnapshotId, anchor, ...rest };
}

export const packet = (envelope: Init<ServerEnvelope>) => encode(ServerEnvelope, { epoch: 7 as Epoch, ...envelope });

export function welcomeTo(game: Game, rest: Init<Welcome> = {}): Init<Welcome> {
  return {
    version: VERSION,
    capabilities: [CAPABILITY_CLOCK_SYNC],
    zone: "main",
    playerId: 1,
    resumeSecret: Uint8Array.of(1, 2, 3),
    schema: game.schema,
    schedule: { before: { rate: schedule.before.rate } },
    heartbeatMs: 250,
    timeoutMs: 10_000,
    ...rest,
  };
}

/** Keeps what a client sends. */
export class FakeConnection implements Conn {
  readonly kind = "websocket";
  readonly sent: ClientEnvelope[] = [];
  readonly url: string;
  droppedDatagrams = 0;
  congested = false;
  closed = false;
  /** The server does not answer a close. */
  hangs = false;
  onReceive?: (bytes: Uint8Array, reliable: boolean) => void;
  onClose?: (reason: string) => void;

  constructor(url = "") {
    this.url = url;
  }

  get hello() {
    return this.sent[0].hello!;
  }

  sendDatagram(bytes: Uint8Array) {
    this.sendReliable(bytes);
  }

  sendReliable(bytes: Uint8Array) {
    this.sent.push(decode(ClientEnvelope, bytes));
  }

  close() {
    if (!this.closed && !this.hangs) queueMicrotask(() => this.onClose?.("connection closed"));
    this.closed = true;
  }

  deliver(envelope: Init<ServerEnvelope>) {
    this.onReceive!(packet(envelope), true);
  }
}
