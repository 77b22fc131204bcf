import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { root } from "./browser/harness.ts";

export const calls = 100_000;

/** The games with a generated module in web/game.ts: a folder, its package's name, and its game's variable. */
export const games = [
  ["examples/minimal", "main", "game"],
  ["examples/shooter", "main", "game"],
  ["examples/arena", "arena", "Game"],
  ["examples/farm", "farm", "Game"],
  ["examples/football", "football", "Game"],
  ["examples/horde", "horde", "Game"],
  ["internal/tests/billiards", "main", "game"],
] as const;

/** Has Go run a game's steps on random values. A test that is laid over its package reaches even a `main`. */
export async function recordSteps(folder: string, pkg: string, variable: string) {
  const dir = await mkdtemp(join(tmpdir(), "tactus-"));
  const test = `package ${pkg}
    import ("testing"; "github.com/tactus-netcode/tactus/internal/tests/randomsteps")
    func TestRandomSteps(t *testing.T) {
      if err := randomsteps.Write(${variable}, ${calls}, ${JSON.stringify(dir)}); err != nil { t.Fatal(err) }
    }`;
  const overlay = { Replace: { [join(root, folder, "random_test.go")]: join(dir, "test.go") } };
  try {
    await writeFile(join(dir, "test.go"), test);
    await writeFile(join(dir, "overlay.json"), JSON.stringify(overlay));
    const flags = ["-vet=off", "-count=1", "-run=TestRandomSteps", `-overlay=${join(dir, "overlay.json")}`];
    await promisify(execFile)("go", ["test", ...flags, `./${folder}`], { cwd: root });
    return { schema: await readFile(join(dir, "schema.json"), "utf8"), recording: await readFile(join(dir, "steps")) };
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}
