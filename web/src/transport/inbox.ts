import type { Conn } from "../protocol/conn.ts";

/** Before the hello a server sends one message at most. Any past this many are dropped. */
const maxHeld = 8;

/**
 * Hands what arrives to a connection's callbacks, and holds it for as long as there are none. A server may refuse a
 * connection and close it before the dial has returned, and the client must still learn why.
 */
export class Inbox {
  #conn: Pick<Conn, "onReceive" | "onClose">;
  #messages: [bytes: Uint8Array, reliable: boolean][] = [];
  /** Why the connection has ended, until `onClose` has been told. */
  #reason: string | undefined;

  constructor(conn: Pick<Conn, "onReceive" | "onClose">) {
    this.#conn = conn;
  }

  receive(bytes: Uint8Array, reliable: boolean): void {
    if (this.#conn.onReceive || this.#messages.length < maxHeld) this.#messages.push([bytes, reliable]);
    this.#deliver();
  }

  end(reason: string): void {
    this.#reason = reason;
    this.#deliver();
  }

  /** Is called at each send, by when the callbacks are set. They run afterwards, since a sender does not expect them. */
  release(): void {
    if (this.#messages.length || this.#reason) queueMicrotask(() => this.#deliver());
  }

  /** Drops the messages, for an owner that has closed the connection. */
  close(): void {
    this.#messages = [];
    this.release();
  }

  #deliver(): void {
    const conn = this.#conn;
    while (conn.onReceive && this.#messages.length) conn.onReceive(...this.#messages.shift()!);
    const reason = this.#reason;
    if (!reason || !conn.onClose) return;
    this.#reason = undefined;
    conn.onClose(reason);
  }
}
