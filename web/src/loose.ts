/** A value whose type only the game's schema knows. */
// biome-ignore lint/suspicious/noExplicitAny: without generated types, any field may be read.
export type Loose = any;
