// The way in for tools, such as the panel. The keys are registered symbols, so that a tool may be bundled apart.

import type { Replica, Tap } from "./engine/replica.ts";

export type { Tap };

/** The option of `connect` that holds a tap from the first packet on. */
export const tapKey: unique symbol = Symbol.for("tactus.tap");

/** The property of a client that gives its replica. */
export const replicaKey: unique symbol = Symbol.for("tactus.replica");

/** Adds a tap to a running client, and returns a function that removes it. */
export function watch(client: object, tap: Tap): () => void {
  const { taps } = (client as { [replicaKey]: Replica })[replicaKey];
  taps.add(tap);
  return () => taps.delete(tap);
}
