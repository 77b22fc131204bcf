import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { build } from "esbuild";
import { type Browser, chromium } from "playwright-core";

/** The root of the repository. */
export const root = fileURLToPath(new URL("../../..", import.meta.url));

/** Starts headless Chromium: the one that `CHROMIUM` names, or else the first on the `PATH`. */
export function launchChromium(): Promise<Browser> {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((dir) => names.map((name) => join(dir, name)));
  const executablePath = process.env.CHROMIUM || onPath.find((path) => existsSync(path));
  if (!executablePath) throw new Error("no Chromium on the PATH: install it, or set CHROMIUM to its path");
  return chromium.launch({
    executablePath,
    args: [
      "--disable-gpu",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}

/** Returns a script that sets the global `name` to the exports of `entry`, a path from the root. */
export async function bundle(entry: string, name: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [join(root, entry)],
    bundle: true,
    write: false,
    globalName: name,
    tsconfig: join(root, "web/tsconfig.json"),
    footer: { js: `globalThis.${name} = ${name};` },
  });
  return outputFiles[0]!.text;
}

/** A running Go program. */
export interface Program {
  /** The first URL that it printed. */
  url: string;
  /** Everything that it has printed so far. */
  output(): string;
  /** Ends it, with SIGKILL unless told otherwise, and waits until it has gone. */
  stop(signal?: NodeJS.Signals): Promise<void>;
}

/**
 * Builds the Go package at `pkg`, a path from the root, runs it and waits for it to print a URL. Give it port 0. It is
 * built rather than run by `go run`, whose child would outlive it; Go's cache makes a second build quick.
 */
export async function startGo(pkg: string, ...args: string[]): Promise<Program> {
  const dir = await mkdtemp(join(tmpdir(), "tactus-"));
  const binary = join(dir, "program.exe");
  await promisify(execFile)("go", ["build", "-o", binary, pkg], { cwd: root });
  const program = await start(binary, args, root);
  return {
    ...program,
    stop: (signal) => program.stop(signal).finally(() => rm(dir, { recursive: true, force: true })),
  };
}

/** Runs a program in the folder `cwd`, and waits for it to print a URL. */
export async function start(binary: string, args: string[], cwd: string): Promise<Program> {
  const child = spawn(binary, args, { cwd, stdio: ["ignore", "pipe", "pipe"] });
  const kill = () => child.kill("SIGKILL");
  process.once("exit", kill);
  const gone = once(child, "close").finally(() => process.off("exit", kill));
  let output = "";
  const url = await new Promise<string>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        output += chunk;
        const found = /(https?:\/\/[^\s"]+)[\s"]/.exec(output);
        if (found) resolve(found[1]!);
      });
    }
    gone.then(() => reject(new Error(`${binary} ended before it printed a URL:\n${output}`)), reject);
  });
  return {
    url,
    output: () => output,
    async stop(signal = "SIGKILL") {
      child.kill(signal);
      await gone;
    },
  };
}
