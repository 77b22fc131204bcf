import { DELIMITED, FieldReader } from "./reader.ts";
import { type Packet, REGISTRY } from "./registry.ts";

/**
 * Lists each packet in an encoded envelope, with the length of its encoding, and decodes none of them. One from a
 * newer peer has the name "unknown". It stops where the envelope is malformed.
 */
export function packets(from: Packet["from"], envelope: Uint8Array): [packet: Packet, length: number][] {
  const found: [Packet, number][] = [];
  try {
    const reader = new FieldReader(envelope, (field) => `field ${field}`);
    while (!reader.done) {
      const { number: id, wireType } = reader.tag();
      if (wireType !== DELIMITED) {
        reader.skip(wireType);
        continue;
      }
      const { length } = reader.delimited();
      const known = REGISTRY.find((packet) => packet.from === from && packet.id === id);
      found.push([known ?? { id, name: "unknown", from, channel: "either", capability: "" }, length]);
    }
  } catch {
    // Decoding the envelope is what reports the fault.
  }
  return found;
}
