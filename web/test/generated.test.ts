import { createHash } from "node:crypto";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { root } from "./browser/harness.ts";
import { replay } from "./random-steps.ts";
import { calls, games, recordSteps } from "./record-steps.ts";

// Other processors fuse multiply and add.
test.runIf(process.arch === "x64").each(games)(
  "the generated steps of %s do what Go's do, bit for bit",
  async (folder, pkg, variable) => {
    const { schema, recording } = await recordSteps(folder, pkg, variable);
    const { steps, schemaHash } = await import(join(root, folder, "web/game.ts"));
    expect(schemaHash).toBe(createHash("sha256").update(schema).digest("hex").slice(0, 16));
    const counts = replay(JSON.parse(schema), new Uint8Array(recording).buffer, steps);
    expect(new Set(Object.values(counts))).toEqual(new Set([calls]));
  },
  300_000,
);

test("the arena's generated module is under 5 kB, minified and gzipped", async () => {
  const { outputFiles } = await build({
    entryPoints: [join(root, "examples/arena/web/game.ts")],
    bundle: true,
    minify: true,
    format: "esm",
    external: ["tactus-netcode"],
    write: false,
  });
  expect(outputFiles[0].text).toContain("The Go Authors");
  const { length } = gzipSync(outputFiles[0].contents);
  console.log(`the module is ${length} bytes`);
  expect(length).toBeLessThan(5000);
});
