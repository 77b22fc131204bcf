import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { connect } from "../../src/index.ts";
import { bundle, launchChromium, type Program, startGo } from "./harness.ts";

/** What one frame drew of the player's duck. */
interface Drawn {
  tick: number;
  /** How far the frame was into the next tick, from 0 to 1. */
  alpha: number;
  x: number;
}

declare const tactus: { connect: typeof connect };
/** The last frame before the next key, and the first frame after the tick that follows it. */
declare const aroundKey: Promise<[Drawn, Drawn]>;

let server: Program;
let browser: Browser;
beforeAll(async () => {
  [server, browser] = await Promise.all([startGo("./internal/tests/twin/testdata/pond"), launchChromium()]);
});
afterAll(() => Promise.all([browser?.close(), server?.stop()]));

/** Runs in the page. It plays by the display's frames, or by a loop of its own whose clock counts seconds from zero. */
async function play(ownLoop: boolean): Promise<void> {
  const client = await tactus.connect("/", { createRoom: true, fps: ownLoop ? 0 : undefined });
  const paddle = client.input("paddle", (step, duck, input) => {
    duck.x += input.dx * 10 * step.dt;
  });
  if (ownLoop) {
    const began = performance.now();
    const loop = (at: number) => {
      requestAnimationFrame(loop);
      client.frame((at - began) / 1000);
    };
    requestAnimationFrame(loop);
  }

  let dx = 0;
  client.onInput(() => paddle.set({ dx, quack: false }));
  let drawn: Drawn;
  client.onFrame(() => {
    const { tick, alpha } = client.stats().pacer;
    drawn = { tick, alpha, x: client.viewOf("duck", client.entity)?.x };
  });
  const frameWhere = (holds: () => boolean) =>
    new Promise<Drawn>((resolve) => {
      const off = client.onFrame(() => {
        if (!holds()) return;
        off();
        resolve(drawn);
      });
    });

  // Prediction starts a frame after the first input, and in that frame the duck stays where the view had it.
  await frameWhere(() => drawn.x === 0 && client.stats().inputs > 0 && client.stats().replays > 0);
  const aroundKey = new Promise((resolve) => {
    addEventListener("keydown", async () => {
      dx = 1;
      const before = drawn;
      // A frame that falls exactly on a tick is not after it, and draws the state from which that tick starts.
      const after = await frameWhere(() => drawn.tick + drawn.alpha > before.tick + 1);
      resolve([before, after]);
    });
  });
  Object.assign(globalThis, { aroundKey });
}

test.each([
  ["the display's frames", false],
  ["an engine's own loop and clock", true],
])("with %s, a key shows in the first frame after the next tick", async (_, ownLoop) => {
  const page = await browser.newPage();
  await page.addInitScript(await bundle("web/dist/index.js", "tactus"));
  // A key that is read a frame late still makes about half of the ticks, so one press would prove little. Each has a
  // new duck, which has never moved, so that no correction can pass for the key.
  for (let press = 0; press < 8; press++) {
    await page.goto(server.url);
    await page.evaluate(() => sessionStorage.clear());
    await page.evaluate(play, ownLoop);
    await page.keyboard.press("ArrowRight");
    const [before, after] = await page.evaluate(() => aroundKey);
    expect(before.x).toBe(0);
    expect(after.x, `from tick ${before.tick} to ${after.tick}`).toBeGreaterThan(0);
  }
  await page.close();
});
