import type { Loose } from "../loose.ts";
import type { Type } from "./type.ts";

/** Throws if a step has given an entity a field that its kind lacks. That would be dropped, and differ from Go unseen. */
export function checkFields(kind: { name: string; type: Type }, entity: unknown): void {
  const path = unknownField(kind.type, entity);
  if (path) throw new Error(`a step wrote the field "${path.slice(1)}", which the kind "${kind.name}" lacks`);
}

/** Returns the path of the first field that a type lacks, such as ".pos.z". */
function unknownField({ kind, fields = [], elem }: Type, value: Loose): string | undefined {
  if (!value || typeof value !== "object") return undefined;
  if (kind === "struct") {
    for (const name of Object.keys(value)) {
      const field = fields.find((f) => f.name === name);
      const path = field ? unknownField(field, value[name]) : "";
      if (path !== undefined) return `.${name}${path}`;
    }
  } else if (elem?.elem || elem?.kind === "struct") {
    for (const [key, element] of value instanceof Map ? value : Object.entries(value)) {
      const path = unknownField(elem, element);
      if (path) return `[${key}]${path}`;
    }
  }
  return undefined;
}
