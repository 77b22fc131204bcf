import { fromBinaryString } from "../bytes.ts";
import type { Conn } from "../protocol/conn.ts";
import { MAX_DATAGRAM } from "../wire/wire.ts";
import { type Attempt, closed, closeTimeout, peerClosed } from "./conn.ts";
import { frame, splitFrames } from "./frames.ts";
import { Inbox } from "./inbox.ts";

/** How many unfinished writes count as congestion: more than one frame's worth of ticks makes. */
const congestedWrites = 8;
/** How many make a new datagram not worth sending. */
const maxWrites = 32;

/** Opens a WebTransport session and its stream, trusting the certificates with these base64 hashes if any. */
export function openWebTransport(url: string, hashes?: string[]): Attempt {
  const session = new WebTransport(url, {
    serverCertificateHashes: hashes?.map((hash) => ({
      algorithm: "sha-256",
      value: fromBinaryString(atob(hash)),
    })),
  });
  const ignore = () => {};
  const hangUp = () => session.close();
  session.closed.catch(ignore);

  const open = async () => {
    await session.ready;
    const stream = await session.createBidirectionalStream();
    const frames = stream.writable.getWriter();
    // Safari has only createWritable; Chromium and Firefox have only writable.
    const duplex: WebTransportDatagramDuplexStream & { createWritable?(): WritableStream } = session.datagrams;
    // By default Chromium sends a datagram only once the page has been told that the last one left. A slow page would
    // send one a frame, and the rest would queue for seconds. The setting that lifts this has two names.
    Object.assign(duplex, { outgoingHighWaterMark: maxWrites, outgoingMaxBufferedDatagrams: maxWrites });
    const datagrams = (duplex.createWritable?.() ?? duplex.writable).getWriter();
    let reason: string | undefined;
    let closing: ReturnType<typeof setTimeout> | undefined;
    let writes = 0;
    const written = () => {
      writes -= 1;
    };
    const write = (writer: WritableStreamDefaultWriter, bytes: Uint8Array) => {
      inbox.release();
      if (reason) return;
      writes += 1;
      writer.write(bytes).then(written, written);
    };
    const conn: Conn = {
      kind: "webtransport",
      droppedDatagrams: 0,
      get congested() {
        return writes > congestedWrites;
      },
      sendDatagram(bytes) {
        if (bytes.length > MAX_DATAGRAM || writes > maxWrites) conn.droppedDatagrams += 1;
        else write(datagrams, new Uint8Array(bytes));
      },
      sendReliable: (bytes) => write(frames, frame(bytes)),
      // Ending the session would discard unsent frames, so the server does that once it has read to the stream's end.
      close() {
        inbox.close();
        if (reason) return;
        reason = closed;
        frames.close().catch(ignore);
        closing = setTimeout(hangUp, closeTimeout);
      },
    };
    const inbox = new Inbox(conn);
    const receive = (reliable: boolean) => (bytes: Uint8Array) => {
      // As on WebSocket, a callback that throws is reported and the connection goes on.
      try {
        if (!reason) inbox.receive(bytes, reliable);
      } catch (error) {
        reportError(error);
      }
    };
    pump(duplex.readable, receive(false)).catch(ignore);
    pump(stream.readable, splitFrames(receive(true)))
      .then(
        () => peerClosed,
        (error) => `connection lost: ${error.message}`,
      )
      .then((cause) => {
        reason ??= cause;
        clearTimeout(closing);
        hangUp();
        inbox.end(reason);
      });
    return conn;
  };
  return { opened: open(), abandon: hangUp };
}

const pump = (source: ReadableStream<Uint8Array>, write: (chunk: Uint8Array) => void): Promise<void> =>
  source.pipeTo(new WritableStream({ write }));
