import type { Conn } from "../protocol/conn.ts";

/** How long `close` waits for the server to take what is queued, in milliseconds. */
export const closeTimeout = 5000;
/** The reason given when this end closed the connection. */
export const closed = "connection closed";
/** The reason given when the server closed it in good order. */
export const peerClosed = "connection closed by the peer";

/** A connection on its way. */
export interface Attempt {
  readonly opened: Promise<Conn>;
  /** Gives up on it, whether or not it has opened. */
  abandon(): void;
}
