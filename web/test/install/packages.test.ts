import { createHash } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { playDots } from "../browser/dots.ts";
import { launchChromium, type Program, start } from "../browser/harness.ts";
import { goOutside, type Outside } from "./outside.ts";

const module = "github.com/tactus-netcode/tactus";
// Go's module cache holds a version for ever, so each run has its own.
const version = `v0.0.${Date.now()}`;

let outside: Outside;
let browser: Browser;

/** Runs a script in which Go fetches the module from the copy, and git reaches nothing else. */
const sh = (script: string) =>
  outside.sh(script, {
    GOPRIVATE: module,
    GOBIN: join(outside.dir, "bin"),
    GIT_ALLOW_PROTOCOL: "file",
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `url.${pathToFileURL(outside.copy)}.insteadOf`,
    GIT_CONFIG_VALUE_0: `https://${module}`,
  });

beforeAll(async () => {
  [outside, browser] = await Promise.all([goOutside(), launchChromium()]);
  await sh(`git -C "$COPY" update-ref refs/tags/${version} HEAD`);
});

afterAll(async () => {
  await browser?.close();
  // Left in the cache, the made-up version would pass for the latest.
  const clone = createHash("sha256").update(`git3:https://${module}`).digest("hex");
  await sh(`
    cd "$(go env GOMODCACHE)"
    [ ! -d ${module}@${version} ] || chmod -R u+w ${module}@${version}
    rm -rf ${module}@${version} cache/download/${module}/@v/${version}.* cache/download/${module}/@v/list
    rm -rf cache/vcs/${clone} cache/vcs/${clone}.*
  `);
  await outside.remove();
});

test("go install makes a command that knows its version and runs the demo", async () => {
  await sh(`go install ${module}/cmd/tactus@${version}`);
  expect(await sh("bin/tactus --version")).toBe(`tactus ${version}\n`);

  const demo = await start("bin/tactus", ["demo", "--addr=127.0.0.1:0", "--bots=2"], outside.dir);
  const page = await browser.newPage({ viewport: { width: 660, height: 400 } });
  onTestFinished(async () => void (await Promise.all([page.close(), demo.stop()])));
  await page.goto(demo.url);
  await expect.poll(() => page.evaluate("globalThis.client?.synchronised"), { timeout: 60_000 }).toBe(true);
});

describe("a new module, with the packed client in a new Vite project", () => {
  let game: Program;

  beforeAll(async () => {
    await sh(`
      (cd "$COPY/web" && npm ci && npm pack --pack-destination ../..)
      mkdir page game
      cd page
      npm init -y && npm pkg set type=module
      npm install ../tactus-netcode-*.tgz vite@8 typescript@7
      cp "$COPY/examples/minimal/web/main.ts" "$COPY/examples/minimal/web/game.ts" .
      sed s/bundle.js/main.ts/ "$COPY/examples/minimal/web/index.html" >index.html
      npx vite build --outDir ../game/web

      cd ../game
      cp "$COPY/examples/minimal/main.go" .
      go mod init game
      go get ${module}@${version}
      go mod tidy
      go build
    `);
    vi.stubEnv("ADDR", "127.0.0.1:0");
    game = await start("game/game", [], outside.dir);
  });
  afterAll(() => game?.stop());

  test("plays in Chromium", () => playDots(browser, game.url));

  test("type-checks, with every entry point and without Node's types", async () => {
    const imports = 'export * as panel from "tactus-netcode/panel"; export * as t from "tactus-netcode/testing";';
    await writeFile(join(outside.dir, "page/entries.ts"), imports);
    const flags = "--noEmit --strict --target es2022 --module preserve --allowImportingTsExtensions";
    await sh(`cd page && npx tsc ${flags} main.ts entries.ts`);
  });

  test("has the licence", () => sh('cmp "$COPY/LICENSE" page/node_modules/tactus-netcode/LICENSE'));

  test("plays in plain Node", async () => {
    await sh("mkdir bot && cd bot && npm init -y && npm install ../tactus-netcode-*.tgz ws");
    // With no step function nothing is predicted, so the dot moves only if the server moves it.
    const bot = `
      import { connect } from "tactus-netcode";
      import { WebSocket } from "ws";

      const client = await connect(process.argv[2], { WebSocket });
      const stick = client.input("stick");
      client.onInput(() => stick.set({ dx: 0, dy: 1 }));
      client.onFrame(() => {
        if (!(client.viewOf("dot", client.entity)?.y > 300)) return;
        console.log("arrived");
        client.close();
      });
    `;
    await writeFile(join(outside.dir, "bot/bot.mjs"), bot);
    expect(await sh(`node bot/bot.mjs ${game.url}`)).toBe("arrived\n");
  }, 120_000);
});
