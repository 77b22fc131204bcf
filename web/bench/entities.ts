// `npm run bench` measures a frame of 1,000 moving entities in Chromium.

import { test } from "vitest";
import { bundle, launchChromium } from "../test/browser/harness.ts";

test("a frame of 1,000 moving entities", async ({ onTestFinished }) => {
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.addScriptTag({ content: await bundle("web/bench/page.ts", "bench") });
  const means = (await page.evaluate<number[]>("bench.run(7)")).sort((a, b) => a - b);
  const [least, median, most] = [0, 3, 6].map((i) => means[i].toFixed(2));
  const share = ((100 * means[3]) / (1000 / 60)).toFixed(1);
  console.log(`${median} ms a frame (${least} to ${most} over 7 runs): ${share}% of a frame at 60 Hz`);
});
