// Times the arena's generated steps beside ones written by hand: npm run bench -- steps
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

test("the generated steps take under twice the time of those written by hand", () => {
  // It is bundled as a page is, since the test runner turns each use of an export into a lookup.
  const { outputFiles } = buildSync({
    entryPoints: [here("arena-flight.ts")],
    tsconfig: here("../tsconfig.json"),
    bundle: true,
    write: false,
  });
  const { generated, byHand } = JSON.parse(execFileSync("node", { input: outputFiles[0].text, encoding: "utf8" }));
  console.log(`a ship and a bolt take ${generated.toFixed(2)} µs generated, and ${byHand.toFixed(2)} µs by hand`);
  expect(generated / byHand).toBeLessThan(2);
});
