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

test("the arena's generated code adds under 5 kB to a page, gzipped", async () => {
  const page = async (...external: string[]) => {
    const { outputFiles } = await build({
      entryPoints: [join(root, "examples/arena/web/main.ts")],
      bundle: true,
      minify: true,
      format: "esm",
      external: ["tactus-netcode", ...external],
      write: false,
    });
    return outputFiles[0];
  };
  const whole = await page();
  const without = await page("*/game.ts");
  expect(whole.text).toContain("The Go Authors");
  expect(without.text).not.toContain("The Go Authors");
  const added = gzipSync(whole.contents).length - gzipSync(without.contents).length;
  console.log(`the module adds ${added} bytes`);
  expect(added).toBeLessThan(5000);
});
