import type { Loose } from "../loose.ts";
import { Numeric, type Precision } from "./number.ts";
import type { Type } from "./type.ts";

/** Rounds a value, and returns it. An object is changed in place. */
export type Snap = (value: Loose) => Loose;

/**
 * Returns what rounds an entity after a step. In JavaScript every number is a float64, so its integers, times and float32s
 * are brought to what Go's would hold. At the precision "gridded", its floats also go to a member's grid. A value that
 * cannot travel is left for `capture` to report.
 */
export function snapOf(t: Type, precision: Exclude<Precision, "declared">): Snap {
  return snapPart(t, precision) ?? ((value) => value);
}

/** Returns undefined for a type in which nothing needs rounding. */
function snapPart(t: Type, precision: Precision): Snap | undefined {
  switch (t.kind) {
    case "struct":
      return snapFields(t.fields ?? [], precision);
    case "array":
      return snapList(snapPart(t.elem!, precision));
    // What lies inside a slice or map is never on a grid.
    case "slice":
      return snapList(snapPart(t.elem!, "whole"));
    case "map":
      return snapMap(snapPart(t.elem!, "whole"));
    case "int":
    case "float":
      return snapNumber(new Numeric(t, precision));
    default:
      return undefined;
  }
}

function snapNumber(n: Numeric): Snap | undefined {
  if (!n.single && !n.nanos && !n.stepsPerUnit) return undefined;
  return (v) => {
    if (typeof v !== "number") return v;
    const rounded = n.single ? Math.fround(v) : n.nearest(v);
    return Number.isNaN(rounded) ? v : rounded;
  };
}

function snapFields(fields: Type[], precision: Precision): Snap | undefined {
  const parts = fields.flatMap((field) => {
    const snap = snapPart(field, precision);
    return snap ? [{ name: field.name!, snap }] : [];
  });
  if (!parts.length) return undefined;
  return (struct) => {
    if (!struct || typeof struct !== "object") return struct;
    for (const { name, snap } of parts) {
      const value = struct[name];
      const rounded = snap(value);
      if (!Object.is(rounded, value)) struct[name] = rounded;
    }
    return struct;
  };
}

function snapList(snap: Snap | undefined): Snap | undefined {
  if (!snap) return undefined;
  return (list) => {
    if (!Array.isArray(list)) return list;
    for (let i = 0; i < list.length; i++) {
      const rounded = snap(list[i]);
      if (!Object.is(rounded, list[i])) list[i] = rounded;
    }
    return list;
  };
}

function snapMap(snap: Snap | undefined): Snap | undefined {
  if (!snap) return undefined;
  return (map) => {
    if (!(map instanceof Map)) return map;
    for (const [key, value] of map) map.set(key, snap(value));
    return map;
  };
}
