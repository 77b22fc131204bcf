/** The client of Tactus, netcode for authoritative realtime games. Start with {@link connect}. */

export { type Client, connect, type Input } from "./client.ts";
export type { Instant, NetworkTime, Revision, SnapshotId, Tick, WallMillis } from "./clock/domains.ts";
export { Estimator, type EstimatorStats, type Exchange } from "./clock/estimator.ts";
export { Lead, type LeadOptions } from "./clock/lead.ts";
export { Pacer, type PacerOptions, type PacerStats } from "./clock/pacer.ts";
export { newSchedule, type Pace, Schedule } from "./clock/schedule.ts";
export { guess, type Sampling, type Steering } from "./clock/steering.ts";
export { CloseError, SendError } from "./errors.ts";
export type { AnyGame, EntityId, Game, Motion, Move, Step, WorldStep } from "./game/types.ts";
export type { ConnectOptions } from "./options.ts";
export { Clock } from "./playout/clock.ts";
export { type Cutscene, playhead } from "./playout/cutscene.ts";
export { lerp, lerpAngle, slerp } from "./playout/interpolate.ts";
export type { Arrival, Frame, Options as ViewOptions, Stats as ViewStats } from "./playout/types.ts";
export type { TransportKind } from "./protocol/conn.ts";
export type { CloseCode } from "./protocol/goodbye.ts";
export type { Stamp, Status } from "./replica/callbacks.ts";
export type { Room } from "./replica/finding.ts";
export type { QueueStatus } from "./replica/wish.ts";
export { type ListOptions, type ListStatus, listRooms, type RoomList } from "./rooms.ts";
export type { Change, Occurrence, Why } from "./scene/scene.ts";
export type { ClientStats, SnapshotStats } from "./stats.ts";
export type { SessionStorage } from "./storage.ts";
