import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { type Program, root, start } from "./harness.ts";

/** Runs `tactus demo` as often as a test likes, from one build. */
export interface Demos {
  start(...flags: string[]): Promise<Program>;
  /** Ends all that still run, and removes the build. */
  close(): Promise<void>;
}

export async function buildDemo(): Promise<Demos> {
  const dir = await mkdtemp(join(tmpdir(), "tactus-"));
  const binary = join(dir, "tactus.exe");
  await promisify(execFile)("go", ["build", "-o", binary, "./cmd/tactus"], { cwd: root });
  const started: Program[] = [];
  return {
    async start(...flags) {
      const demo = await start(binary, ["demo", ...flags], root);
      started.push(demo);
      return demo;
    },
    async close() {
      await Promise.all(started.map((demo) => demo.stop()));
      await rm(dir, { recursive: true, force: true });
    },
  };
}
