// The members of the world step.

import { nil } from "./values.ts";

/** While a part of the world step runs, the members that it has needed in another form, by the page's object. */
export const worldCall: { running: boolean; converted: Map<object, unknown>; stores: (() => void)[] } = {
  running: false,
  converted: /* @__PURE__ */ new Map(),
  stores: [],
};

/** Runs the world's function or a member's own, and then brings its changes to the page's objects. */
export function inWorld<T>(run: () => T): T {
  worldCall.running = true;
  try {
    const result = run();
    for (const store of worldCall.stores) store();
    return result;
  } finally {
    worldCall.running = false;
    if (worldCall.stores.length > 0) {
      worldCall.converted.clear();
      worldCall.stores = [];
    }
  }
}

/** Converts a member once in a call, so that all pointers to it are the same. No member gives nil. */
export function convertMember<P extends object, G>(
  page: P | undefined,
  convert: (page: P) => G,
  store: (page: P, value: G) => void,
): G {
  if (page === undefined) return nil;
  const known = worldCall.converted.get(page);
  if (known) return known as G;
  const value = convert(page);
  worldCall.converted.set(page, value);
  worldCall.stores.push(() => store(page, value));
  return value;
}

/** Returns a kind's entities as one of Go's iterators. */
export function entitiesOf<K, P, G>(
  step: { all(kind: K): Iterable<[number, unknown]> },
  kind: K,
  convert: (page: P) => G,
): (visit: (id: bigint, entity: G) => boolean) => void {
  return (visit) => {
    for (const [id, entity] of step.all(kind)) {
      if (!visit(BigInt(id), convert(entity as P))) return;
    }
  };
}
