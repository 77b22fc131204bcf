import type { Instant } from "../clock/domains.ts";
import type { EstimatorStats } from "../clock/estimator.ts";
import type { TransportKind } from "../protocol/conn.ts";
import type { Init } from "../wire/codec.ts";
import type { ClientEnvelope, ServerEnvelope } from "../wire/messages.ts";

/** The lowest ID of a ping that a tap adds. The client's own pings have lower ones. */
export const firstTapPing = 2 ** 14;

/** Lets a tool, such as the panel, watch a client's packets. */
export interface Tap {
  /** Sees each envelope as it travels. The bytes may hold secrets, and must not be changed. */
  envelope?(direction: "in" | "out", bytes: Uint8Array, transport: TransportKind): void;
  /** Sees each envelope of inputs, receipt and ping before it leaves. It may add a ping. */
  updating?(now: Instant, envelope: Init<ClientEnvelope>, clock: EstimatorStats): void;
  /** Sees each envelope of the current session once it has been handled, and a fragmented one when it is whole. */
  received?(now: Instant, envelope: ServerEnvelope, clock: EstimatorStats): void;
}
