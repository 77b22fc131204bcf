// Prints what each case returns, as main.go does.
import { functions } from "./cases.ts";

type Slice = { array: { items: unknown[] }; offset: number; length: number };

function show(v: unknown): string[] {
  if (Array.isArray(v)) return v.flatMap(show);
  if (typeof v === "object") {
    const { array, offset, length } = v as Slice;
    return show(array.items.slice(offset, offset + length));
  }
  if (v === undefined) return [];
  if (typeof v !== "number" || Number.isNaN(v)) return [String(v)];
  return [new BigUint64Array(new Float64Array([v]).buffer)[0].toString(16)];
}

for (const run of Object.values(functions)) {
  try {
    console.log(show(run()).join(" "));
  } catch (error) {
    console.log(`throw ${error}`);
  }
}
