import { byKey } from "./codec.ts";
import { invalidField } from "./faults.ts";
import { MAX_DEPTH } from "./type.ts";

/**
 * Writes a value for a server to check, since a page has no schema before its welcome. Equal values have equal texts. A
 * Map becomes an object, and a field that is undefined is left out. For anything that `JSON.stringify` would change or
 * drop, a RangeError names the field.
 */
export function toJson(value: unknown, path: string, depth = 0): string {
  if (depth > MAX_DEPTH) throw invalidField(path, "is nested too deeply, or contains itself");
  if (typeof value === "number" && !Number.isFinite(value)) throw invalidField(path, "is NaN or infinite");
  if (typeof value === "string" && /\p{Cs}/u.test(value)) throw invalidField(path, "is not valid text");
  if (["number", "string", "boolean"].includes(typeof value)) return JSON.stringify(value);
  if (Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value)) {
    const elements = Array.from(value as ArrayLike<unknown>, (e, i) => toJson(e, `${path}[${i}]`, depth + 1));
    return `[${elements.join()}]`;
  }
  const members = entriesOf(value, path)
    .sort(([a], [b]) => byKey(a, b))
    .map(([key, member]) => `${toJson(key, path)}:${toJson(member, `${path}.${key}`, depth + 1)}`);
  return `{${members.join()}}`;
}

function entriesOf(value: unknown, path: string): [string, unknown][] {
  if (value instanceof Map) {
    return [...value].map(([key, member]) => {
      if (typeof key === "string" || Number.isSafeInteger(key)) return [`${key}`, member];
      throw invalidField(path, "has a key that is neither text nor a whole number");
    });
  }
  const type = Object.prototype.toString.call(value).slice("[object ".length, -1);
  if (type !== "Object") throw invalidField(path, `cannot travel: it is of type ${type}`);
  return Object.entries(value as object).filter(([, member]) => member !== undefined && member !== null);
}
