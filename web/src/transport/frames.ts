import { maxServerFrame } from "./conn.ts";

const prefixSize = 4;

/** Returns a copy of `bytes` after its length, 4 bytes big-endian. */
export function frame(bytes: Uint8Array): Uint8Array {
  const framed = new Uint8Array(prefixSize + bytes.length);
  new DataView(framed.buffer).setUint32(0, bytes.length);
  framed.set(bytes, prefixSize);
  return framed;
}

/** Returns a function that takes a stream's chunks and delivers each whole frame. It throws at an oversize one. */
export function splitFrames(deliver: (frame: Uint8Array) => void): (chunk: Uint8Array) => void {
  // Pieces are joined only when all have come, so memory follows what arrives and not what is claimed.
  let pieces: Uint8Array[] = [];
  let size = prefixSize;
  let missing = size;
  let inPrefix = true;
  return (chunk) => {
    while (chunk.length >= missing) {
      pieces.push(chunk.subarray(0, missing));
      chunk = chunk.subarray(missing);
      const whole = new Uint8Array(size);
      let at = 0;
      for (const piece of pieces) {
        whole.set(piece, at);
        at += piece.length;
      }
      pieces = [];
      missing = size = inPrefix ? new DataView(whole.buffer).getUint32(0) : prefixSize;
      if (size > maxServerFrame) throw new Error(`frame is too large: ${size} bytes`);
      inPrefix = !inPrefix;
      if (inPrefix) deliver(whole);
    }
    pieces.push(chunk);
    missing -= chunk.length;
  };
}
