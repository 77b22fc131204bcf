import { concat } from "../bytes.ts";
import { MAX_SERVER_FRAME } from "../wire/wire.ts";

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
  // Pieces are joined only when all have come, so a false length cannot make the client allocate much.
  let pieces: Uint8Array[] = [];
  let missing = prefixSize;
  let inPrefix = true;
  return (chunk) => {
    let rest = chunk;
    while (rest.length >= missing) {
      const whole = concat([...pieces, rest.subarray(0, missing)]);
      rest = rest.subarray(missing);
      pieces = [];
      if (inPrefix) {
        inPrefix = false;
        missing = new DataView(whole.buffer).getUint32(0);
        if (missing > MAX_SERVER_FRAME) throw new Error(`a frame of ${missing} bytes is too large`);
      } else {
        inPrefix = true;
        missing = prefixSize;
        deliver(whole);
      }
    }
    pieces.push(rest);
    missing -= rest.length;
  };
}
