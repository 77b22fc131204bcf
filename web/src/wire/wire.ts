/** The version of the protocol that this package speaks. */
export const VERSION = 2;

/** Names anchors, pings and pongs. Both ends must have it. */
export const CAPABILITY_CLOCK_SYNC = "clock_sync_v1";

/** The most bytes in one datagram. It fits QUIC's smallest packet, also after a change of address. */
export const MAX_DATAGRAM = 1150;

/** The most bytes in one envelope from a server. */
export const MAX_SERVER_FRAME = 32 << 20;

/** Thrown for bytes or values that the protocol does not allow. */
export class MalformedError extends Error {
  constructor(cause: string) {
    super(`malformed packet: ${cause}`);
  }
}
