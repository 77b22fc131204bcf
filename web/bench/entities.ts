// `npm run bench` measures a frame of moving entities in Chromium.

import { onTestFinished, test } from "vitest";
import { bundle, launchChromium } from "../test/browser/harness.ts";

test.each([
  ["1,000 moving entities", 1000, 1],
  ["3,000 moving entities, of which a snapshot has a tenth", 3000, 10],
])("a frame of %s", async (_, entities, every) => {
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.addScriptTag({ content: await bundle("web/bench/page.ts", "bench") });
  const means = (await page.evaluate<number[]>(`bench.run(7, ${entities}, ${every})`)).sort((a, b) => a - b);
  const [least, median, most] = [0, 3, 6].map((i) => means[i].toFixed(2));
  const share = ((100 * means[3]) / (1000 / 60)).toFixed(1);
  console.log(`${median} ms a frame (${least} to ${most} over 7 runs): ${share}% of a frame at 60 Hz`);
});
