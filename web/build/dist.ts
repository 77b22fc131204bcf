// Builds what is published. Paths are from web/.
//
// A game's bundler shortens variables, but dare not touch properties, and inlines few constants. So each entry point is
// published as one file with both done, and a source map. Function names stay, for stack traces.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { buildSync } from "esbuild";
import { minify } from "terser";
import { filesUnder, internalNames, sourcesOf } from "./names.ts";

/** The source of each of the package's entry points, the client's first. */
function entries(): string[] {
  const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
  const named = [...JSON.stringify(exports).matchAll(/dist\/([\w/]+)\.js/g)].map(([, name]) => `src/${name}.ts`);
  return [...new Set(["src/index.ts", ...named])].filter((source) => existsSync(source));
}

/** Whether an entry point holds the client, or reaches into one. The others keep all their names. */
const meetsClient = (entry: string) => sourcesOf([entry]).includes("src/tap.ts");

/** Returns a function that compiles an entry point. All that it compiles agree on the short names. */
export function compiler() {
  const mangleProps = new RegExp(`^(${internalNames(entries().filter(meetsClient)).join("|")})$`);
  let mangleCache: Record<string, string | false> | undefined = {};
  return async (entry: string, outfile: string, shorten = meetsClient(entry)) => {
    const built = buildSync({
      entryPoints: [entry],
      outfile,
      bundle: true,
      packages: "external",
      format: "esm",
      target: "es2022",
      minifySyntax: true,
      ...(shorten && { mangleProps, mangleCache }),
      sourcemap: "external",
      write: false,
    });
    mangleCache = built.mangleCache ?? mangleCache;
    const [content, bundle] = built.outputFiles.map(({ text }) => text);
    const { code, map } = await minify(bundle, {
      module: true,
      ecma: 2020,
      mangle: false,
      // Inlining functions makes the text shorter, and its gzip longer.
      compress: { passes: 2, inline: 1, reduce_funcs: false },
      format: { preserve_annotations: true, semicolons: false },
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
