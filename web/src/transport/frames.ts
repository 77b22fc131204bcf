import { concat } from "../bytes.ts";
import { maxServerFrame } from "./conn.ts";

const prefixSize = 4;

/** Returns a copy of `bytes` after its length, 4 bytes big-endian. */
export function frame(bytes: Uint8Array): Uint8Array {
  const n = bytes.length;
  return concat([[n >> 24, n >> 16, n >> 8, n], bytes]);
}

/** Returns a function that takes a stream's chunks and delivers each whole frame. It throws at an oversize one. */
export function splitFrames(deliver: (frame: Uint8Array) => void): (chunk: Uint8Array) => void {
  // Pieces are joined only when all have come, so memory follows what arrives and not what is claimed.
  let pieces: Uint8Array[] = [];
  let missing = prefixSize;
  let inPrefix = true;
  return (chunk) => {
    while (chunk.length >= missing) {
      const whole = concat([...pieces, chunk.subarray(0, missing)]);
      chunk = chunk.subarray(missing);
      pieces = [];
      missing = inPrefix ? whole.reduce((sum, byte) => sum * 256 + byte) : prefixSize;
      if (missing > maxServerFrame) throw new Error(`a frame of ${missing} bytes is too large`);
      inPrefix = !inPrefix;
      if (inPrefix) deliver(whole);
    }
    pieces.push(chunk);
    missing -= chunk.length;
  };
}
