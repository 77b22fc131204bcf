import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const source = (path: string) => fileURLToPath(new URL(`src/${path}`, import.meta.url));

export default defineConfig({
  resolve: {
    alias: {
      "tactus-netcode/testing": source("testing/index.ts"),
      "tactus-netcode/panel": source("panel/index.ts"),
      "tactus-netcode": source("index.ts"),
    },
  },
  test: {
    passWithNoTests: true,
    projects: [
      { extends: true, test: { name: "bench", include: ["bench/entities.ts"], testTimeout: 120_000 } },
      {
        extends: true,
        test: { name: "unit", include: ["test/**/*.test.ts"], exclude: ["test/browser/**"], testTimeout: 60_000 },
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
