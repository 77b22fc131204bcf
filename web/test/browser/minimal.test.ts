import type { Page } from "playwright-core";
import { expect, onTestFinished, test, vi } from "vitest";
import { launchChromium, startGo } from "./harness.ts";

/** Returns the x of the dot of a colour, from the pixels of the row that the dots start on. */
const dotOn = (page: Page, colour: number[]) =>
  page.evaluate((colour) => {
    const { data } = document.querySelector("canvas")!.getContext("2d")!.getImageData(0, 200, 640, 1);
    const xs = [...Array(640).keys()].filter((x) => colour.every((value, i) => data[4 * x + i] === value));
    return xs.length > 20 ? (xs[0] + xs.at(-1)!) / 2 : Number.NaN;
  }, colour);
const [cyan, orange] = [
  [0, 255, 255],
  [255, 165, 0],
];

test("the minimal game's dot follows the keys, and a second page draws it in the same place", async () => {
  vi.stubEnv("ADDR", "127.0.0.1:0");
  const [browser, game] = await Promise.all([launchChromium(), startGo("./examples/minimal")]);
  onTestFinished(async () => void (await Promise.all([browser.close(), game.stop()])));
  const patience = { timeout: 30_000, interval: 10 };
  const [ada, bob] = [await browser.newPage(), await browser.newPage()];
  await ada.goto(game.url);
  await expect.poll(() => dotOn(ada, cyan), patience).toBeGreaterThan(0);
  const start = await dotOn(ada, cyan);
  await bob.goto(game.url);

  // Short steps towards the middle, until the dot is clear of its start and of the other one, wherever that is.
  const [key, direction] = start < 320 ? ["ArrowRight", 1] : ["ArrowLeft", -1];
  const step = async () => {
    await ada.keyboard.press(key, { delay: 80 });
    return ((await dotOn(ada, cyan)) - start) * direction > 30 && (await dotOn(bob, orange)) > 0;
  };
  await expect.poll(step, patience).toBe(true);
  await bob.keyboard.down("ArrowUp");
  const apart = async () => Math.abs((await dotOn(ada, cyan)) - (await dotOn(bob, orange)));
  await expect.poll(apart, patience).toBeLessThanOrEqual(1);
});
