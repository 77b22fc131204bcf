import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { launchChromium, startGo } from "./harness.ts";

test("the farm's bag goes through the portal, and outlasts a killed server", async () => {
  const data = await mkdtemp(join(tmpdir(), "farm-"));
  const start = (addr: string) => startGo("./cmd/tactus", "demo", "--game", "farm", "--data", data, "--addr", addr);
  let demo = await start("127.0.0.1:0");
  const browser = await launchChromium();
  onTestFinished(async () => {
    await Promise.all([browser.close(), demo.stop()]);
    await rm(data, { recursive: true });
  });
  const page = await browser.newPage({ viewport: { width: 640, height: 560 } });
  const errors: Error[] = [];
  page.on("pageerror", (error) => errors.push(error));
  const shows = (id: string, text: string) => page.waitForSelector(`#${id}:has-text("${text}")`);
  const click = async (x: number, y: number) => {
    const scale = (await page.locator("canvas").boundingBox())!.width / 960;
    await page.click("canvas", { position: { x: x * scale, y: y * scale } });
  };

  await page.goto(demo.url);
  await shows("seeds", "6");
  await click(650, 396);
  await shows("line", "Sown");
  await click(880, 400);
  await shows("place", "The grove");
  await shows("seeds", "5");
  await click(440, 320);
  await shows("line", "The well gives");

  await demo.stop();
  demo = await start(new URL(demo.url).host);
  await page.reload();
  await shows("line", "You were away for");
  await shows("seeds", "10");
  expect(await page.textContent("#place")).toBe("The grove");
  expect(await page.textContent("#wish")).toMatch(/^(2\d|30):\d\d$/);
  expect(errors).toEqual([]);
});
