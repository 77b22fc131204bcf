// Go's strings.

import { inRange } from "./values.ts";

/** Returns a string with one character for each byte that Go has. */
export function utf8(text: string): string {
  if (!/[\u0080-\uffff]/.test(text)) return text;
  return Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");
}

/** Go orders strings by their bytes, and JavaScript by their UTF-16 units. */
export function compareStrings(a: string, b: string): number {
  if (a === b) return 0;
  return utf8(a) < utf8(b) ? -1 : 1;
}

export function minString(...values: string[]): string {
  return values.reduce((a, b) => (compareStrings(b, a) < 0 ? b : a));
}

export function maxString(...values: string[]): string {
  return values.reduce((a, b) => (compareStrings(b, a) > 0 ? b : a));
}

/** Indexes a string that has one character for each byte. */
export function byteAt(bytes: string, index: number): number {
  return bytes.charCodeAt(inRange(index, bytes.length));
}

export function codesOf(text: string): number[] {
  return Array.from(text, (character) => character.codePointAt(0) as number);
}

/** Returns each rune of a string, after the index of its first byte. */
export function runesOf(text: string): [number, number][] {
  const runes: [number, number][] = [];
  let index = 0;
  for (const rune of codesOf(text)) {
    runes.push([index, rune]);
    index += utf8(String.fromCodePoint(rune)).length;
  }
  return runes;
}
