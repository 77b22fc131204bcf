import type { Conn } from "../protocol/conn.ts";
import { type Attempt, closed, peerClosed } from "./conn.ts";
import { Inbox } from "./inbox.ts";

/** The browser's `WebSocket`, or one like it, such as that of the `ws` package. */
export type WebSocketConstructor = new (url: string) => unknown;

/** How many waiting bytes count as congestion. A browser also reports the few sent in the current task. */
const congestedBytes = 1024;
/** How many make a new datagram not worth sending. */
const maxQueuedBytes = 32 << 10;
/** The `ws` package would wait half a minute for a dead server to answer a close, and keep its process alive. */
const terminateAfter = 2000;

/** Opens a WebSocket, on which a frame or a datagram is one binary message. */
export function openWebSocket(url: string, Socket: WebSocketConstructor): Attempt {
  const socket = new Socket(url) as WebSocket & { terminate?(): void };
  let closing: ReturnType<typeof setTimeout> | undefined;
  let reason: string | undefined;
  const conn: Conn = {
    kind: "websocket",
    droppedDatagrams: 0,
    get congested() {
      return socket.bufferedAmount > congestedBytes;
    },
    sendDatagram(bytes) {
      if (socket.bufferedAmount > maxQueuedBytes) conn.droppedDatagrams += 1;
      else conn.sendReliable(bytes);
    },
    sendReliable(bytes) {
      inbox.release();
      if (socket.readyState === 1) socket.send(new Uint8Array(bytes));
    },
    close() {
      inbox.close();
      if (reason) return;
      reason = closed;
      if (socket.terminate) closing = setTimeout(() => socket.terminate!(), terminateAfter);
      socket.close(1000);
    },
  };
  const inbox = new Inbox(conn);
  socket.binaryType = "arraybuffer";
  socket.onmessage = ({ data }) => {
    if (!reason) inbox.receive(new Uint8Array(data), true);
  };
  const opened = new Promise<Conn>((resolve, reject) => {
    socket.onopen = () => resolve(conn);
    socket.onerror = (event) => reject(new Error((event as ErrorEvent).message ?? "the WebSocket was refused"));
    socket.onclose = ({ code }) => {
      clearTimeout(closing);
      reason ??= code === 1000 ? peerClosed : `connection lost: ${code}`;
      inbox.end(reason);
    };
  });
  return { opened, abandon: conn.close };
}
