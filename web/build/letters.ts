// Gives properties their short names. There are ten times as many properties as letters, but two that never meet on
// one object can have the same letter, which is worth over a kilobyte after gzip.

import type { Scan } from "./scan.ts";

/** By how often the rest of the code has them. */
const letters = [..."etnirsoahlcdufmpgwybvxkSTMAIEDCRPLNOBFUWHjzqGKVYZJQX_$"];
const shortNames = [...letters, ...letters.flatMap((first) => letters.map((second) => first + second))];

/** Names each of `internal`, the most used first. Every other property of the sources keeps its name. */
export function assignLetters(internal: string[], sources: Scan[]): Record<string, string> {
  const uses = new Map<string, number>();
  for (const name of sources.flatMap(({ properties }) => properties)) uses.set(name, (uses.get(name) ?? 0) + 1);
  const shapes = sources.flatMap(({ shapes }) => shapes);
  const strays = new Set(sources.flatMap(({ strays }) => strays));

  const given = new Map([...uses.keys()].filter((name) => !internal.includes(name)).map((name) => [name, name]));
  // A stray keeps its letter from all others, so it gets none of the best.
  const order = internal.toSorted((a, b) => +strays.has(a) - +strays.has(b) || uses.get(b)! - uses.get(a)!);
  for (const name of order) {
    const neighbours = strays.has(name) ? uses.keys() : [...strays, ...shapes.filter((s) => s.includes(name)).flat()];
    const taken = new Set([...neighbours].map((neighbour) => given.get(neighbour)));
    given.set(name, shortNames.find((short) => !taken.has(short))!);
  }
  return Object.fromEntries(internal.map((name) => [name, given.get(name)!]));
}
