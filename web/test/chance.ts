/** Seeded choices, for tests that feed a decoder what no sender would. */
export function chance(seed: number) {
  let state = seed;
  const dice = (n: number) => {
    state = (state * 48271) % 0x7fffffff;
    return state % n;
  };
  const pick = <T>(list: T[]) => list[dice(list.length)];
  /** Replaces about one byte. */
  const spoil = (bytes: Uint8Array) => bytes.map((byte) => (dice(bytes.length) ? byte : dice(256)));
  return { dice, pick, spoil };
}
