// Works out which property names never leave the package, and so may be shortened. A name is kept on any doubt.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync, transformSync } from "esbuild";

/** The code that has no clock, socket or page. Only names that it alone uses are shortened. */
const core = /^src\/(clock|engine|order|playout|state|wire)\//;

const read = (path: string) => readFileSync(path, "utf8");
const words = (text: string) => text.match(/[A-Za-z_$][\w$]*/g) ?? [];
const uncommented = (text: string) => text.replace(/\/\*[\s\S]*?\*\//g, "");
const declarationOf = (source: string) => source.replace(/^src(.*)\.ts$/, "dist$1.d.ts");

export const filesUnder = (dir: string) =>
  readdirSync(dir, { recursive: true, encoding: "utf8" }).map((name) => join(dir, name));

export function sourcesOf(entryPoints: string[]): string[] {
  const options = { bundle: true, write: false, metafile: true, outdir: "dist", packages: "external" } as const;
  return Object.keys(buildSync({ entryPoints, ...options }).metafile.inputs);
}

/** The properties that a file names in its code, and the strings in it that could name one. */
function scan(source: string): { properties: string[]; strings: string[] } {
  const { mangleCache = {} } = transformSync(read(source), { loader: "ts", mangleProps: /./, mangleCache: {} });
  const { code } = transformSync(read(source), { loader: "ts", minifyWhitespace: true });
  return { properties: Object.keys(mangleCache), strings: code.match(/(?<=["'`])[\w$]+(?=["'`])/g) ?? [] };
}

/** Every member that the language declares, and those of the text codecs, which are all that the core has of its host. */
function builtIn(): string[] {
  const libs = filesUnder("node_modules/@typescript").filter((path) => /lib\.es[\w.]+\.d\.ts$/.test(path));
  if (!libs.length) throw new Error("TypeScript's lib.es*.d.ts files are not under node_modules/@typescript");
  const members = libs.flatMap((path) => uncommented(read(path)).match(/[\w$]+(?=\??[:(<])/g) ?? []);
  for (const name in new TextEncoder()) members.push(name);
  for (const name in new TextDecoder()) members.push(name);
  return members;
}

/** Every word in the declarations of some sources, and in each declaration that those lead to. */
function declaredBy(sources: string[]): Set<string> {
  const found = new Set<string>();
  const visited = new Set<string>();
  /** Takes in one name of a source, or else all that it declares. */
  const visit = (source: string, name?: string) => {
    if (visited.has(`${source} ${name}`)) return;
    visited.add(`${source} ${name}`);
    for (const statement of uncommented(read(declarationOf(source))).split(/^(?=[a-z])/m)) {
      const [, verb, list, from] = /^(import|export) (?:type )?(\*|\{[^}]*\}) from "(\.[^"]*)"/.exec(statement) ?? [];
      if (list === "*") visit(join(source, "..", from), name);
      else if (list) {
        for (const [, theirs, ours = theirs] of list.matchAll(/(?:type )?([\w$]+)(?: as ([\w$]+))?/g)) {
          if (name ? name === ours : verb === "export") visit(join(source, "..", from), theirs);
        }
      } else if (!name || name === /(?:class|const|function|interface|type) ([\w$]+)/.exec(statement)?.[1]) {
        for (const word of words(statement)) found.add(word);
        for (const type of statement.match(/\b[A-Z][\w$]*|(?<=typeof )[\w$]+/g) ?? []) visit(source, type);
      }
    }
  };
  for (const source of sources) visit(source);
  return found;
}

/** The names that may be shortened in entry points that hand objects to each other. It reads dist's types. */
export function internalNames(entries: string[]): string[] {
  const sources = sourcesOf(entries).map((path) => ({ path, ...scan(path) }));
  // The names in JSON are the other end's to choose.
  const json = sources.filter(({ path }) => /\bJSON\.|\.json\(/.test(read(path)));
  // A browser has properties that no declaration lists, and a tool may show or save an object key by key.
  const outer = sources.filter(({ path }) => !core.test(path));
  const kept = new Set([
    ...builtIn(),
    ...declaredBy([...entries, ...json.map(({ path }) => path).filter((path) => core.test(path))]),
    ...[...json, ...outer].flatMap(({ properties }) => properties),
    ...sources.flatMap(({ strings }) => strings),
  ]);
  return [...new Set(sources.flatMap(({ properties }) => properties))].filter((name) => !kept.has(name)).sort();
}
