// Builds what is published. Paths are from web/.
//
// A game's bundler shortens variables, but dare not touch properties, and inlines few constants. So each entry point is
// published as one file with both done, and a source map. Function names stay, for stack traces.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, relative } from "node:path";
import { build, type Plugin } from "esbuild";
import { minify } from "terser";
import { compact } from "./compact.ts";
import { filesUnder, shortNames, sourceOf, sourcesOf } from "./names.ts";

/** The source of each of the package's entry points, the client's first. */
function entries(): string[] {
  const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
  const named = [...JSON.stringify(exports).matchAll(/dist\/([\w/]+)\.js/g)].map(([, name]) => `src/${name}.ts`);
  return [...new Set(["src/index.ts", ...named])].filter((source) => existsSync(source));
}

/** Whether an entry point holds the client, or reaches into one. The others keep all their names. */
const meetsClient = (entry: string) => sourcesOf([entry]).includes("src/tap.ts");

const folders = ["playout", "clock", "state", "wire", "order", "engine", "transport"];

/** Stands for an entry point, and loads one folder after another, since gzip pays less for a repeat that is near. */
function inOrder(entry: string): string {
  const sources = sourcesOf([entry]);
  const first = folders.flatMap((folder) => sources.filter((path) => path.startsWith(`src/${folder}/`)));
  const specifier = (path: string) => JSON.stringify(`./${relative(".", path)}`);
  return `${first.map((path) => `import ${specifier(path)};`).join("")} export * from ${specifier(entry)};`;
}

/** Returns a function that compiles an entry point. All that it compiles agree on the short names. */
export function compiler() {
  const mangleCache = shortNames(entries().filter(meetsClient));
  const mangleProps = new RegExp(`^(${Object.keys(mangleCache).join("|").replaceAll("$", "\\$")})$`);
  const load: Plugin = {
    name: "load",
    setup: ({ onLoad }) =>
      onLoad({ filter: /\.ts$/ }, ({ path }) => ({ loader: "ts", contents: sourceOf(relative(".", path)) })),
  };
  return async (entry: string, outfile: string, shorten = meetsClient(entry)) => {
    const built = await build({
      stdin: { contents: inOrder(entry), resolveDir: "." },
      // Or the imports that set the order would be dropped.
      ignoreAnnotations: true,
      outfile,
      bundle: true,
      packages: "external",
      format: "esm",
      target: "es2022",
      minifySyntax: true,
      ...(shorten && { mangleProps, mangleCache, plugins: [load] }),
      sourcemap: "external",
      write: false,
    });
    // Two members of one object with one short name are only a warning to esbuild.
    if (built.warnings.length) throw new Error(`${entry}: ${built.warnings[0].text}`);
    const [content, bundle] = built.outputFiles.map(({ text }) => text);
    // Terser's types leave out that it takes a syntax tree.
    const { code, map } = await minify(compact(bundle) as never, {
      parse: { spidermonkey: true } as never,
      module: true,
      ecma: 2020,
      mangle: false,
      // Inlining functions makes the text shorter, and its gzip longer.
      compress: { passes: 2, inline: 1, reduce_funcs: false, pure_getters: true },
      format: { semicolons: false },
      sourceMap: { content, includeSources: true },
    });
    return { code: code!, map: map as string };
  };
}

/** Writes dist/, unless it is newer than all that it is made from. */
export async function buildDist(): Promise<void> {
  const changed = (path: string) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const settings = ["package.json", "package-lock.json", "tsconfig.json", "tsconfig.build.json"];
  const builtAt = changed("dist/index.js");
  if ([...filesUnder("src"), ...filesUnder("build"), ...settings].every((path) => changed(path) < builtAt)) return;

  rmSync("dist", { recursive: true, force: true });
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.build.json"], {
    stdio: "inherit",
  });
  const compile = compiler();
  const files: [path: string, text: string][] = [];
  for (const entry of entries()) {
    const path = entry.replace(/^src(.*)\.ts$/, "dist$1.js");
    const { code, map } = await compile(entry, path);
    files.unshift([`${path}.map`, map], [path, `${code}\n//# sourceMappingURL=${basename(path)}.map\n`]);
  }
  // The client's file goes last, so that a build that fails leaves dist/ stale.
  for (const [path, text] of files) writeFileSync(path, text);
}
