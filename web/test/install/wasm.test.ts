import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { cyan, dotOn, patience, playDots } from "../browser/dots.ts";
import { launchChromium, startGo } from "../browser/harness.ts";
import { goOutside, type Outside } from "./outside.ts";

let outside: Outside;
let browser: Browser;

beforeAll(async () => {
  [outside, browser] = await Promise.all([goOutside(), launchChromium()]);
  await outside.sh(`
    GOOS=js GOARCH=wasm go -C "$ROOT" build -ldflags=-s -o "$PWD/web/game.wasm" ./examples/wasm
    cp "$(go env GOROOT)/lib/wasm/wasm_exec.js" "$ROOT/examples/wasm/web/index.html" web
  `);
});
afterAll(() => Promise.all([browser?.close(), outside?.remove()]));

async function serve(): Promise<string> {
  const game = await startGo("./examples/wasm", "-addr=127.0.0.1:0", `-web=${join(outside.dir, "web")}`);
  onTestFinished(() => game.stop());
  return game.url;
}

test("the Go client predicts in a page, with the server's step function", async () => {
  const page = await browser.newPage();
  let cut = false;
  await page.routeWebSocket(/tactus/, (socket) => {
    const server = socket.connectToServer();
    socket.onMessage((message) => cut || server.send(message));
  });
  await page.goto(await serve());
  await expect.poll(() => dotOn(page, cyan), patience).toBeGreaterThan(0);
  const start = await dotOn(page, cyan);

  // The server hears of no key, so only the page can be moving the puck.
  cut = true;
  await page.keyboard.down("ArrowRight");
  await expect.poll(() => dotOn(page, cyan), patience).toBeGreaterThan(start + 3);
  await page.close();
});

test("two such pages play together", async () => playDots(browser, await serve()));

test("the page stays too small to hold QUIC, or the methods that nothing calls", async () => {
  const size = gzipSync(await readFile(join(outside.dir, "web/game.wasm")), { level: 9 }).length;
  console.log(`game.wasm is ${(size / 1e6).toFixed(2)} MB gzipped`);
  expect(size).toBeLessThan(3e6);
});
