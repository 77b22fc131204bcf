import { execFileSync } from "node:child_process";
import { readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { launchChromium, type Program, start } from "../browser/harness.ts";
import { goOutside, type Outside } from "./outside.ts";

const patience = { timeout: 120_000, interval: 20 };

let outside: Outside;
let browser: Browser;

beforeAll(async () => {
  [outside, browser] = await Promise.all([goOutside(), launchChromium()]);
  await outside.sh('GOBIN="$PWD/bin" go -C "$COPY" install ./cmd/tactus');
  vi.stubEnv("GOWORK", "off");
  vi.stubEnv("NO_COLOR", "1");
  // The server's binary is then in this folder too, where its name gives it away.
  await outside.sh("mkdir tmp");
  vi.stubEnv("TMPDIR", join(outside.dir, "tmp"));
  // npm tells the commands that it runs where its project is, which would lead them back into the checkout.
  vi.stubEnv("npm_config_local_prefix", undefined);
});
afterEach(async () => {
  for (const page of browser.contexts().flatMap((context) => context.pages())) {
    // A page that only closes keeps its seat for a while, which the next test would have to wait out.
    await ask(page, "client.close()");
    await page.close();
  }
});
afterAll(() => Promise.all([browser?.close(), outside?.remove()]));

async function open(url: string): Promise<Page> {
  const page = await browser.newPage();
  await page.goto(url);
  return page;
}

/** Evaluates an expression, which is undefined while the page loads or reloads. */
const ask = <T = number>(page: Page, expression: string) => page.evaluate<T>(expression).catch(() => undefined);

const own = 'client.viewOf("player", client.entity)';
const other = '[...client.view("player")].find(([id]) => id !== client.entity)[1]';

const walls = { ArrowLeft: 16, ArrowRight: 784 };

async function runToWall(runner: Page, watcher: Page, key: keyof typeof walls): Promise<void> {
  await runner.keyboard.down(key);
  await expect.poll(() => ask(runner, `${own}.x`), patience).toBeCloseTo(walls[key], 1);
  await expect.poll(() => ask(watcher, `${other}.x`), patience).toBeCloseTo(walls[key], 1);
  await runner.keyboard.up(key);
}

/** Checks that the server moves a player at a speed, and that the player's page predicts the same. */
async function expectSpeed(runner: Page, watcher: Page, speed: number): Promise<void> {
  // With a wrong step each snapshot of a crossing is a correction. With the right one only a late input is.
  const correctionsInACrossing = async () => {
    await runToWall(runner, watcher, "ArrowRight");
    const before = await ask(runner, "client.stats().corrections");
    await runToWall(runner, watcher, "ArrowLeft");
    return (await ask(runner, "client.stats().corrections"))! - before!;
  };
  await expect.poll(correctionsInACrossing, patience).toBe(0);

  // The watcher draws each snapshot as it is, so the runner is a whole number of ticks' strides from the wall.
  await watcher.evaluate(`
    client.setInterpolation(false);
    globalThis.places = new Set();
    globalThis.stopNoting = client.onFrame(() => places.add(${other}.x));
  `);
  await runToWall(runner, watcher, "ArrowRight");
  const places = await watcher.evaluate<number[]>("stopNoting(), client.setInterpolation(true), [...places]");
  const between = places.filter((x) => x > walls.ArrowLeft + 1 && x < walls.ArrowRight - 1);
  const strides = between.map((x) => (x - walls.ArrowLeft) / (speed / 30));
  expect(strides).not.toHaveLength(0);
  for (const count of strides) expect(count).toBeCloseTo(Math.round(count), 1);
}

/** Does something, and waits until each page has reloaded by itself and plays again. */
async function reloads(pages: Page[], action: () => Promise<unknown>): Promise<void> {
  for (const page of pages) await page.evaluate("globalThis.old = true");
  await action();
  for (const page of pages) await expect.poll(() => ask(page, "!globalThis.old"), patience).toBe(true);
  await together(...pages);
}

async function together(...pages: Page[]): Promise<void> {
  const players = 'client.status === "playing" && client.view("player").size';
  for (const page of pages) await expect.poll(() => ask(page, players), patience).toBe(pages.length);
}

/** Returns the ID and command of each process that has a text in its command. */
function processesWith(text: string): string[] {
  const rows = execFileSync("ps", ["-A", "-ww", "-o", "pid=,args="], { encoding: "utf8" }).split("\n");
  return rows.filter((row) => row.includes(text));
}

/** Joins once more from a page, insisting on WebTransport, and returns the transport that it got. */
const joinByWebTransport = (page: Page) =>
  page.evaluate(`(async () => {
    const { connect } = await import("/src/game.gen.ts");
    const client = await connect("/", { transport: "webtransport", storage: false });
    const { transport } = client.stats();
    client.close();
    return transport;
  })()`);

/** Returns the commands with which a game's README builds a release. */
async function releaseCommands(dir: string): Promise<string> {
  const readme = await readFile(join(dir, "README.md"), "utf8");
  return readme.match(/^go (generate|build).*$/gm)!.join("\n");
}

describe("a web game", () => {
  let dir: string;
  let dev: Program;

  async function startDev(...flags: string[]) {
    await dev?.stop("SIGINT");
    dev = await start("go", ["tool", "tactus", "dev", "--addr=0", ...flags], dir);
  }

  /** Replaces text in a file, and saves it as many editors do: by renaming a new file over it. */
  async function edit(file: string, from: string | RegExp, to: string) {
    const path = join(dir, file);
    const text = await readFile(path, "utf8");
    expect(text).toMatch(from);
    await writeFile(`${path}.tmp`, text.replace(from, to));
    await rename(`${path}.tmp`, path);
  }
  const setSpeed = (speed: string) => edit("game/game.go", /Speed +=.*/, `Speed = ${speed}`);

  /** Does something, and waits for the terminal to show a text after it. */
  async function prints(text: string, action: () => Promise<unknown>) {
    const from = dev.output().length;
    await action();
    await expect.poll(() => dev.output().slice(from), patience).toContain(text);
  }

  beforeAll(async () => {
    dir = join(outside.dir, "My Game");
    const began = performance.now();
    expect(await outside.sh('bin/tactus new "My Game/"')).toContain("go tool tactus dev");
    await startDev();
    console.log(`from tactus new to a URL: ${Math.round(performance.now() - began)} ms`);
  });
  afterAll(() => dev?.stop("SIGINT"));

  test("plays in two pages, and an edit to the speed reaches both", async () => {
    const [ada, bob] = [await open(dev.url), await open(dev.url)];
    await together(ada, bob);
    await expectSpeed(ada, bob, 240);

    const began = performance.now();
    await reloads([ada, bob], () => setSpeed("411"));
    console.log(`from a save to both pages playing: ${Math.round(performance.now() - began)} ms`);
    await expectSpeed(ada, bob, 411);
    await expectSpeed(bob, ada, 411);
    expect(dev.output().match(/Building/g), "what a build generates calls for no other").toHaveLength(2);
  });

  test("plays on through a Go error and a refusal, and then takes a new field", async () => {
    const [ada, bob] = [await open(dev.url), await open(dev.url)];
    await together(ada, bob);
    const entity = await ask(ada, "client.entity");

    await prints("undefined: fast", () => setSpeed("fast"));
    await edit("game/game.go", "distance := Speed", "defer func() {}()\n\tdistance := Speed");
    await prints("defer", () => setSpeed("411"));
    expect(dev.output()).toContain("The last good server plays on");
    await runToWall(ada, bob, "ArrowLeft");
    expect(await ask(ada, "client.entity")).toBe(entity);

    await prints("Steps undefined", () => edit("game/game.go", "defer func() {}()", "player.Steps++"));
    await reloads([ada, bob], () => edit("game/game.go", "Score int", "Score int\n\tSteps int"));
    await expect.poll(() => ask(bob, `${other}.steps`), patience).toBeGreaterThan(0);
  });

  test("reports a crash, and the next save brings back a page that was opened meanwhile", async () => {
    const [server] = processesWith(join(outside.dir, "tmp/tactus-dev-"));
    await prints("The server has stopped", async () => process.kill(Number.parseInt(server, 10), "SIGKILL"));
    const page = await open(dev.url);
    await expect.poll(() => page.textContent("#status"), patience).toContain("no Tactus server");
    await reloads([page], () => setSpeed("411"));
  });

  test("plays on a named link, over WebTransport, and predicts", async () => {
    await startDev("--link", "satellite");
    const [ada, bob] = [await open(dev.url), await open(dev.url)];
    await together(ada, bob);
    await runToWall(ada, bob, "ArrowLeft");
    await ada.keyboard.down("ArrowRight");
    // The round trip of 600 ms is 250 pixels, and Ada sees her own run that much sooner than Bob does.
    const lead = async () => (await ask(ada, `${own}.x`))! - (await ask(bob, `${other}.x`))!;
    await expect.poll(lead, patience).toBeGreaterThan(200);
    expect(await joinByWebTransport(ada)).toBe("webtransport");
  });

  test("runs the recipes of docs/dev.md", async () => {
    await dev.stop("SIGINT");
    await outside.sh(`
      cd "My Game/web"
      npm install --no-audit --no-fund pixi.js@8 react@19 react-dom@19 @types/react@19 @types/react-dom@19
      cp "$COPY"/web/test/install/recipes/* src
      npx tsc --jsx react-jsx
      echo '<body><script type="module" src="/src/pixi.ts"></script>' >pixi.html
      echo '<body><script type="module" src="/src/react.tsx"></script>' >react.html
    `);
    await startDev();
    const react = await open(`${dev.url}/react.html`);
    // Strict mode connects twice, and the first client must leave no player behind.
    await expect.poll(() => react.textContent("main"), patience).toContain("coins, 1 playing");
    expect(await joinByWebTransport(react)).toBe("webtransport");

    const pixi = await open(`${dev.url}/pixi.html`);
    await expect.poll(() => ask(pixi, "sprites.size"), patience).toBe(2);
    await pixi.keyboard.down("ArrowLeft");
    await expect.poll(() => ask(pixi, "sprites.get(client.entity).x"), patience).toBeCloseTo(walls.ArrowLeft, 1);
    await pixi.close();

    await edit("web/src/proxy.config.ts", "http://127.0.0.1:8080", dev.url);
    const flags = ["--config=src/proxy.config.ts", "--port=0"];
    const vite = await start("node", ["node_modules/vite/bin/vite.js", ...flags], join(dir, "web"));
    onTestFinished(() => vite.stop());
    const page = await open(vite.url);
    await expect.poll(() => ask(page, "client.status"), patience).toBe("playing");
    expect(await joinByWebTransport(page)).toBe("webtransport");
    await outside.sh('cd "My Game/web" && rm src/pixi.ts src/react.tsx src/proxy.config.ts pixi.html react.html');
  });

  test("leaves no process or temporary file behind", async () => {
    expect(processesWith(outside.dir), "the server and Vite").toEqual(
      expect.arrayContaining([expect.stringContaining("server.exe"), expect.stringContaining("vite.js")]),
    );
    await dev.stop("SIGINT");
    expect(processesWith(outside.dir)).toEqual([]);
    expect(await outside.sh("ls tmp")).not.toContain("tactus-dev");
  });

  test("passes its test, and its README builds one binary, whose open pages hear of the next release", async () => {
    const release = await releaseCommands(dir);
    await outside.sh(`cd "My Game" && go vet ./... && go test ./...\n${release}\nmv bin ../release`);
    await setSpeed("123");
    await outside.sh(`cd "My Game"\n${release}\nmv bin ../next && rm -r web`);
    const game = await start("./server", ["-addr=127.0.0.1:0"], join(outside.dir, "release"));
    onTestFinished(() => game.stop());
    const page = await open(game.url);
    await expect.poll(() => page.textContent("#status"), patience).toContain("Take the coins");

    await game.stop("SIGINT");
    await expect.poll(() => page.textContent("#status"), patience).toContain("Reconnecting");
    const next = await start("./server", [`-addr=${new URL(game.url).host}`], join(outside.dir, "next"));
    onTestFinished(() => next.stop());
    await expect.poll(() => page.textContent("#status"), patience).not.toContain("Reconnecting");
    expect(await page.textContent("#status")).toContain("Reload the page");
    await page.reload();
    await expect.poll(() => page.textContent("#status"), patience).toContain("Take the coins");
  });
});

test("an Ebitengine game passes its test, and its README builds it without a C compiler", async () => {
  await outside.sh("mkdir native && cd native && ../bin/tactus new . --client ebitengine");
  const release = await releaseCommands(join(outside.dir, "native"));
  await outside.sh(`cd native && go test ./game\nexport CGO_ENABLED=0\ngo vet ./window\n${release}`);
  expect(await outside.sh("ls native/bin")).toBe("server\nwindow\n");
});
