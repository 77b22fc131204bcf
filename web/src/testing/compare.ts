import type { Loose } from "../loose.ts";
import { wrapAngle } from "../math.ts";
import type { Type } from "../state/type.ts";

const ZERO: Record<string, unknown> = { bool: false, string: "", int: 0, float: 0 };

/**
 * Says where a value from TypeScript first differs from Go's, or returns undefined. A missing field is zero, as it is
 * on the wire. If Go's value is `quantised`, the other may lie anywhere that rounds to it.
 */
export function compare(
  t: Type,
  got: Loose,
  want: Loose,
  path: string,
  tolerance: number,
  quantised = false,
): string | undefined {
  const differs = (what: string, a: unknown, b: unknown) => `${what} is ${show(a)} in TypeScript and ${show(b)} in Go`;
  const first = (parts: [Type, unknown, unknown, string][]) =>
    parts.map((part) => compare(...part, tolerance, quantised)).find(Boolean);
  if (t.kind === "struct") {
    return first((t.fields ?? []).map((f) => [f, got?.[f.name!], want[f.name!], `${path}.${f.name}`]));
  }
  if (t.kind === "map") {
    got ??= new Map();
    if (!(got instanceof Map)) return `${path} is not a Map in TypeScript`;
    const [ours, theirs] = [got, want].map((map) => [...map.keys()].sort());
    if (show(ours) !== show(theirs)) return differs(`the list of keys of ${path}`, ours, theirs);
    return first(theirs.map((key) => [t.elem!, got.get(key), want.get(key), `${path}[${show(key)}]`]));
  }
  if (t.elem) {
    const length = got?.length ?? 0;
    if (t.kind === "slice" ? length !== want.length : length > want.length) {
      return differs(`${path}.length`, length, want.length);
    }
    return first(want.map((item: unknown, i: number) => [t.elem, got?.[i], item, `${path}[${i}]`]));
  }
  got ??= ZERO[t.kind];
  if (got === want) return undefined;
  if (typeof got === "number" && typeof want === "number") {
    const apart = Math.abs(t.blend === "angle" ? wrapAngle(got - want) : got - want);
    // Integers are exact, but for times, which travel in whole steps.
    const step = t.step ?? 0;
    const floatAllowance = (quantised ? step / 2 : 0) + tolerance * Math.max(1, Math.abs(want));
    if (apart <= (t.kind === "int" ? step : floatAllowance)) return undefined;
  }
  return differs(path, got, want);
}

const show = (value: unknown) => (typeof value === "number" ? value : JSON.stringify(value));
