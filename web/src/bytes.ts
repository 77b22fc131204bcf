import { reject } from "./wire/wire.ts";

export const toUtf8 = (text: string): Uint8Array => new TextEncoder().encode(text);

/** Reads the text of a peer's field, or throws a MalformedError. */
export function fromUtf8(field: string | number, bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return reject(field, "is not valid UTF-8");
  }
}

/** Holds bytes as a string of one character each, which compares by value. */
export const binary = (bytes: Uint8Array): string => bytes.reduce((text, byte) => text + String.fromCharCode(byte), "");

/** The inverse of `binary`. */
export const bytesOf = (text: string) => Uint8Array.from(text, (c) => c.charCodeAt(0));

export function concat(parts: ArrayLike<number>[]): Uint8Array<ArrayBuffer> {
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

export const unzigzag = (n: number): number => (n & 1 ? (n + 1) / -2 : n / 2);
