import { invalidField } from "./faults.ts";

/** Bounds integers and quantised floats, so that they and their differences are exact in a float64. */
export const MAX_STEPS = 1e15;
/** The most numbers, strings, slices and maps in one struct, with arrays spread out. */
export const MAX_FIELDS = 4096;
export const MAX_DEPTH = 16;
const MAX_LEN = 2 ** 20;

/** Is above every ID that a server issues. A client numbers its predicted spawns from here. */
export const FIRST_PROVISIONAL_ID = 9e14;

/** Whether a client made an ID up. */
export const isProvisional = (id: number): boolean => id >= FIRST_PROVISIONAL_ID;

/** Describes one field, or a whole struct. */
export interface Type {
  name?: string;
  kind: "bool" | "int" | "float" | "string" | "struct" | "array" | "slice" | "map";
  unit?: string;
  step?: number;
  single?: boolean;
  range?: [number, number];
  /** An array's length, or the bound of a string, slice or map. */
  len?: number;
  blend?: string;
  /** The sibling that holds this field's change a second. */
  velocity?: string;
  /** "x" or "y", in an entity's position. */
  axis?: string;
  owner?: boolean;
  press?: boolean;
  hold?: boolean;
  /** The milliseconds over which a guess at this input falls to zero. */
  fade?: number;
  fields?: Type[];
  key?: Type;
  elem?: Type;
}

/** Checks what packing relies on. It returns the type's size: its fields spread out, an empty struct counting as one. */
export function validate(t: Type | undefined, path: string, depth = 1): number {
  const need = (ok: unknown, what: string) => {
    if (!ok) throw invalidField(path, `has a bad ${what}`);
  };
  need(t && depth <= MAX_DEPTH && (depth > 1 || t.kind === "struct"), "type");
  const { kind, len = 0, step, range, fields = [], key, elem } = t!;
  const inner = (part?: Type, name = path) => validate(part, name, depth + 1);
  const bounded = ["string", "array", "slice", "map"].includes(kind);
  need(bounded || ["bool", "int", "float", "struct"].includes(kind), "kind");
  need(!bounded || (Number.isInteger(len) && len > 0 && len <= MAX_LEN), "length");
  need(!step || (step >= 1e-12 && step <= 1e12), "step");
  need(!range || range[0] <= range[1], "range");
  need((t!.fade ?? 0) >= 0, "fade");
  if (kind === "map") {
    inner(key);
    need(key!.kind === "string" || (key!.kind === "int" && !key!.step), "key");
  }
  const elementSize = bounded && kind !== "string" ? inner(elem) : 1;
  const sizes = new Map(fields.map((f) => [f.name ?? "", inner(f, `${path}.${f.name}`)]));
  need(sizes.size === fields.length && !sizes.has("__proto__"), "name");
  let size = kind === "array" ? len * elementSize : 0;
  for (const f of fields) {
    size += sizes.get(f.name ?? "")!;
    need(!f.velocity || sizes.get(f.velocity) === sizes.get(f.name ?? ""), "velocity");
  }
  need(size <= MAX_FIELDS, "size");
  return size || 1;
}
