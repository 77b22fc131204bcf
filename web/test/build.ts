import { execSync } from "node:child_process";

/** Builds dist/ before any test runs, since the tests that import the package by its name use what is published. */
export function setup(): void {
  execSync("npm run --silent build", { cwd: new URL("..", import.meta.url), stdio: "inherit" });
}
