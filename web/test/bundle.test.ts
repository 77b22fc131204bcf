import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";

const script = fileURLToPath(new URL("../../scripts/bundle.sh", import.meta.url));

test("a missing or stale bundle fails the check until it is generated", () => {
  const examples = mkdtempSync(join(tmpdir(), "tactus-"));
  onTestFinished(() => rmSync(examples, { recursive: true }));
  const web = join(examples, "game", "web");
  const bundle = (...flags: string[]) => spawnSync(script, [...flags, examples], { encoding: "utf8" });
  mkdirSync(web, { recursive: true });

  for (const title of ["first", "second"]) {
    writeFileSync(join(web, "main.ts"), `document.title = "${title}" as string;`);
    expect(bundle("--check")).toMatchObject({ status: 1, stderr: expect.stringContaining("bundle.js is stale") });
    expect(bundle().status).toBe(0);
    expect(readFileSync(join(web, "bundle.js"), "utf8")).toContain(`document.title="${title}"`);
    expect(bundle("--check").status).toBe(0);
  }
});
