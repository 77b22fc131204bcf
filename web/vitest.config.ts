import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { buildDist, compiler } from "./build/dist.ts";

// The package's name stands for what is published, so that a property that is wrongly shortened fails a test.
await buildDist();
const published = (path: string) => fileURLToPath(new URL(`dist/${path}`, import.meta.url));

export default defineConfig({
  plugins: [
    {
      // The twin test drives the engine from inside, so it is compiled together with it, as the package is.
      name: "twin",
      enforce: "pre",
      load: (id) => (id.endsWith("/test/twin.test.ts") ? compiler()(id, id.replace(/ts$/, "js"), true) : undefined),
    },
  ],
  resolve: {
    alias: {
      "tactus-netcode/testing": published("testing/index.js"),
      "tactus-netcode/panel": published("panel/index.js"),
      "tactus-netcode": published("node.js"),
    },
  },
  test: {
    passWithNoTests: true,
    projects: [
      { extends: true, test: { name: "bench", include: ["bench/entities.ts"], testTimeout: 120_000 } },
      {
        extends: true,
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: ["test/{browser,install}/**"],
          testTimeout: 60_000,
        },
      },
      {
        extends: true,
        test: {
          name: "browser",
          include: ["test/browser/*.test.ts"],
          // Frame times are under test, so one browser at a time has the machine.
          fileParallelism: false,
          testTimeout: 120_000,
          hookTimeout: 300_000,
        },
      },
    ],
  },
});
