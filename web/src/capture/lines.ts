import type { Tap } from "../replica/tap.ts";
import { packets } from "../wire/packet.ts";

/** Returns a tap that gives `write` one line of JSON for each packet. A line never holds a packet's contents. */
export function captureTap(executable: string, write: (line: string) => void): Tap {
  return {
    envelope(direction, bytes, transport) {
      const common = { timestamp_unix_ms: Date.now(), executable, direction, transport };
      for (const [{ name, id }, length] of packets(direction === "in" ? "server" : "client", bytes)) {
        write(`${JSON.stringify({ ...common, packet: name, message_id: id, payload_len: length })}\n`);
      }
    },
  };
}
