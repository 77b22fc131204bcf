import { CloseError } from "../errors.ts";

/** Names a transport. */
export type TransportKind = "webtransport" | "websocket";

/** The largest datagram that fits every QUIC path. */
export const maxDatagram = 1150;
/** The largest frame that a server may send. */
export const maxServerFrame = 32 << 20;
/** How long `close` waits for the server to take what is queued, in milliseconds. */
export const closeTimeout = 5000;
/** The reason given when this end closed the connection. */
export const closed = "connection closed";
/** The reason given when the server closed it in good order. */
export const peerClosed = "connection closed by the peer";

export const unreachable = (cause: string) => new CloseError("unreachable", cause);

/**
 * Two channels to a server: datagrams, and one reliable ordered stream of frames. Nothing blocks or throws, and what
 * is sent is copied. The client speaks first, so set both callbacks before sending.
 */
export interface Connection {
  readonly kind: TransportKind;
  /** Why `dial`, left to choose, settled for WebSocket. Undefined otherwise. */
  fellBack?: string;
  /** Counts the datagrams that were too large, or behind a long queue. Its reader may clear it. */
  droppedDatagrams: number;
  /** What was sent earlier has not left this machine yet. */
  readonly congested: boolean;
  sendDatagram(bytes: Uint8Array): void;
  sendReliable(bytes: Uint8Array): void;
  /** Delivers what is queued on the stream and ends the connection. Nothing more is sent or received. */
  close(): void;
  /** Gets each message, to keep. On WebSocket all are reliable. */
  onReceive?: (bytes: Uint8Array, reliable: boolean) => void;
  /** Is told once why the connection ended, after `close` too. */
  onClose?: (reason: string) => void;
}

/** A connection on its way, and how to give up on it. */
export type Attempt = [opened: Promise<Connection>, abandon: () => void];
