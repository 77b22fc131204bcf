import type { Browser, Page } from "playwright-core";
import { expect } from "vitest";

/** Returns the x of the dot of a colour, from the pixels of the row that the dots start on. */
export const dotOn = (page: Page, colour: number[]) =>
  page.evaluate((colour) => {
    const { data } = document.querySelector("canvas")!.getContext("2d")!.getImageData(0, 200, 640, 1);
    const xs = [...Array(640).keys()].filter((x) => colour.every((value, i) => data[4 * x + i] === value));
    return xs.length > 20 ? (xs[0] + xs.at(-1)!) / 2 : Number.NaN;
  }, colour);
export const [cyan, orange] = [
  [0, 255, 255],
  [255, 165, 0],
];

export const patience = { timeout: 30_000, interval: 10 };

/** Plays a game of dots in two pages: one dot follows the keys, and the other page draws it in the same place. */
export async function playDots(browser: Browser, url: string): Promise<void> {
  const [ada, bob] = [await browser.newPage(), await browser.newPage()];
  await ada.goto(url);
  await expect.poll(() => dotOn(ada, cyan), patience).toBeGreaterThan(0);
  const start = await dotOn(ada, cyan);
  await bob.goto(url);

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
}
