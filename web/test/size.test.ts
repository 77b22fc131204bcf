import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { expect, test } from "vitest";

// The limits are generous. They catch a dependency that has slipped in, or a bundler that can no longer leave code out.
test.each([
  ["connect", 55_000],
  ["Clock", 5_000],
  ["playhead", 500],
])("a game's bundle of %s, from the published package, is at most %d bytes gzipped", async (name, limit) => {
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
  expect(Object.keys(metafile.inputs)).toContain("dist/index.js");
  const bundled = Object.values(metafile.outputs)[0].inputs;
  expect(bundled["dist/rooms.js"]?.bytesInOutput ?? 0, "the bytes of listRooms").toBe(0);
  const { length } = gzipSync(outputFiles[0].contents, { level: 9 });
  console.log(`${name}: ${length} bytes`);
  expect(length).toBeLessThanOrEqual(limit);
});
