import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { expect, test } from "vitest";

test.each([
  ["connect", 32_000],
  ["Clock", 3_200],
  ["playhead", 300],
])("a game's bundle of %s, from the published package, is at most %d bytes gzipped", async (name, budget) => {
  const { outputFiles, metafile } = await build({
    stdin: {
      contents: `export { ${name} } from "tactus-netcode";`,
      resolveDir: fileURLToPath(new URL(".", import.meta.url)),
    },
    // Without the project's own paths, the name resolves through package.json.
    tsconfigRaw: {},
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
    metafile: true,
  });
  expect(Object.keys(metafile.inputs)).toEqual(["dist/index.js", "<stdin>"]);
  const { length } = gzipSync(outputFiles[0].contents, { level: 9 });
  console.log(`${name}: ${length} bytes`);
  expect(length).toBeLessThanOrEqual(budget);
});
