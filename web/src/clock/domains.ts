// Each time domain is its own type, so that passing a value of one for another does not compile.

declare const domain: unique symbol;
type Domain<Name extends string> = number & { readonly [domain]: Name };

/** Counts simulation steps in one run of one zone. The first is 1. */
export type Tick = Domain<"Tick">;

/** The milliseconds, with a fraction, since one run of one zone began. */
export type NetworkTime = Domain<"NetworkTime">;

/** A reading of this process's monotonic clock, in milliseconds from any origin. It means nothing to a peer. */
export type Instant = Domain<"Instant">;

/** The milliseconds since the Unix epoch, in UTC, as the server counts them. Zero means unknown. */
export type WallMillis = Domain<"WallMillis">;

/** Names one run of one zone. Epochs are only ever compared for equality, and none is zero. */
export type Epoch = Domain<"Epoch">;

/** Counts the snapshots sent to one session. The bootstrap is 0, and the first live snapshot is 1. */
export type SnapshotId = Domain<"SnapshotId">;

/** Counts the inputs of one session. The first is 1. */
export type InputSequence = Domain<"InputSequence">;

/** Counts the reliable messages that one end of a session has sent. The first is 1. */
export type MessageSequence = Domain<"MessageSequence">;

/** Counts the intents and unreliable messages that one end of a session has sent. The first is 1. */
export type IntentSequence = Domain<"IntentSequence">;

/** Counts the events of one run of one zone. The first is 1. */
export type Revision = Domain<"Revision">;
