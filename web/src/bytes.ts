const utf8Encoder = new TextEncoder();
const utf8Decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

export const toUtf8 = (text: string): Uint8Array => utf8Encoder.encode(text);

/** Returns undefined for bytes that are not valid UTF-8. */
export function fromUtf8(bytes: Uint8Array): string | undefined {
  try {
    return utf8Decoder.decode(bytes);
  } catch {
    return undefined;
  }
}

/** Returns the bytes of a string that holds one in each character, as `atob` gives. */
export function fromBinaryString(text: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(text, (character) => character.charCodeAt(0));
}

export function concat(parts: Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

/** Numbers the integers in the order 0, -1, 1, -2 and so on. */
export const zigzag = (v: number): number => (v < 0 ? -2 * v - 1 : 2 * v);

export function unzigzag(n: number): number {
  // A shift holds only 31 bits. But with the division alone, Chromium keeps dropping its compiled code for the decoder.
  if (n < 2 ** 30) return n & 1 ? ~(n >> 1) : n >> 1;
  return n & 1 ? (n + 1) / -2 : n / 2;
}
