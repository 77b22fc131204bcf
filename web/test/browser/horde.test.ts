// These hold at any frame rate. What a budget buys is tested in virtual time, in examples/horde.

import type { Browser } from "playwright-core";
import type { Client } from "tactus-netcode";
import { afterAll, beforeAll, expect, test } from "vitest";
import { bands } from "../../../examples/horde/web/ages.ts";
import type { Horde } from "../../../examples/horde/web/game.ts";
import { patience } from "./dots.ts";
import { launchChromium, type Program, startGo } from "./harness.ts";
import { forbidStorage, offScreen } from "./phone.ts";

/** The page's own, for the functions that run in it. */
declare const client: Client<Horde>;

let browser: Browser;
let demo: Program;

beforeAll(async () => {
  const started = startGo("./cmd/tactus", "demo", "--game=horde", "--addr=127.0.0.1:0");
  [browser, demo] = await Promise.all([launchChromium(), started]);
});
afterAll(() => Promise.all([browser?.close(), demo?.stop()]));

/** Runs in the page, and says whether any pixel of the canvas has a colour. */
function canvasHas(colour: string): boolean {
  const canvas = document.querySelector("canvas")!;
  const { data } = canvas.getContext("2d")!.getImageData(0, 0, canvas.width, canvas.height);
  const wanted = Number.parseInt(`${colour.slice(1)}ff`, 16);
  const pixels = new DataView(data.buffer);
  for (let at = 0; at < data.length; at += 4) {
    if (pixels.getUint32(at) === wanted) return true;
  }
  return false;
}

test("a phone with no storage loads the crowd, lowers its budget, sees walkers age, runs, and changes its link", async () => {
  const page = await browser.newPage({ viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true });
  const errors: Error[] = [];
  page.on("pageerror", (error) => errors.push(error));
  await page.addInitScript(forbidStorage);
  await page.goto(demo.url);
  await expect.poll(() => page.textContent("#readout"), patience).toMatch(/Getting [\d.]+ kB\/s · 3000 walkers/);
  await page.waitForSelector("#loading", { state: "hidden" });
  expect(await page.$eval("footer", (footer) => footer.scrollWidth)).toBeLessThanOrEqual(360);

  await page.fill("#budget", "2");
  await expect.poll(() => page.textContent("#allowed"), patience).toBe("4 kB/s");
  const oldest = bands.at(-1)!.colour;
  await expect.poll(() => page.evaluate(canvasHas, oldest), patience).toBe(true);
  await page.uncheck("#ages");
  await expect.poll(() => page.evaluate(canvasHas, oldest), patience).toBe(false);

  const touch = await page.context().newCDPSession(page);
  await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x: 340, y: 250 }] });
  await page.waitForFunction(() => client.viewOf("visitor", client.entity)!.x > 4);
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });

  await page.setViewportSize({ width: 568, height: 280 });
  expect(await offScreen(page)).toEqual([]);
  await page.evaluate(() => client.close());
  await expect.poll(() => page.textContent("#reason"), patience).toBe("You have left the game.");
  expect(await page.textContent("#readout")).toBe("Not connected");
  expect(await page.locator("input:enabled, #hint:visible").count()).toBe(0);

  await page.goto(`${page.url()}&link=nope`);
  await expect.poll(() => page.textContent("#reason"), patience).toMatch(/choose from lan, /);
  expect(await offScreen(page)).toEqual([]);
  await Promise.all([page.waitForEvent("load"), page.selectOption("#link", "lan")]);
  await expect.poll(() => page.textContent("#allowed"), patience).toBe("4 kB/s");
  expect([await page.inputValue("#link"), await page.isChecked("#ages")]).toEqual(["lan", false]);
  expect(errors).toEqual([]);
});
