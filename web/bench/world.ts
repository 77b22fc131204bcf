// `npm run bench -- world` measures a client in Chromium that predicts 50 colliding bodies, at 150 ms and 60 Hz.

import { expect, test } from "vitest";
import { bundle, launchChromium, startGo } from "../test/browser/harness.ts";
import type { Played } from "./world-page.ts";

const frameLength = 1000 / 60;
const warmUpFrames = 300;
const frames = 1200;

test("a frame of a world step with 50 bodies", async ({ onTestFinished }) => {
  const server = await startGo("./internal/tests/billiards");
  onTestFinished(() => server.stop());
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(server.url);
  await page.addScriptTag({ content: await bundle("web/bench/world-page.ts", "bench") });
  await page.evaluate(`bench.join().then((play) => { globalThis.play = play; return play(${warmUpFrames}); })`);

  // Packets are decoded between frames, so only the browser can say what the client costs in all.
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const busyMillis = async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * metrics.find(({ name }) => name === "TaskDuration")!.value;
  };
  const busyBefore = await busyMillis();
  const { times, bodies, replays, replayedTicks, postponed } = await page.evaluate<Played>(`play(${frames})`);
  const busy = ((await busyMillis()) - busyBefore) / frames;

  // The figures mean nothing unless the client was replaying the whole world over the whole round trip.
  expect(bodies).toBe(50);
  expect(replayedTicks / replays).toBeGreaterThanOrEqual(150 / frameLength - 1);
  times.sort((a, b) => a - b);
  const show = (ms: number) => `${ms.toFixed(2)} ms (${((100 * ms) / frameLength).toFixed(0)}% of a frame)`;
  console.log(
    [
      `${frames} frames had ${replays} replays of ${(replayedTicks / replays).toFixed(1)} ticks, and ${postponed} postponed`,
      `frame() and view(): median ${show(times[frames / 2])}, 95th percentile ${show(times[frames * 0.95])}`,
      `the page's whole thread: ${show(busy)}`,
    ].join("\n"),
  );
});
