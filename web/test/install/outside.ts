import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { root } from "../browser/harness.ts";

/** A folder outside the checkout, in which to do what a newcomer would. */
export interface Outside {
  dir: string;
  /** A git repository in `dir` with the checkout's files as they are now, but for those that git ignores. */
  copy: string;
  /** Runs a shell script in `dir` and returns what it printed. The first command to fail rejects it. */
  sh(script: string, env?: NodeJS.ProcessEnv): Promise<string>;
  remove(): Promise<void>;
}

export async function goOutside(): Promise<Outside> {
  const dir = await mkdtemp(join(tmpdir(), "tactus-install-"));
  const copy = join(dir, "checkout");
  // npm tells the commands that it runs where its project is, which would lead them back into the checkout.
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_(config_local_prefix|package_)/.test(name));
  const base = { ...Object.fromEntries(inherited), ROOT: root, COPY: copy, GOWORK: "off" };
  const sh = async (script: string, env = {}) => {
    const run = promisify(execFile)("sh", ["-ec", script], { cwd: dir, env: { ...base, ...env } });
    const { stdout } = await run.catch((error) => {
      throw new Error(error.message + error.stdout);
    });
    return stdout;
  };
  await sh(`
    git init -q "$COPY"
    git -C "$ROOT" --git-dir="$COPY/.git" --work-tree="$ROOT" add --all
    git -C "$COPY" -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm Copy
    git -C "$COPY" reset -q --hard
  `);
  return { dir, copy, sh, remove: () => rm(dir, { recursive: true, force: true }) };
}
