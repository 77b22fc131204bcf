import type { Instant, NetworkTime, SnapshotId, Tick } from "./clock/domains.ts";
import type { EstimatorStats } from "./clock/estimator.ts";
import type { PacerStats } from "./clock/pacer.ts";
import type { Stats as ViewStats } from "./playout/types.ts";
import type { TransportKind } from "./protocol/conn.ts";

/** Describes one snapshot. */
export interface SnapshotStats {
  id: SnapshotId;
  tick: Tick;
  time: NetworkTime;
  /** On the client's own clock. */
  arrivedAt: Instant;
  /** The size of its packet. */
  bytes: number;
  /** Zero if its state came too late to be used. */
  entities: number;
  /** It was lost, and its events were resent. */
  repaired: boolean;
}

/** What a client counts over its whole life. */
export interface Counters {
  /** Snapshots that arrived without a repair. */
  snapshots: number;
  /** Snapshots that came after a newer one, too late to be drawn. */
  lateSnapshots: number;
  /** Snapshots that had been seen before. */
  duplicateSnapshots: number;
  /** Snapshots that were lost and then resent. */
  repairs: number;
  /** The times that events may have been missed. */
  fullSyncs: number;
  /** Packets that belonged to another run of the zone. */
  foreignPackets: number;
  /** Inputs that were sampled. */
  inputs: number;
  /** Inputs that reached the server after their tick. */
  lateInputs: number;
  /** The times that the server's state visibly changed the prediction of the player's entity, or of a world step's member. */
  corrections: number;
  /** How far those moved their entities in all, in the game's units. */
  correctionSum: number;
  /** The furthest that one did. */
  largestCorrection: number;
  /** The times that prediction started again from the server's state. */
  replays: number;
  /** The ticks that those ran again. */
  replayedTicks: number;
  /** The times that a replay waited a frame, to keep the cost of the world step down. */
  postponedReplays: number;
  /** Predicted events and spawns that the server did not confirm. */
  withdrawn: number;
  /** Unreliable messages and intents that were overtaken by a newer one. */
  staleMessages: number;
  /** Messages whose stamp lay too far in the future. */
  refusedStamps: number;
  /** The connections after the first. */
  reconnects: number;
  /** The connections that had to use WebSocket. */
  fallbacks: number;
  /** Datagrams that never left the client, because its connection was congested or lost. */
  droppedDatagrams: number;
  bytesIn: number;
  bytesOut: number;
  packetsIn: number;
  packetsOut: number;
}

/** What a client knows of its link and its timelines. `clock`, `pacer` and `view` start afresh in each session. */
export interface ClientStats extends Counters {
  clock: EstimatorStats;
  pacer: PacerStats;
  view: ViewStats;
  /** The estimate of network time now. It is zero until the first snapshot. */
  serverTime: NetworkTime;
  /** How far the last frame's render time was behind the server. */
  viewDelay: number;
  /** The length of the server's current tick. */
  tickInterval: number;
  /** How much of that tick has passed. */
  intoTick: number;
  /** How long after its tick's time the server sent the newest snapshot or heartbeat. */
  serverLag: number;
  /** The newest that the render clock has reached. It is all zeros before the first. */
  snapshot: SnapshotStats;
  /** Nothing is changing, so no snapshots are sent. */
  quiet: boolean;
  /** The entities that the newest snapshot had no room for. */
  deferred: number;
  /** How old their samples are on average, of those that are moving. */
  deferredAge: number;
  /** How much of each kind and shared state has come in this session, by name. */
  bytesByKind: Record<string, number>;
  /** That of the current connection. */
  transport: TransportKind;
  /** With a capture under Node: the lines that found the disk slow or full, or the file at its limit. */
  droppedCaptureLines?: number;
}
