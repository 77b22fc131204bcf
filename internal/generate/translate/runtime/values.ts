// Go's pointers, interfaces and maps.

/** Go's nil, which fits any type. */
export const nil = null as never;

export function nonNil<T>(target: T): T {
  if (target === null) throw new TypeError("nil pointer dereference");
  return target;
}

/** A pointer to anything but a struct or an array. A pointer to one of those is the object itself. */
export interface Pointer<T> {
  value: T;
}

/** It is a class since an object literal with accessors is many times slower to make. */
export class FieldPointer<T, K extends keyof T> {
  readonly owner: T;
  readonly key: K;
  constructor(owner: T, key: K) {
    this.owner = owner;
    this.key = key;
  }
  get value(): T[K] {
    return this.owner[this.key];
  }
  set value(v: T[K]) {
    this.owner[this.key] = v;
  }
}

export function pointerTo<T, K extends keyof T>(owner: T, key: K): Pointer<T[K]> {
  return new FieldPointer(nonNil(owner), key);
}

/** The value of an interface, with the name of its Go type. */
export interface Boxed {
  type: string;
  value: unknown;
}

/** Returns a value that has passed a type assertion. */
export function asserted(boxed: Boxed, holds: (boxed: Boxed) => boolean): Boxed {
  if (!holds(boxed)) throw new TypeError(`interface conversion: the value is ${boxed?.type ?? "nil"}`);
  return boxed;
}

export function inRange(index: number, length: number): number {
  if (index < 0 || index >= length) throw new RangeError(`index out of range [${index}] with length ${length}`);
  return index;
}

export function filled<T>(length: number, zero: () => T): T[] {
  const items: T[] = [];
  while (items.length < length) items.push(zero());
  return items;
}

/** Looks a key up, and says whether it was there. */
export function lookUp<K, V>(map: Map<K, V>, key: K, zero: V): [V, boolean] {
  return map?.has(key) ? [map.get(key) as V, true] : [zero, false];
}

export function entry<K, V>(map: Map<K, V>, key: K, zero: V): V {
  return map?.get(key) ?? zero;
}

export function entryCount(map: Map<unknown, unknown>): number {
  return map?.size ?? 0;
}

export function deleteEntry<K>(map: Map<K, unknown>, key: K): void {
  map?.delete(key);
}

/** Returns an iterator over a map's keys, in an order that is not Go's. */
export function keysOf<K>(map: Map<K, unknown>): (visit: (key: K) => boolean) => void {
  return (visit) => Array.from(map?.keys() ?? []).every(visit);
}

export function convertMap<K, V, L, W>(map: Map<K, V>, key: (k: K) => L, value: (v: V) => W): Map<L, W> {
  return new Map(Array.from(map ?? [], ([k, v]) => [key(k), value(v)]));
}

/** Converts a shared state once, since the client keeps the same object until the state changes. */
export function once<P extends object, G>(convert: (page: P) => G): (page: P) => G {
  let last: P;
  let value: G;
  return (page) => {
    if (page !== last) value = convert(page);
    last = page;
    return value;
  };
}
