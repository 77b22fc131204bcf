import { defaultBaselineWindow } from "./hello.ts";

/**
 * Returns a receipt's bits for the snapshots that were not decoded, given the rising IDs of those that were. The lowest
 * bit is the one before the newest. Those more than a baseline window before it no longer matter.
 */
export function skippedBits(decoded: readonly number[]): Uint8Array {
  const newest = decoded[decoded.length - 1];
  const bytes: number[] = [];
  for (let i = 1; i < decoded.length; i++) {
    for (let id = Math.max(decoded[i - 1] + 1, newest - defaultBaselineWindow); id < decoded[i]; id++) {
      const bit = newest - id - 1;
      while (bytes.length <= bit >> 3) bytes.push(0);
      bytes[bit >> 3] |= 1 << (bit & 7);
    }
  }
  return Uint8Array.from(bytes);
}
