import { defineConfig } from "vitest/config";

// These tests download and compile, so they are apart from the others: `make test-install` runs them.
export default defineConfig({
  test: { include: ["test/install/*.test.ts"], fileParallelism: false, testTimeout: 900_000, hookTimeout: 900_000 },
});
