// Works out which property names never leave the package, and so may be shortened. A name is kept on any doubt.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { assignLetters } from "./letters.ts";
import { read, scan } from "./scan.ts";

/** The code that has no clock, socket or page. */
const core = /^src\/(clock|engine|order|playout|state|wire)\//;

const uncommented = (text: string) => text.replace(/\/\*[\s\S]*?\*\//g, "");
/** The members that some declarations list. Parameters are not among them. */
const membersIn = (text: string) => text.match(/(?<=(?:^|[{;]) +(?:[a-z]+ )*)[\w$]+(?=\??[:(<;]| =)/gm) ?? [];
const declarationOf = (source: string) => source.replace(/^src(.*)\.ts$/, "dist$1.d.ts");

export const filesUnder = (dir: string) =>
  readdirSync(dir, { recursive: true, encoding: "utf8" }).map((name) => join(dir, name));

export function sourcesOf(entryPoints: string[]): string[] {
  const { metafile } = buildSync({
    entryPoints,
    bundle: true,
    write: false,
    metafile: true,
    outdir: "dist",
    format: "esm",
    packages: "external",
  });
  return Object.keys(metafile.inputs);
}

/** The members in some of TypeScript's own declarations, but for deprecated ones, such as a string's `link`. */
function declaredInLib(files: RegExp): string[] {
  const libs = filesUnder("node_modules/@typescript").filter((path) => files.test(path));
  if (!libs.length) throw new Error(`no file under node_modules/@typescript matches ${files}`);
  return libs.flatMap((path) => membersIn(uncommented(read(path).replace(/@deprecated[\s\S]*?\*\/\n.*/g, "*/"))));
}

/** Every member in the declarations of some sources, and in each declaration that those lead to. */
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
        for (const member of membersIn(statement)) found.add(member);
        for (const type of statement.match(/\b[A-Z][\w$]*|(?<=typeof )[\w$]+/g) ?? []) visit(source, type);
      }
    }
  };
  for (const source of sources) visit(source);
  return found;
}

/** The short names for entry points that hand objects to each other, the client's first. It reads dist's types. */
export function shortNames(entries: string[]): Record<string, string> {
  const client = sourcesOf(entries.slice(0, 1));
  const sources = sourcesOf(entries).map((path) => ({ path, ...scan(sourceOf(path)) }));
  const ours = new Set([
    ...sources.filter(({ path }) => core.test(path)).flatMap(({ properties }) => properties),
    ...client.flatMap((path) => membersIn(uncommented(read(declarationOf(path))))),
  ]);
  // The names in JSON are the other end's to choose.
  const json = sources.filter(({ path }) => /\bJSON\.\w|\.json\(/.test(read(path)));
  const browser = new Set(declaredInLib(/lib\.dom\.d\.ts$/));
  const outer = sources.filter(({ path }) => !core.test(path));
  const kept = new Set([
    ...declaredInLib(/lib\.es(?![\w.]*(intl|temporal))[\w.]+\.d\.ts$/),
    ...outer.flatMap(({ properties }) => properties).filter((name) => browser.has(name)),
    ...declaredBy([...entries, ...json.map(({ path }) => path).filter((path) => core.test(path))]),
    ...json.flatMap(({ properties }) => properties),
    ...sources.flatMap(({ strings }) => strings),
  ]);
  const used = new Set(sources.flatMap(({ properties }) => properties));
  return assignLetters([...used].filter((name) => ours.has(name) && !kept.has(name)).sort(), sources);
}

/** A source, with the core's private members made ordinary. A client's stay private: they lead to its secret. */
export function sourceOf(path: string): string {
  return core.test(path) ? read(path).replace(/(?<=\.|^ +(?:readonly |async )?)#(?=[a-z])/gm, "$$") : read(path);
}
