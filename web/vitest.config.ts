import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const published = (path: string) => fileURLToPath(new URL(`dist/${path}`, import.meta.url));

// The examples lie outside the package, so its name would not resolve from them.
const alias = {
  "tactus-netcode/testing": published("testing/index.js"),
  "tactus-netcode/panel": published("panel/index.js"),
  "tactus-netcode": published("node.js"),
};

export default defineConfig({
  test: {
    globalSetup: "test/build.ts",
    projects: [
      { test: { name: "bench", include: ["bench/{entities,steps,world}.ts"], testTimeout: 120_000 } },
      {
        test: {
          name: "unit",
          alias,
          include: ["test/**/*.test.ts"],
          exclude: ["test/{browser,install}/**"],
          testTimeout: 60_000,
        },
      },
      {
        test: {
          name: "browser",
          alias,
          include: ["test/browser/*.test.ts"],
          // Chromium draws in software, so one browser at a time has the machine.
          fileParallelism: false,
          testTimeout: 120_000,
          hookTimeout: 300_000,
        },
      },
    ],
  },
});
