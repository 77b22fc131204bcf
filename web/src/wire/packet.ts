import { DELIMITED, FieldReader } from "./reader.ts";
import { REGISTRY } from "./registry.ts";

/** An entry of the registry. */
export interface Packet {
  /** The packet's field number in its envelope. */
  readonly id: number;
  readonly name: string;
  /** Which end sends it. */
  readonly from: "client" | "server";
  /** How it travels when the connection has datagrams. */
  readonly channel: "datagram" | "reliable" | "either";
  /** Empty if every peer has the packet. */
  readonly capability: string;
}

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
