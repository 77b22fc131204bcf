import type { Instant, NetworkTime, SnapshotId, Tick } from "../clock/domains.ts";
import type { ClientStats, Counters } from "../stats.ts";

/** The readings that outlive a session. It is plain data, which each part of the replica writes its own share of. */
export interface Readings extends Pick<ClientStats, "serverLag" | "snapshot" | "transport"> {
  readonly counters: Counters;
}

export function newReadings(): Readings {
  return {
    serverLag: 0,
    transport: "websocket",
    snapshot: {
      id: 0 as SnapshotId,
      tick: 0 as Tick,
      time: 0 as NetworkTime,
      arrivedAt: 0 as Instant,
      bytes: 0,
      entities: 0,
      repaired: false,
    },
    counters: {
      snapshots: 0,
      lateSnapshots: 0,
      duplicateSnapshots: 0,
      repairs: 0,
      fullSyncs: 0,
      foreignPackets: 0,
      inputs: 0,
      lateInputs: 0,
      corrections: 0,
      correctionSum: 0,
      largestCorrection: 0,
      replays: 0,
      replayedTicks: 0,
      postponedReplays: 0,
      withdrawn: 0,
      staleMessages: 0,
      refusedStamps: 0,
      reconnects: 0,
      fallbacks: 0,
      droppedDatagrams: 0,
      bytesIn: 0,
      bytesOut: 0,
      packetsIn: 0,
      packetsOut: 0,
    },
  };
}
