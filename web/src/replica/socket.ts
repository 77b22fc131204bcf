import type { Epoch, Instant } from "../clock/domains.ts";
import type { Conn } from "../protocol/conn.ts";
import { defaultTimeout } from "../protocol/hello.ts";
import type { Counters } from "../stats.ts";
import { decode, encode, type Init } from "../wire/codec.ts";
import { ClientEnvelope, ServerEnvelope } from "../wire/messages.ts";
import { MAX_DATAGRAM } from "../wire/wire.ts";
import type { Fallback } from "./fallback.ts";
import type { Tap } from "./tap.ts";

/** The client's end of its current connection, if it has one. */
export class Socket {
  #conn: Conn | undefined;
  #fallback: Fallback | undefined;
  /** Zero until the welcome. */
  #epoch = 0 as Epoch;
  #heardAt = 0;
  #timeout = defaultTimeout;
  #counters: Counters;
  #taps: ReadonlySet<Tap>;

  constructor(counters: Counters, taps: ReadonlySet<Tap>) {
    this.#counters = counters;
    this.#taps = taps;
  }

  get conn(): Conn | undefined {
    return this.#conn;
  }

  /** Watches a connection that could be replaced by a WebSocket. */
  get fallback(): Fallback | undefined {
    return this.#fallback;
  }

  get isWelcomed(): boolean {
    return this.#epoch !== 0;
  }

  /** Whether a datagram would leave at once, and be understood. */
  get isClear(): boolean {
    return this.isWelcomed && !this.#conn!.congested;
  }

  /** The silence after which the connection counts as lost. */
  get timeout(): number {
    return this.#timeout;
  }

  get timesOutAt(): number {
    return this.#conn ? this.#heardAt + this.#timeout : Infinity;
  }

  /** Whether the connection is open, and has not been silent for long enough to be replaced. */
  isResponsive(now: Instant): boolean {
    return this.#conn !== undefined && now < (this.#fallback?.silentAt() ?? Infinity);
  }

  open(now: Instant, conn: Conn, fallback: Fallback | undefined): void {
    this.#conn = conn;
    this.#fallback = fallback;
    this.#heardAt = now;
  }

  welcome(epoch: Epoch, timeout: number): void {
    this.#epoch = epoch;
    this.#timeout = timeout;
    this.#fallback?.answered();
  }

  heard(now: Instant): void {
    this.#heardAt = now;
  }

  /** Notes that the transport has worked, whatever becomes of the connection. */
  trustTransport(): void {
    this.#fallback = undefined;
  }

  close(): void {
    const conn = this.#conn;
    this.#conn = undefined;
    this.#fallback = undefined;
    this.#epoch = 0 as Epoch;
    conn?.close();
  }

  /** Counts and decodes an envelope that has arrived. It throws a MalformedError. */
  read(bytes: Uint8Array): ServerEnvelope {
    this.#counters.packetsIn += 1;
    this.#counters.bytesIn += bytes.length;
    for (const tap of this.#taps) tap.envelope?.("in", bytes, this.#conn!.kind);
    return decode(ServerEnvelope, bytes);
  }

  /** Sends an envelope on the connection, which must be open. What does not fit a datagram takes the stream. */
  send(channel: "reliable" | "datagram", envelope: Init<ClientEnvelope>): void {
    const conn = this.#conn!;
    const bytes = encode(ClientEnvelope, { ...envelope, epoch: this.#epoch });
    this.#counters.packetsOut += 1;
    this.#counters.bytesOut += bytes.length;
    for (const tap of this.#taps) tap.envelope?.("out", bytes, conn.kind);
    if (channel === "reliable" || bytes.length > MAX_DATAGRAM) conn.sendReliable(bytes);
    else conn.sendDatagram(bytes);
    this.#counters.droppedDatagrams += conn.droppedDatagrams;
    conn.droppedDatagrams = 0;
  }
}
