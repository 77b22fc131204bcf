/** Names a transport. */
export type TransportKind = "webtransport" | "websocket";

/**
 * Two channels to a server: datagrams, and one reliable ordered stream of frames. Nothing blocks or throws, and what
 * is sent is copied. The client speaks first, so set both callbacks before sending.
 */
export interface Conn {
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
  /** Gets each message, and may keep its bytes. On WebSocket all are reliable. */
  onReceive?: (bytes: Uint8Array, reliable: boolean) => void;
  /** Is told once why the connection ended, after `close` too. */
  onClose?: (reason: string) => void;
}
