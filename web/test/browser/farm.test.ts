import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Client } from "tactus-netcode";
import { expect, onTestFinished, test } from "vitest";
import type { Farm } from "../../../examples/farm/web/game.ts";
import { patience } from "./dots.ts";
import { launchChromium, startGo } from "./harness.ts";
import { forbidStorage, offScreen } from "./phone.ts";

/** The page's own, for the functions that run in it. */
declare const client: Client<Farm>;

test("the farm's bag goes through the portal, and outlasts a killed server, a second tab and blocked storage", async () => {
  const data = await mkdtemp(join(tmpdir(), "farm-"));
  const start = (addr: string) => startGo("./cmd/tactus", "demo", "--game", "farm", "--data", data, "--addr", addr);
  let demo = await start("127.0.0.1:0");
  const browser = await launchChromium();
  onTestFinished(async () => {
    await Promise.all([browser.close(), demo.stop()]);
    await rm(data, { recursive: true });
  });
  const context = await browser.newContext({ viewport: { width: 640, height: 560 } });
  const page = await context.newPage();
  const errors: Error[] = [];
  page.on("pageerror", (error) => errors.push(error));
  const shows = (id: string, text: RegExp) => expect.poll(() => page.textContent(`#${id}`), patience).toMatch(text);
  const click = async (x: number, y: number) => {
    const scale = (await page.locator("canvas").boundingBox())!.width / 960;
    await page.click("canvas", { position: { x: x * scale, y: y * scale } });
  };

  await page.goto(demo.url);
  await shows("seeds", /^6$/);
  await click(650, 396);
  await shows("line", /Sown/);
  await click(880, 400);
  await shows("place", /^The grove$/);
  await page.waitForFunction(() => client.viewOf("farmer", client.entity) && client.shared("land").well.x > 0);
  await shows("seeds", /^5$/);
  await click(440, 320);
  await shows("line", /The well gives/);

  // A page that stayed open could reconnect by itself, and take the greeting that the next one is to show.
  await demo.stop();
  await page.goto("about:blank");
  demo = await start(new URL(demo.url).host);
  await page.goto(demo.url);
  await shows("line", /You were away for/);
  await shows("seeds", /^10$/);
  await shows("place", /^The grove$/);
  await shows("wish", /^(2\d|30):\d\d$/);
  await page.setViewportSize({ width: 390, height: 660 });
  expect(await offScreen(page)).toEqual([]);
  await page.setViewportSize({ width: 568, height: 280 });
  expect(await offScreen(page)).toEqual([]);

  const second = await context.newPage();
  await second.goto(demo.url);
  await shows("reason", /^You are playing in another tab/);
  await shows("readout", /^not connected$/);
  await second.close();
  await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name: "Play here" }).click()]);
  await shows("readout", /^playing/);
  await shows("seeds", /^10$/);
  expect(await page.isVisible("#notice")).toBe(false);

  // With no storage the player is a new one, and stays the same through a reload.
  await page.addInitScript(forbidStorage);
  await page.reload();
  await shows("seeds", /^6$/);
  await click(650, 472);
  await shows("line", /Sown/);
  await page.reload();
  await shows("seeds", /^5$/);
  expect(errors).toEqual([]);
});
