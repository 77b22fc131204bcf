// Go's slices.

import { filled, inRange, type Pointer } from "./values.ts";

/**
 * A view of an array. When append outgrows what is known of the capacity, Go may or may not move the elements. The
 * array then begins a new generation, and whatever could tell the two outcomes apart throws.
 */
export interface Slice<T> {
  readonly array: Backing<T>;
  readonly offset: number;
  readonly length: number;
  /** The capacity if `exact`, and otherwise the least that it can be. */
  readonly capacity: number;
  readonly exact: boolean;
  readonly generation: number;
}

export interface Backing<T> {
  readonly items: T[];
  generation: number;
  /** The last generation that wrote an element. */
  written: number;
  /** The structs and arrays among the items that a pointer may lead to. */
  lent: Set<number> | undefined;
}

/** How to copy and assign elements that are structs or arrays. */
export interface Elements<T> {
  copy(item: T): T;
  assign(to: T, from: T): void;
}

export function sliceOf<T>(items: T[], exact = true): Slice<T> {
  const array = { items, generation: 0, written: 0, lent: undefined };
  return { array, offset: 0, length: items.length, capacity: items.length, exact, generation: 0 };
}

export const nilSlice: Slice<never> = /* @__PURE__ */ sliceOf([]);

export function isNilSlice(s: Slice<unknown>): boolean {
  return s.array === nilSlice.array;
}

export function makeSlice<T>(zero: () => T, length: number, room = length): Slice<T> {
  if (length < 0 || room < length || room > 1 << 26) throw new RangeError("makeslice: len or cap out of range");
  return { ...sliceOf(filled(room, zero)), length };
}

export function mayAlias(): never {
  throw new Error("a slice is used after append, which may or may not have moved it");
}

export function at<T>(s: Slice<T>, index: number): T {
  if (s.generation < s.array.written) mayAlias();
  return s.array.items[s.offset + inRange(index, s.length)];
}

export function writable<T>(s: Slice<T>): T[] {
  if (s.generation < s.array.generation) mayAlias();
  s.array.written = s.generation;
  return s.array.items;
}

export function setAt<T>(s: Slice<T>, index: number, value: T): void {
  writable(s)[s.offset + inRange(index, s.length)] = value;
}

/** Returns a struct or an array among the elements, to be changed. */
export function editAt<T>(s: Slice<T>, index: number): T {
  return writable(s)[s.offset + inRange(index, s.length)];
}

/** Returns a pointer to a struct or an array among the elements. */
export function lendAt<T>(s: Slice<T>, index: number): T {
  const item = editAt(s, index);
  s.array.lent ??= new Set();
  s.array.lent.add(s.offset + index);
  return item;
}

export class ElementPointer<T> {
  readonly slice: Slice<T>;
  readonly index: number;
  constructor(slice: Slice<T>, index: number) {
    this.slice = slice;
    this.index = index;
  }
  get value(): T {
    return at(this.slice, this.index);
  }
  set value(v: T) {
    setAt(this.slice, this.index, v);
  }
}

export function pointerAt<T>(s: Slice<T>, index: number): Pointer<T> {
  return new ElementPointer(s, inRange(index, s.length));
}

export function capacityOf(s: Slice<unknown>): number {
  if (!s.exact) throw new Error("Go leaves open the capacity of a slice that has grown or travelled");
  return s.capacity;
}

export function reslice<T>(s: Slice<T>, low: number, high = s.length, most?: number): Slice<T> {
  const end = most ?? s.capacity;
  if (low < 0 || high < low || end < high || end > s.capacity) throw new RangeError("slice bounds out of range");
  const exact = s.exact || most !== undefined;
  return { ...s, offset: s.offset + low, length: high - low, capacity: end - low, exact };
}

/** Returns the first elements, for a conversion to an array. Spare capacity does not count. */
export function leading<T>(s: Slice<T>, length: number): Slice<T> {
  if (s.length < length) throw new RangeError(`cannot convert a slice of length ${s.length} to an array of ${length}`);
  return { ...s, length };
}

/** Returns the elements in an array of their own. */
export function itemsOf<T, U = T>(s: Slice<T>, convert?: (item: T) => U): U[] {
  const items: U[] = [];
  for (let i = 0; i < s.length; i++) items.push(convert ? convert(at(s, i)) : (at(s, i) as unknown as U));
  return items;
}

export function copyItems<T>(to: Slice<T>, items: T[], elements?: Elements<T>): number {
  const count = Math.min(to.length, items.length);
  for (let i = 0; i < count; i++) {
    if (elements) elements.assign(editAt(to, i), items[i]);
    else setAt(to, i, items[i]);
  }
  return count;
}

export function clearSlice<T>(s: Slice<T>, zero: () => T, elements?: Elements<T>): void {
  copyItems(s, filled(s.length, zero), elements);
}

export function append<T>(s: Slice<T>, items: T[], elements?: Elements<T>): Slice<T> {
  const length = s.length + items.length;
  if (length > s.capacity && s.exact) return sliceOf(itemsOf(s, elements?.copy).concat(items), false);
  const grown = length > s.capacity ? nextGeneration(s, length, elements) : { ...s, length };
  const spare = s.capacity - s.length;
  copyItems(reslice(grown, s.length, Math.min(length, s.capacity)), items, elements);
  for (let i = spare; i < items.length; i++) s.array.items.push(items[i]);
  return grown;
}

/** Does what slices.Insert does. */
export function insertItems<T>(s: Slice<T>, index: number, inserted: Slice<T>, elements?: Elements<T>): Slice<T> {
  const items = itemsOf(inserted, elements?.copy);
  const moved = itemsOf(reslice(s, index), elements?.copy);
  if (items.length === 0) return s;
  const grown = append(s, itemsOf(inserted, elements?.copy), elements);
  copyItems(reslice(grown, index), items.concat(moved), elements);
  return grown;
}

export function nextGeneration<T>(s: Slice<T>, length: number, elements?: Elements<T>): Slice<T> {
  const { array } = s;
  if (s.generation < array.generation) mayAlias();
  for (const index of array.lent ?? []) {
    const old = array.items[index];
    array.items[index] = (elements as Elements<T>).copy(old);
    revoke(old, array.items[index]);
  }
  array.lent = undefined;
  array.generation++;
  return { ...s, length, capacity: length, generation: array.generation };
}

/** Makes each use of an element throw. Its parts are the objects that its copy does not share with it. */
export function revoke(old: unknown, copied: unknown): void {
  if (typeof old !== "object" || old === null || old === copied) return;
  for (const [key, part] of Object.entries(old)) {
    revoke(part, (copied as Record<string, unknown>)[key]);
    Object.defineProperty(old, key, { get: mayAlias, set: mayAlias });
  }
}
